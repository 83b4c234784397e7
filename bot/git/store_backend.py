"""A store on the orphan branch `evolution`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from bot.git.clone import Clone
from bot.git.errors import GitError, LeaseLostError, RefusedError, TooLargeError, UnavailableError
from bot.git.objects import Identity
from bot.git.process import complaint
from bot.git.repository import Repository
from bot.kernel.change import EXECUTABLE, REGULAR
from bot.kernel.memory.backend import MAX_FILE_BYTES
from bot.kernel.memory.log import LOG, BrokenStore
from bot.kernel.store_rebase import has_own_purge, replayed

BRANCH = "evolution"
EVO = Identity("Evo", "evo@localhost")

FETCHED = f"refs/remotes/origin/{BRANCH}"

_REF = f"refs/heads/{BRANCH}"


class BranchSnapshot:
    def __init__(self, repository: Repository, commit: str | None) -> None:
        self.commit = commit
        self._objects = repository.objects
        self._tree = repository.tree(commit) if commit else None

    def paths(self) -> Sequence[str]:
        return self._tree.paths() if self._tree else ()

    def read(self, path: str) -> bytes | None:
        entry = self._objects.find(self._tree.sha, path) if self._tree else None
        if entry is None or entry.mode not in (REGULAR, EXECUTABLE):
            return None
        try:
            return self._objects.read(entry.sha, MAX_FILE_BYTES)
        except TooLargeError:
            limit = f"{MAX_FILE_BYTES // 10**6} MB, the limit for a store's files"
            raise TooLargeError(f"{path} on the branch {BRANCH} is larger than {limit}") from None


class BranchBackend:
    """In a clone, it reads the branch as last fetched and writes to the remote. Elsewhere it stays local."""

    def __init__(self, repository: Repository, identity: Identity = EVO) -> None:
        self._repository = repository
        self._identity = identity
        self._head: str | None = None
        self._parent: str | None = None

    def snapshot(self) -> BranchSnapshot:
        self._head = self._parent = self._repository.lookup(_REF)
        fetched = self._repository.lookup(FETCHED)
        if fetched and (self._head is None or self._repository.is_ancestor(self._head, fetched)):
            self._parent = fetched
        elif fetched and self._head and not self._repository.is_ancestor(fetched, self._head):
            with suppress(BrokenStore):  # A purge must still be able to read a damaged side.
                self._rebase(self._head, fetched)
        if self._parent and not self._repository.objects.find(self._repository.tree(self._parent).sha, LOG):
            raise RefusedError(f"the branch {BRANCH} is not an Evo store, as it has no {LOG}: rename it")
        return BranchSnapshot(self._repository, self._parent)

    def commit(self, files: Mapping[str, bytes], message: str, *, afresh: bool = False) -> bool:
        if self._head is None and (others := self._repository.branches(f"{_REF}/")):
            raise RefusedError(f"git cannot hold the store's branch {BRANCH} beside {BRANCH}/{min(others)}")
        sha = self._write(None if afresh else self._parent, files, message)
        return self._push(self._repository, sha) if isinstance(self._repository, Clone) else self._update(sha)

    def _rebase(self, head: str, fetched: str) -> None:
        """Put this clone's events on top of the remote's, so that both are read and a push is accepted.

        After a purge here it is the other way round, since the remote's history is to be replaced.
        """
        ours, theirs = (BranchSnapshot(self._repository, commit) for commit in (head, fetched))
        base, other = (ours, theirs) if has_own_purge(ours, theirs) else (theirs, ours)
        files = replayed(other, onto=base)
        self._parent = self._write(base.commit, files, "Replay a clone's events") if files else base.commit
        with suppress(GitError):  # Reading needs no ref, so a checked-out branch does not stop it.
            if self._parent and self._parent != head and self._update(self._parent):
                self._head = self._parent

    def _write(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        contents = {path: (REGULAR, data) for path, data in files.items()}
        return self._repository.write(parent, contents, f"{message.strip()}\n\n[skip ci]", self._identity)

    def _push(self, clone: Clone, sha: str) -> bool:
        try:
            clone.push(BRANCH, sha, self._head)
        except LeaseLostError:
            clone.sync()
            return False
        except UnavailableError:
            with suppress(UnavailableError):  # The answer may have been lost after the push landed.
                if (head := clone.sync().get(BRANCH)) and clone.is_ancestor(sha, head):
                    return True
            raise
        return True

    def _update(self, sha: str) -> bool:
        git = self._repository.git
        if git.run("for-each-ref", "--format=%(worktreepath)", _REF).strip():
            raise RefusedError(
                f"the branch {BRANCH} is checked out: switch to another, so Evo can write to it"
            )
        patient = {"core.filesRefLockTimeout": "2000"}
        done = git.attempt("update-ref", _REF, sha, self._head or "", settings=patient)
        if done.returncode and self._repository.lookup(_REF) == self._head:
            raise GitError(f"cannot write to the branch {BRANCH}: {complaint(done.stderr)}")
        return not done.returncode
