"""A clone that fetches commits when they are asked for, so that its cost does not grow with the history."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.git.clone import Clone
from bot.git.errors import GitError
from bot.git.objects import Commit, is_sha
from bot.git.store_backend import BRANCH as STORE

DEPTH = 64
"""Enough for a repository's commit style, a branch's latest results, and most pull requests."""
_HEADS = "refs/heads/"


class ShallowClone(Clone):
    """Answers as a whole clone would. Where the default branch is shorter than `DEPTH`, it is one."""

    def __init__(self, path: Path, url: str, token: str | Callable[[], str] = "") -> None:
        super().__init__(path, url, token)
        self._mark = path / "on-demand"
        self._gone: set[str] = set()

    def sync(self) -> dict[str, str]:
        """Finds where each branch is. Of a long history, that fetches nothing more."""
        if not self.has_fetched:
            self._mark.touch()  # First, so that being killed half way cannot leave a cut history unmarked.
            self._fetch("origin", "+HEAD:refs/kept/HEAD")
            if not self._boundary():
                self._mark.unlink(missing_ok=True)
        if not self._mark.exists():
            return super().sync()
        self.heads = self.list_heads()
        if deleted := self.branches().keys() - self.heads.keys():
            commands = "".join(f"delete {_HEADS}{name}\n" for name in deleted)
            self.git.attempt("update-ref", "--stdin", stdin=commands.encode(errors="surrogateescape"))
        return self.heads

    def lookup(self, revision: str) -> str | None:
        if not self._mark.exists():
            return super().lookup(revision)
        if revision.startswith(_HEADS):
            head = self.heads.get(revision.removeprefix(_HEADS))
            return self.resolve(head) if head else None
        found = super().lookup(revision)
        if found or not is_sha(revision) or revision in self._gone:
            return found
        branch = next((name for name, head in self.heads.items() if head == revision), None)
        ref = f"{_HEADS}{branch}" if branch else f"refs/kept/{revision}"
        self._fetch(f"--depth={1 if branch == STORE else DEPTH}", "origin", f"+{revision}:{ref}")
        if not (found := super().lookup(revision)):
            self._gone.add(revision)
        return found

    def fetch_commit(self, sha: str) -> bool:
        return is_sha(sha) and bool(self.lookup(sha)) if self._mark.exists() else super().fetch_commit(sha)

    def merge(self, one: str, other: str) -> tuple[str, list[str]]:
        self._complete_range(one, other)
        self._complete_range(other, one)
        return super().merge(one, other)

    def _merge_base(self, one: str, other: str) -> str | None:
        """It is certain once no commit above it has had its parents cut off."""
        ends, depth = [one, other], DEPTH
        with self._walking():
            while True:
                found = super()._merge_base(one, other)
                if found in ends or not self._cut([*ends, *([f"^{found}"] if found else [])]):
                    return found
                self._deepen(self._cut(ends), depth)
                depth *= 2

    def _log(self, head: str, since: str | None, first_parent: bool, limit: int) -> list[Commit]:
        if since:
            self._complete_range(head, since)
        depth = max(DEPTH, min(limit, 1000))
        with self._walking():
            while True:
                commits = super()._log(head, since, first_parent, limit)
                if not (cut := self._boundary().intersection(each.sha for each in commits[: limit - 1])):
                    return commits
                self._deepen(cut, depth)
                depth *= 2

    def _complete_range(self, head: str, since: str) -> None:
        """Fetch until git can tell exactly which commits `since..head` holds."""
        ends, depth = [self.resolve(head), self.resolve(since)], DEPTH
        with self._walking():
            while (cut := self._cut(ends)) and not self._lie_below_range(*ends):
                self._deepen(cut, depth)
                depth *= 2

    def _lie_below_range(self, head: str, since: str) -> bool:
        """Whether every cut does. One that lies beside it could hide a path from `since` into the range."""
        listed = self.git.run("rev-list", "--parents", head, f"^{since}", "--").decode().splitlines()
        parents = {sha: above for sha, *above in map(str.split, listed)}
        below = {parent for above in parents.values() for parent in above} - parents.keys()
        return all(parents.values()) and not any(self._cut([head, since, f"^{sha}"]) for sha in below)

    def _fetch(self, *arguments: str) -> bool:
        """With no depth, one merge of an old branch would bring all the history below it."""
        is_bounded = not self._mark.exists() or arguments[0].startswith("--depth")
        return super()._fetch(*arguments) if is_bounded else super()._fetch(f"--depth={DEPTH}", *arguments)

    def _start_afresh(self) -> None:
        mark = self.git.directory / "on-demand"
        was_marked = mark.exists()
        super()._start_afresh()
        if was_marked:
            mark.touch()

    def _refill(self) -> list[str]:
        return [] if self._mark.exists() else super()._refill()

    def _boundary(self) -> set[str]:
        """The commits whose parents were not fetched with them."""
        try:
            return set((self.git.directory / "shallow").read_text().split())
        except FileNotFoundError:
            return set()

    def _cut(self, selection: Collection[str]) -> set[str]:
        boundary = self._boundary()
        return boundary and boundary.intersection(self.git.run("rev-list", *selection, "--").decode().split())

    def _deepen(self, commits: Collection[str], depth: int) -> None:
        """A fetch to a depth can cut the history in a new place, so the caller has to look again."""
        if depth > 2**30 or not self._fetch(f"--depth={depth}", "origin", *sorted(commits)):
            raise GitError(f"GitHub no longer has the history of {min(commits)[:12]}")

    @contextmanager
    def _walking(self) -> Iterator[None]:
        """A fetch that was killed may leave a commit with neither its parents nor a note of their absence."""
        try:
            yield
        except GitError as error:
            self.objects.damaged |= type(error) is GitError
            raise
