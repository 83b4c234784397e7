"""The server's bare copy of one remote repository."""

import base64
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from bot.git.cache import locked
from bot.git.errors import GitError, LeaseLostError, RefusedError, UnavailableError
from bot.git.objects import is_sha
from bot.git.process import Git, complaint
from bot.git.repository import Repository
from bot.kernel.change import decode

TRANSFER_SECONDS = 3600
"""A fetch that is cut off starts again from nothing, so a slow one may go on. A stall ends it in a minute."""

_BRANCHES = "+refs/heads/*:refs/heads/*"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance")

_BAD_NAME = re.compile(r"[\0- \x7f~^:?*\[\\]|\.\.|@\{|^$")
_DAMAGE = re.compile(
    r"not a git repository|bad object|bad config|corrupt|is empty|unresolved deltas|packed-refs"
    r"|did not send all necessary objects|cannot lock ref|unable to (read|unpack) [0-9a-f]{40}"
)
_GONE = re.compile(r"not our ref|couldn't find remote ref|unadvertised object|no such remote ref")
_DENIED = re.compile(r"returned error: 40[34]|repository '.*' not found")
_RACE = re.compile(
    r"stale info|but expected|already exists|incorrect old value|failed to (update|delete|lock)"
)
_PASSING = re.compile(
    r"Unable to determine if workflow|Internal Server Error|unpacker error|\(failure\)|File exists"
)
_REASON = re.compile(r"\[(?:remote )?rejected\] \((.*)\)")


class Clone(Repository):
    """Many processes may open it: they take turns at the remote, and it is not evicted under them."""

    def __init__(self, path: Path, url: str, token: str | Callable[[], str] = "") -> None:
        """A function is asked for the token before each command, since a job can outlast one."""
        super().__init__(Git(path, isolated=True))
        self.heads: dict[str, str] = {}
        """The remote's branches, as of the last `sync` and this object's own pushes."""
        self._settings = {
            "remote.origin.url": url,
            "remote.origin.fetch": _BRANCHES,
            "fetch.unpackLimit": "1",  # A pack arrives whole or not at all.
            "http.followRedirects": "false",  # The token would follow.
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "60",
        }
        self._token = token
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._use = locked(path, "use", shared=True)
        if not (path / "HEAD").exists():
            with locked(path, "turn"):
                if not (path / "HEAD").exists():
                    self._start_afresh()

    def close(self) -> None:
        super().close()
        if self.objects.damaged:  # A fetch would not notice. With no HEAD, the next user starts afresh.
            (self.git.directory / "HEAD").unlink(missing_ok=True)
        self._use.close()

    def sync(self) -> dict[str, str]:
        """Fetches every branch, forgets the deleted ones, and returns where each is."""
        self._fetch("--prune", "origin")
        self.heads = self.branches()
        return self.heads

    @property
    def has_fetched(self) -> bool:
        return any(self.git.directory.glob("objects/pack/*.pack"))

    def list_heads(self) -> dict[str, str]:
        """Where each branch is, without fetching anything."""
        with locked(self.git.directory, "turn") as turn:
            done = self._call(turn.fileno(), "ls-remote", "--heads", "origin")
        if done.returncode:
            raise self._remote_error(done)
        listed = (line.split("\t") for line in decode(done.stdout).split("\n") if line)
        return {ref.removeprefix("refs/heads/"): sha for sha, ref in listed}

    def fetch_pull(self, number: int) -> str | None:
        """The last head of a pull request, which outlives its branch and its fork."""
        ref = f"refs/pull/{number:d}/head"
        return self.lookup(ref) if self._fetch("origin", f"+{ref}:{ref}") else None

    def fetch_commit(self, sha: str) -> bool:
        """Whether the commit is here, or could be fetched. One that was force-pushed away may be gone."""
        if not is_sha(sha):
            return False
        # The ref marks a fetch as complete, and keeps the commit from being collected.
        return bool(
            self.lookup(sha) or (self._fetch("origin", f"+{sha}:refs/kept/{sha}") and self.lookup(sha))
        )

    def push(self, branch: str, sha: str | None, expected: str | None) -> None:
        """Moves `branch` to `sha`, or deletes it, only if it is at `expected` (`None`: if it is absent)."""
        if _BAD_NAME.search(branch) or not all(
            is_sha(value) for value in (sha, expected) if value is not None
        ):
            raise GitError(f"cannot push {sha!r} over {expected!r} to the branch {branch!r}")
        ref = f"refs/heads/{branch}"
        lease = f"--force-with-lease={ref}:{expected or ''}"
        with locked(self.git.directory, "turn") as turn:
            done = self._call(turn.fileno(), "push", "--porcelain", lease, "origin", f"{sha or ''}:{ref}")
        if done.returncode:
            raise self._push_error(branch, done)
        if sha:
            self.heads[branch] = sha
        else:
            self.heads.pop(branch, None)

    def _fetch(self, *arguments: str) -> bool:
        """False if the remote lacks what was asked for. Mends whatever a killed process left behind."""
        with locked(self.git.directory, "turn") as turn:
            done = self._call(turn.fileno(), *_FETCH, *arguments)
            if done.returncode and b".lock" in done.stderr:
                for stale in self.git.directory.rglob("*.lock"):
                    stale.unlink()
                done = self._call(turn.fileno(), *_FETCH, *arguments)
            if done.returncode and _DAMAGE.search(complaint(done.stderr)):
                self._start_afresh()
                done = self._call(turn.fileno(), *_FETCH, *arguments, *self._refill())
        if done.returncode and not _GONE.search(complaint(done.stderr)):
            raise self._remote_error(done)
        return not done.returncode

    def _refill(self) -> list[str]:
        """What else to fetch into a clone that has just been emptied."""
        return [_BRANCHES]

    def _call(self, lock: int, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        token = self._token() if callable(self._token) else self._token
        credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        header = {"http.extraHeader": f"Authorization: Basic {credentials}"} if token else {}
        settings = self._settings | header
        done = self.git.attempt(*arguments, settings=settings, holding=[lock], seconds=TRANSFER_SECONDS)
        for secret in (token, credentials) if token else ():
            done.stderr = done.stderr.replace(secret.encode(), b"[token]")
        return done

    def _start_afresh(self) -> None:
        self.objects.close()
        self.objects.damaged = False
        shutil.rmtree(self.git.directory, ignore_errors=True)
        self.git.directory.mkdir(exist_ok=True)
        self.git.run("init", "--quiet", "--bare", "--template=")

    def _push_error(self, branch: str, done: subprocess.CompletedProcess[bytes]) -> GitError:
        rejection = _REASON.search(done.stdout.decode(errors="replace"))
        if not rejection:
            return self._remote_error(done)
        remote = b"\n".join(re.findall(rb"^remote: (.*\w.*)", done.stderr, re.MULTILINE))
        reason = f"{complaint(remote)} ({rejection[1]})" if remote else f"({rejection[1]})"
        if _PASSING.search(reason):
            return UnavailableError(f"GitHub could not take the push to {branch}: {reason}")
        if _RACE.search(rejection[1]) and "exists; cannot create" not in reason:
            return LeaseLostError(f"{branch} has moved since Evo last saw it")
        return RefusedError(f"GitHub refused the push to {branch}: {reason}")

    def _remote_error(self, done: subprocess.CompletedProcess[bytes]) -> GitError:
        said = complaint(done.stderr)
        # Access is settled by the first request. A 403 after that is a rate limit, whose text git drops.
        if _DENIED.search(said) and "rate limit" not in said and "RPC failed" not in said:
            return RefusedError(f"GitHub denied access to the repository: {said}")
        return UnavailableError(f"git could not reach the repository: {said}")
