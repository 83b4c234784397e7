"""Where a branch takes only signed commits, GitHub makes and signs them in Evo's place."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess

from bot.git import GitError, LeaseLostError, RefusedError, ShallowClone, UnavailableError
from bot.github import Forbidden, Rejected, Repo
from bot.kernel.change import Change

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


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
            signed = self._branches.signed_commit(
                parent, parent and self.show(parent).tree, change, commit.message
            )
            self._branches.move(branch, signed, expected=expected)
        except (Forbidden, Rejected) as error:
            if self.sync().get(branch) != expected:
                raise LeaseLostError(f"{branch} has moved since Evo last saw it") from error
            may_pass = isinstance(error, Forbidden) and self._repo.has_young_token
            kind = UnavailableError if may_pass else RefusedError
            raise kind(f"GitHub refused the signed commit for {branch}: {error}") from error
        self.sync()
