"""Starts git, and decides what it may see of its surroundings."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.git.errors import GitError, UnavailableError

TIMEOUT_SECONDS = 600

_SETTINGS = {"core.hooksPath": os.devnull, "core.fsmonitor": "false", "gc.autoDetach": "false"}
_ALWAYS = {
    "LC_ALL": "C",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
_ISOLATION = {
    "GIT_ALLOW_PROTOCOL": "https:http:file",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
_NETWORK = {"PATH", "TMPDIR", "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
_INSTALLATION = {"GIT_EXEC_PATH", "LD_LIBRARY_PATH"}
"""A git that is unpacked outside the system's folders, as on Heroku, finds its parts by these."""
_CERTIFICATES = {"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "SSL_CERT_DIR", "SSL_CERT_FILE"}
# A hook that calls Evo passes these on, and they would aim every command at the hook's index.
LOCATIONS = {"GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_WORK_TREE"}


@dataclass(frozen=True)
class Git:
    """Git in one directory. Isolated, it reads no configuration but that of Evo's own bare repository."""

    directory: Path
    isolated: bool
    index: Path | None = None

    def run(self, *arguments: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> bytes:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode not in ok:
            raise GitError(f"git {arguments[0]} failed: {complaint(done.stderr)}")
        return done.stdout

    def attempt(
        self,
        *arguments: str,
        stdin: bytes = b"",
        settings: Mapping[str, str] | None = None,
        holding: Sequence[int] = (),
        seconds: int | None = None,
    ) -> subprocess.CompletedProcess[bytes]:
        """`settings` go in the environment, unseen by `ps`. Git keeps the locks in `holding` if we die."""
        seconds = seconds or TIMEOUT_SECONDS
        try:
            return subprocess.run(
                ["git", *arguments],
                cwd=self.directory,
                env=self._environment(settings or {}),
                input=stdin,
                capture_output=True,
                timeout=seconds,
                pass_fds=holding,
            )
        except subprocess.TimeoutExpired:
            raise UnavailableError(f"git {arguments[0]} took over {seconds} seconds") from None
        except FileNotFoundError as error:
            raise GitError(f"cannot run git: {error.filename} was not found") from None

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            ["git", *arguments],
            cwd=self.directory,
            env=self._environment({}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def _environment(self, settings: Mapping[str, str]) -> dict[str, str]:
        if self.isolated:
            passed = _NETWORK | _CERTIFICATES | _INSTALLATION
            environment = {name: os.environ[name] for name in os.environ if name.upper() in passed}
            # Named outright, or git would look upwards from a damaged cache and find some other repository.
            environment |= _ISOLATION | {"GIT_DIR": "."}
        else:
            environment = {k: v for k, v in os.environ.items() if k not in LOCATIONS}
        if self.index:
            environment["GIT_INDEX_FILE"] = str(self.index)
        count = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for key, value in (_SETTINGS | dict(settings)).items():
            environment |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        return environment | _ALWAYS | {"GIT_CONFIG_COUNT": str(count)}


def complaint(stderr: bytes) -> str:
    """What git said, on one line and without its advice."""
    lines = (line.strip() for line in stderr.decode(errors="replace").splitlines())
    said = (line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if line[:5] != "hint:")
    return " ".join(filter(None, said))[:500] or "it gave no reason"
