"""Runs checks and tools: without Evo's credentials, and in a sandbox once a model has edited."""

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.git.interrupts import exiting_cleanly, uninterrupted
from bot.git.process import LOCATIONS
from bot.kernel.redact import mask_held

CREDENTIAL_NAMES = re.compile(
    r"OPENAI_.*|EVO_.*|APP_ID|PRIVATE_KEY(_PATH)?|WEBHOOK_SECRET|REDIS_URL|GITHUB_TOKEN|GH_TOKEN"
)
CREDENTIAL_FILES = (
    *(".aws", ".azure", ".cargo/credentials.toml", ".config/gcloud", ".config/gh", ".docker"),
    *(".git-credentials", ".gnupg", ".kube", ".netrc", ".npmrc", ".pypirc", ".ssh"),
)
SCRATCH = ("/tmp", "/var/tmp", "/run")
"""Emptied, because a socket there could be used even through a read-only mount."""
BASE = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--unshare-all", "--cap-drop", "ALL")
OUTPUT_BYTES = 32 << 20


@dataclass(frozen=True)
class Ran:
    passed: bool
    output: str


@dataclass(frozen=True)
class Sandbox:
    """A read-only machine without its credentials, in which only the work tree can be written."""

    root: Path
    read_only: Sequence[Path]
    hidden: Sequence[Path]
    overlay: bool = False
    """Writes to the work tree vanish with the command, so its code cannot edit files behind the gate."""
    network: bool = False
    visible: Sequence[Path] = ()
    """Folders that stay readable although they lie in an emptied one."""

    def around(self, command: str) -> Iterator[str]:
        yield from ("bwrap", *BASE, "--die-with-parent", *["--share-net"] * self.network)
        for folder in filter(os.path.isdir, SCRATCH):
            yield from ("--tmpfs", os.path.realpath(folder))
        for place in (*_needed_from_scratch(command), *map(str, self.visible)):
            yield from ("--ro-bind-try", place, place)
        yield from _overlay(self.root) if self.overlay else ("--bind", str(self.root), str(self.root))
        for path in self.read_only:
            yield from ("--ro-bind-try", str(path), str(path))
        for path in (*(Path.home() / name for name in CREDENTIAL_FILES), *self.hidden):
            if os.path.isfile(path):  # noqa: PTH113 (unlike Path.is_file, false where access is denied)
                yield from ("--ro-bind", os.devnull, str(path.resolve()))
            elif os.path.isdir(path) and not self.root.is_relative_to(path.resolve()):  # noqa: PTH112
                yield from ("--tmpfs", str(path.resolve()))
        yield from ("--setenv", "TMPDIR", "/tmp", "--setenv", "XDG_CACHE_HOME", "/tmp/.cache")


def obstacle() -> str | None:
    """Why there can be no sandbox on this machine."""
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    probe = _probe()
    return f"bubblewrap does not work here ({' '.join(probe.stderr.split())})" if probe.returncode else None


def can_overlay(root: Path) -> bool:
    """It takes bubblewrap 0.11, and a kernel and a file system that allow it."""
    return _probe(*_overlay(root)).returncode == 0


def run(
    command: str,
    folder: Path,
    secrets: Sequence[str] | None,
    sandbox: Sandbox | None = None,
    *,
    seconds: float | None = None,
) -> Ran:
    """Run a shell command, and end whatever it starts. With `secrets=None` it gets the whole environment."""
    argv = [*(sandbox.around(command) if sandbox else ()), "/bin/sh", "-c", command]
    with exiting_cleanly(), tempfile.TemporaryFile() as output:
        with ExitStack() as stack:
            with uninterrupted() as release:
                process = subprocess.Popen(
                    argv,
                    cwd=folder,
                    env=_environment(secrets),
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                    preexec_fn=release,
                )
                stack.callback(_end, process)
            try:
                process.wait(seconds)
            except subprocess.TimeoutExpired:
                output.write(f"\nerror: the check was still running after {seconds:.0f} seconds\n".encode())
        output.seek(max(0, output.seek(0, os.SEEK_END) - OUTPUT_BYTES))
        return Ran(process.returncode == 0, output.read().decode(errors="replace"))


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _overlay(root: Path) -> tuple[str, ...]:
    return ("--overlay-src", str(root), "--tmp-overlay", str(root))


def _probe(*options: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["bwrap", *BASE, *options, "/bin/sh", "-c", ":"], capture_output=True, text=True)


def _environment(secrets: Sequence[str] | None) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if secrets is None
        or name == "PATH"
        or not (CREDENTIAL_NAMES.fullmatch(name) or mask_held(value, secrets) != value)
    }
    kept = {name: value for name, value in kept.items() if name not in LOCATIONS}
    # Python trusts bytecode for a file of the same size and second, which two attempts can be.
    return kept | {"PYTHONDONTWRITEBYTECODE": "1"}


def _needed_from_scratch(command: str) -> set[str]:
    """What the command or the search paths name in an emptied folder. A `bin` brings its installation."""
    text = " ".join((command, os.getenv("PATH", ""), os.getenv("PYTHONPATH", "")))
    named = (*re.findall(r"(?<![\w./-])/[^\s:;'\"|&<>()]+", text), os.path.realpath("/etc/resolv.conf"))
    places = (os.path.normpath(re.sub(r"/bin(/.*)?$", "", path)) for path in named)
    return {place for place in places if place.startswith(tuple(f"{folder}/" for folder in SCRATCH))}
