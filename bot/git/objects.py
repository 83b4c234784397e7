"""Reads blobs, trees and commits through one long-lived `git cat-file`."""

import os
import re
import subprocess
import weakref
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from bot.git.errors import GitError, TooLargeError
from bot.git.process import Git
from bot.kernel.change import decode

DIRECTORY = "40000"
OBJECT_LIMIT = 20_000_000

_SHA = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_PERSON = re.compile(r"(.*?) ?<([^<>]*)> (\d{1,11}) ")
_TRAILER = re.compile(r"^([A-Za-z0-9-]+): *(.*?)\s*$", re.MULTILINE)


def is_sha(text: str) -> bool:
    return _SHA.fullmatch(text) is not None


class Entry(NamedTuple):
    mode: str
    sha: str


class Info(NamedTuple):
    sha: str
    kind: str
    size: int


@dataclass(frozen=True)
class Identity:
    name: str
    email: str


@dataclass(frozen=True)
class Commit:
    """Anyone can write any author, time or trailer: none of them proves who pushed."""

    sha: str
    tree: str
    parents: tuple[str, ...]
    author: Identity
    committer: Identity
    time: datetime
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def trailers(self) -> dict[str, str]:
        _, body, last_paragraph = self.message.strip().rpartition("\n\n")
        return dict(_TRAILER.findall(last_paragraph)) if body else {}


class Objects:
    """For one thread. It sees objects and refs that arrive while it runs."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        # What a sha names never changes, and each question to git takes a round trip.
        self._found: dict[str, Info] = {}
        self._trees: dict[str, dict[str, Entry]] = {}
        self.damaged = False

    def close(self) -> None:
        self._found.clear()
        if self._process:
            self._process = None
            self._stop()

    def info(self, name: str) -> Info | None:
        """`name` is a sha or a full ref, with no line break."""
        info = self._found.get(name) or self._ask("info", name)[0]
        if info and _SHA.match(name):
            self._found[name] = info
        return info

    def read(self, sha: str, limit: int = OBJECT_LIMIT) -> bytes:
        info = self.info(sha)
        if info is None:
            raise self._damage(sha)
        if info.size > limit:
            raise TooLargeError(f"{sha[:12]} is larger than {limit:,} bytes")
        return self._ask("contents", sha)[1]

    def commit(self, sha: str) -> Commit:
        head, _, message = self.read(sha).decode(errors="replace").partition("\n\n")
        fields = [line.partition(" ")[::2] for line in head.split("\n")]
        author, _ = _person(dict(fields).get("author", ""))
        committer, time = _person(dict(fields).get("committer", ""))
        parents = tuple(value for key, value in fields if key == "parent" and is_sha(value))
        return Commit(sha, fields[0][1], parents, author, committer, time, message)

    def entries(self, tree: str) -> dict[str, Entry]:
        if tree not in self._trees:
            found = re.findall(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(tree) // 2), self.read(tree), re.DOTALL)
            if len(self._trees) > 2000:
                self._trees.clear()
            self._trees[tree] = {decode(name): Entry(mode.decode(), sha.hex()) for mode, name, sha in found}
        return self._trees[tree]

    def find(self, tree: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(DIRECTORY, tree)
        for name in path.split("/"):
            entry = self.entries(entry.sha).get(name) if entry and entry.mode == DIRECTORY else None
        return entry

    def _damage(self, name: str) -> GitError:
        self.damaged = True
        return GitError(f"git could not read {name}: the repository is damaged or incomplete")

    def _ask(self, command: str, name: str) -> tuple[Info | None, bytes]:
        if self._process is None:
            self._process = self._git.start("cat-file", "--batch-command")
            self._stop = weakref.finalize(self, _stop, self._process, os.getpid())
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            requests.write(f"{command} {name}\n".encode())
            requests.flush()
            answer = answers.readline().decode().split()
            if answer[-1:] == ["missing"]:
                return None, b""
            info = Info(answer[0], answer[1], int(answer[2]))
            data = answers.read(info.size + 1) if command == "contents" else b""
            if command == "contents" and len(data) <= info.size:
                raise BrokenPipeError
            return info, data[:-1]
        except (IndexError, BrokenPipeError):
            self.close()
            raise self._damage(name) from None
        except BaseException:
            self.close()  # Half an answer may be left in the pipe.
            raise


def _person(field: str) -> tuple[Identity, datetime]:
    name, email, seconds = match.groups() if (match := _PERSON.match(field)) else ("", "", "0")
    return Identity(name, email), datetime.fromtimestamp(int(seconds), UTC)


def _stop(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        with suppress(BrokenPipeError), process:
            pass
