"""Where a branch takes only signed commits, GitHub makes and signs them in Evo's place."""

from pathlib import Path
from subprocess import CompletedProcess

from bot.git import Clone, GitError, LeaseLostError, RefusedError, UnavailableError
from bot.github import Rejected, Repo

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class SigningClone(Clone):
    def __init__(self, path: Path, repo: Repo) -> None:
        super().__init__(path, repo.info.clone_url, lambda: repo.token)
        self._repo, self._branches = repo, repo.branches

    def _remote_error(self, done: CompletedProcess[bytes]) -> GitError:
        error = super()._remote_error(done)
        if isinstance(error, RefusedError) and self._repo.has_young_token:
            return UnavailableError(f"GitHub may not know the new token yet. {error}")
        return error

    def push(self, branch: str, sha: str | None, expected: str | None) -> None:
        """A signed commit has the content of `sha` and another name, which `heads` then gives."""
        try:
            super().push(branch, sha, expected)
        except RefusedError as refusal:
            if sha is None or "signature" not in str(refusal).lower():
                raise
            commit = self.show(sha)
            parent = next(iter(commit.parents), None)
            signed = self._branches.signed_commit(
                parent, self.change(parent or EMPTY_TREE, sha), commit.message
            )
            try:
                self._branches.move(branch, signed, expected=expected)
            except Rejected as error:
                if self.sync().get(branch) == expected:
                    raise refusal from error
                raise LeaseLostError(f"{branch} has moved since Evo last saw it") from error
            self.sync()
