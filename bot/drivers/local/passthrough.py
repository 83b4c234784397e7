"""Runs a command as if nothing wrapped it, and keeps its output. Imports only the standard library."""

import hashlib
import os
import selectors
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

KEPT_BYTES = 32 << 20
NOT_EXECUTABLE, NOT_FOUND = 126, 127
_PIECE = 1 << 20


class Passed(NamedTuple):
    code: int
    output: str = ""
    interrupted: bool = False
    """It did not run to its end, so it says nothing about the code."""


def run_through(command: Sequence[str]) -> Passed:
    """The exit code is the one that a shell would give."""
    _leave_the_hook_environment()
    try:
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        print(f"evo: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return Passed(NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE, interrupted=True)
    with process, _forwarding_signals(process) as received:
        output = _copy_output(process)
        code = process.wait()
    return Passed(128 - code if code < 0 else code, output.decode(errors="replace"), bool(received))


def notes_file(command: Sequence[str]) -> Path | None:
    """Where the failures of this command in this folder are noted. Outside a repository, nowhere."""
    found = subprocess.run(["git", "rev-parse", "--absolute-git-dir"], capture_output=True)
    name = hashlib.sha256(ascii([str(Path.cwd()), *command]).encode()).hexdigest()[:16]
    return None if found.returncode else Path(os.fsdecode(found.stdout[:-1]), "evo-run", f"{name}.json")


def _copy_output(process: subprocess.Popen[bytes]) -> bytearray:
    """Stops when the command does, although a daemon that it started may hold the pipes open."""
    kept = bytearray()
    with selectors.DefaultSelector() as pipes:
        for target, pipe in enumerate((process.stdout, process.stderr), 1):
            assert pipe
            pipes.register(pipe, selectors.EVENT_READ, target)
        ended = False
        while pipes.get_map() and not ended:
            ended = process.poll() is not None
            for key, _ in pipes.select(0 if ended else 0.05):
                if piece := os.read(key.fd, _PIECE):
                    _write(key.data, piece)
                    kept += piece
                    del kept[:-KEPT_BYTES]
                else:
                    pipes.unregister(key.fileobj)
    return kept


def _write(target: int, piece: bytes) -> None:
    """A reader that has left, as `head` does, changes neither the check nor its exit code."""
    try:
        while piece:
            piece = piece[os.write(target, piece) :]
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), target)


@contextmanager
def _forwarding_signals(process: subprocess.Popen[bytes]) -> Iterator[list[int]]:
    """A terminal sends Ctrl+C to the command itself, which must not get it twice."""
    received: list[int] = []

    def forward(number: int, frame: object) -> None:
        received.append(number)
        if number != signal.SIGINT or not any(map(os.isatty, (0, 1, 2))):
            process.send_signal(number)

    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {n: signal.signal(n, forward) for n in endings if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _leave_the_hook_environment() -> None:
    """pre-commit puts Evo's own `python` and `ruff` first on the PATH, and the check needs the project's."""
    own = Path(sys.prefix)
    if os.getenv("PRE_COMMIT") and any(own.glob(".install_state_v*")):
        folders = (folder for folder in os.get_exec_path() if Path(folder) != own / "bin")
        os.environ["PATH"] = os.pathsep.join(folders)
        os.environ.pop("VIRTUAL_ENV", None)
