"""Any git directory: its history, its trees, and new commits, all with no checkout."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from bot.git.errors import ConflictError, GitError, TooLargeError
from bot.git.objects import DIRECTORY, Commit, Entry, Identity, Objects, is_sha
from bot.git.process import Git, complaint
from bot.git.tree import FILE_LIMIT, CommitTree, fields
from bot.kernel.change import EXECUTABLE, REGULAR, Change, FileChange, decode, encode, is_safe_path

SUBMODULE = "160000"
FILES_LIMIT, BYTES_LIMIT = 1000, 30_000_000

_ABSENT = "000000"
_SCRATCH_REF = "refs/evo/unwritten"


class Repository:
    """A revision may be anything that a person types; it never reaches git as an option."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.objects = Objects(git)
        # These are asked by sha, so their answers never change. Each would start a process.
        self._merge_bases = lru_cache(256)(self._merge_base)
        self._logs = lru_cache(16)(self._log)
        self._diffs = lru_cache(16)(self._diff)
        self._trees = lru_cache(16)(partial(CommitTree, git, self.objects))

    @staticmethod
    def find(directory: Path | None = None) -> "Repository":
        """The user's own repository around `directory`, by default the current one."""
        here = directory or Path.cwd()
        done = Git(here, isolated=False).attempt("rev-parse", "--absolute-git-dir")
        if done.returncode:
            raise not_a_repository(here, done.stderr)
        return Repository(Git(Path(decode(done.stdout).removesuffix("\n")), isolated=False))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.objects.close()

    def lookup(self, revision: str) -> str | None:
        """The commit that `revision` names, if there is one."""
        if not revision.isprintable() or revision[:1] in "-^":
            return None
        if not (is_sha(revision) or re.fullmatch(r"refs/[\w./-]+", revision)):
            done = self.git.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
            if done.returncode:
                return None
            revision = done.stdout.decode().strip()
        info = self.objects.info(f"{revision}^{{commit}}")
        return info.sha if info else None

    def resolve(self, revision: str) -> str:
        if sha := self.lookup(revision):
            return sha
        raise GitError(f"{revision!r} is not a commit of this repository")

    def span(self, revisions: str) -> tuple[str, str]:
        """The two ends of `REV` or `A..B`, as a person would type them. What only A holds is left out."""
        start, dots, end = revisions.strip().replace("...", "..").partition("..")
        if dots:
            last = self.resolve(end or "HEAD")
            if first := self.merge_base(start or "HEAD", last):
                return first, last
            raise GitError(f"the two ends of {revisions!r} share no history")
        commit = self.show(start)
        if not commit.parents:
            raise GitError(f"{revisions!r} is the first commit: nothing came before it to be fixed")
        if not self.lookup(commit.parents[0]):
            raise GitError(f"this shallow clone lacks the parent of {revisions!r}: run git fetch --deepen=1")
        return commit.parents[0], commit.sha

    def branches(self, prefix: str = "refs/heads/") -> dict[str, str]:
        listed = decode(self.git.run("for-each-ref", "--format=%(objectname) %(refname)", prefix))
        rows = (row.partition(" ") for row in listed.split("\n")[:-1])
        return {ref.removeprefix(prefix): sha for sha, _, ref in rows}

    def merge_base(self, one: str, other: str) -> str | None:
        return self._merge_bases(*sorted((self.resolve(one), self.resolve(other))))

    def is_ancestor(self, older: str, newer: str) -> bool:
        """A commit is its own ancestor, and one that is not here is nobody's."""
        sha = self.lookup(older)
        return sha is not None and (sha == newer or self.merge_base(sha, newer) == sha)

    def show(self, revision: str) -> Commit:
        return self.objects.commit(self.resolve(revision))

    def log(
        self, head: str, *, since: str | None = None, first_parent: bool = False, limit: int = 250
    ) -> list[Commit]:
        """The commits of `since..head`, newest first."""
        return list(self._logs(self.resolve(head), since and self.resolve(since), first_parent, limit))

    def tree(self, revision: str) -> CommitTree:
        return self._trees(self._tree_sha(revision))

    def read(self, revision: str, path: str) -> str | None:
        return self.tree(revision).read(path)

    def changed(self, old: str, new: str) -> list[str]:
        return list(self._differences(old, new))

    def change(self, old: str, new: str, only: Collection[str] | None = None) -> Change:
        """From one commit or tree to another. A link or submodule shows in `mode`; a binary holds NUL."""
        differences = {p: d for p, d in self._differences(old, new).items() if only is None or p in only}
        if len(differences) > FILES_LIMIT:
            raise TooLargeError(
                f"the change touches {len(differences):,} files; the limit is {FILES_LIMIT:,}"
            )
        files, size = [], 0
        for path, (before, after) in differences.items():
            file = FileChange(path, self._text(path, before), self._text(path, after), _mode(before, after))
            files.append(file)
            size += len(file.before or "") + len(file.after or "")
            if size > BYTES_LIMIT:
                raise TooLargeError(f"the changed files hold more than {BYTES_LIMIT:,} bytes")
        return Change(tuple(files))

    def patched(self, revision: str, patch: bytes) -> Change:
        """What a patch would change in a commit. Git applies it to an index, so no file is written."""
        with TemporaryDirectory(prefix="evo-") as folder:
            git = replace(self.git, index=Path(folder, "index"))
            git.run("read-tree", self._tree_sha(revision))
            if (done := git.attempt("apply", "--cached", "--whitespace=nowarn", stdin=patch)).returncode:
                raise ConflictError(f"the patch does not apply: {complaint(done.stderr)}")
            return self.change(revision, git.run("write-tree").decode().strip())

    def merge(self, one: str, other: str) -> tuple[str, list[str]]:
        """The tree that merging two commits gives, and the paths that conflict in it."""
        options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
        merged = self.git.run("merge-tree", *options, self.resolve(one), self.resolve(other), ok=(0, 1))
        if not merged:
            raise GitError(f"git could not merge {one[:12]} and {other[:12]}")
        tree, *conflicts = fields(merged)
        return tree, conflicts

    def commit(
        self, parent: str, change: Change, message: str, identity: Identity, when: datetime | None = None
    ) -> str:
        """A commit of `change` on `parent`, on no branch. The files must be as the change expects them."""
        tree = self.tree(parent)
        files: dict[str, tuple[str, bytes] | None] = {}
        for file in change:
            mode = self._mode_after(tree, file)
            files[file.path] = None if file.after is None else (mode, encode(file.after))
        return self.write(self.resolve(parent), files, message, identity, when)

    def write(
        self,
        parent: str | None,
        files: Mapping[str, tuple[str, bytes] | None],
        message: str,
        identity: Identity,
        when: datetime | None = None,
    ) -> str:
        """A commit that sets each path to a mode and content, or removes it."""
        name, email = (re.sub(r"[<>\n\0]", "", part) for part in (identity.name, identity.email))
        seconds = int((when or datetime.now(UTC)).timestamp())
        stream = [
            encode(f"commit {_SCRATCH_REF}\nmark :1\ncommitter {name} <{email}> {seconds} +0000\n"),
            _data(message.replace("\0", "").strip().encode(errors="replace") + b"\n"),
            f"from {parent}\n".encode() if parent else b"",
        ]
        # Removals come first, so that a file can take the place of a directory.
        stream += (b"D %s\n" % _quoted(path) for path, file in files.items() if file is None)
        for path, file in files.items():
            if file:
                stream += (b"M %s inline %s\n" % (file[0].encode(), _quoted(path)), _data(file[1]))
        stream.append(f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone\n".encode())
        return self.git.run("fast-import", "--quiet", "--done", stdin=b"".join(stream)).decode().strip()

    def _merge_base(self, one: str, other: str) -> str | None:
        return self.git.run("merge-base", one, other, ok=(0, 1)).decode().strip() or None

    def _log(self, head: str, since: str | None, first_parent: bool, limit: int) -> list[Commit]:
        order = "--first-parent" if first_parent else "--topo-order"
        ends = [head, *([f"^{since}"] if since else [])]
        listed = self.git.run("rev-list", order, f"--max-count={limit}", *ends, "--")
        return [self.objects.commit(sha) for sha in listed.decode().split()]

    def _tree_sha(self, revision: str) -> str:
        info = self.objects.info(revision) if is_sha(revision) else None
        return revision if info and info.kind == "tree" else self.show(revision).tree

    def _differences(self, old: str, new: str) -> dict[str, tuple[Entry, Entry]]:
        return self._diffs(self._tree_sha(old), self._tree_sha(new))

    def _diff(self, old: str, new: str) -> dict[str, tuple[Entry, Entry]]:
        options = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none")
        rows = fields(self.git.run("diff-tree", *options, old, new, "--"))
        sides = (row.removeprefix(":").split() for row in rows[::2])
        return {p: (Entry(s[0], s[2]), Entry(s[1], s[3])) for p, s in zip(rows[1::2], sides, strict=True)}

    def _text(self, path: str, entry: Entry) -> str | None:
        if entry.mode == _ABSENT:
            return None
        if entry.mode == SUBMODULE:
            return f"Subproject commit {entry.sha}\n"
        try:
            return decode(self.objects.read(entry.sha, FILE_LIMIT))
        except TooLargeError:
            raise TooLargeError(f"{path!r} is larger than {FILE_LIMIT:,} bytes") from None

    def _mode_after(self, tree: CommitTree, file: FileChange) -> str:
        require_ordinary(file)
        entry = self.objects.find(tree.sha, file.path)
        above = (self.objects.find(tree.sha, str(parent)) for parent in Path(file.path).parents[:-1])
        blocked = any(parent and parent.mode != DIRECTORY for parent in above)
        if blocked or tree.read(file.path) != file.before or (entry and file.before is None):
            raise ConflictError(f"{file.path!r} is not as the change expects it")
        return file.mode or (entry.mode if entry else REGULAR)


def require_ordinary(file: FileChange) -> None:
    """The gate says this first and better. It is repeated where the writing happens."""
    if not is_safe_path(file.path) or file.mode not in (None, REGULAR, EXECUTABLE):
        raise ConflictError(f"{file.path!r} is not an ordinary file inside the repository")


def not_a_repository(directory: Path, stderr: bytes) -> GitError:
    outside = b"not a git repository" in stderr
    return GitError(f"{directory} is not in a git repository" if outside else complaint(stderr))


def _mode(before: Entry, after: Entry) -> str | None:
    for mode in (after.mode, before.mode):
        if mode not in (_ABSENT, REGULAR, EXECUTABLE):
            return mode
    was = REGULAR if before.mode == _ABSENT else before.mode
    return None if after.mode in (_ABSENT, was) else after.mode


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(path: str) -> bytes:
    return b'"%s"' % re.sub(rb'["\\\n]', lambda match: b"\\%03o" % match[0][0], encode(path))
