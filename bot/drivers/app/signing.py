"""Where a branch takes only signed commits, GitHub makes and signs them in Evo's place."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess

from bot.git import GitError, LeaseLostError, RefusedError, ShallowClone, UnavailableError
from bot.github import Forbidden, Rejected, Repo
from bot.kernel.change import Change

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
PAUSES = (1, 4)
"""A 422 may pass, so GitHub is asked again after these seconds."""


class SigningClone(ShallowClone):
    def __init__(self, path: Path, repo: Repo) -> None:
        super().__init__(path, repo.info.clone_url, lambda: repo.token)
        self._repo, self._branches = repo, repo.branches

    def _remote_error(self, done: CompletedProcess[bytes]) -> GitError:
        error = super()._remote_error(done)
        if isinstance(error, RefusedError) and self._repo.has_young_token:
            return UnavailableError(f"GitHub may not know the new token yet. {error}")
        return error

    def push_fix(self, branch: str, sha: str, expected: str | None, bound_for: Collection[str]) -> bool:
        """Push a commit that is to be merged into other branches. Say whether it meets their rules too."""
        needs_signature = self._branches.may_require_signatures(bound_for)
        if needs_signature:
            with suppress(RefusedError):  # An unsigned fix is better than none.
                self._push_signed(branch, sha, expected)
                return True
        self.push(branch, sha, expected)
        return not needs_signature

    def push(self, branch: str, sha: str | None, expected: str | None) -> None:
        """A signed commit has the content of `sha` and another name, which `heads` then gives."""
        try:
            return super().push(branch, sha, expected)
        except RefusedError as refusal:
            if sha is None or "signature" not in str(refusal).lower():
                raise
            return self._push_signed(branch, sha, expected)

    def _push_signed(self, branch: str, sha: str, expected: str | None) -> None:
        commit, files = self.show(sha), self.tree(sha)
        parent = next(iter(commit.parents), None)
        change = Change(
            tuple(
                replace(file, mode=files.mode(file.path)) for file in self.change(parent or EMPTY_TREE, sha)
            )
        )
        try:
            signed = self._sign(parent, change, commit.message)
            self._branches.move(branch, signed, expected=expected)
        except (Forbidden, Rejected) as error:
            if self.sync().get(branch) != expected:
                raise LeaseLostError(f"{branch} has moved since Evo last saw it") from error
            raise RefusedError(f"GitHub refused the signed commit for {branch}: {error}") from error
        self.sync()

    def _sign(self, parent: str | None, change: Change, message: str) -> str:
        tree = parent and self.show(parent).tree
        for pause in PAUSES:
            with suppress(Rejected):
                return self._branches.signed_commit(parent, tree, change, message)
            time.sleep(pause)
        return self._branches.signed_commit(parent, tree, change, message)
