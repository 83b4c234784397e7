"""The files in logs/ are the output of the real tools on a toy project, with its folder renamed."""

from pathlib import Path

LOGS = Path(__file__).parent / "logs"
NAMES = sorted(path.stem for path in LOGS.glob("*.log"))


def sample(name):
    return (LOGS / f"{name}.log").read_text(encoding="utf-8")


def stamped(text, prefix=""):
    return "".join(f"{prefix}2025-03-04T10:11:12.1234567Z {line}\n" for line in text.splitlines())


def step(script, output):
    return f"##[group]Run {script}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}\n"


def actions_job(output):
    """The output as a failed step, between steps whose errors are not the cause."""
    return stamped(
        "##[group]Operating System\nUbuntu\n24.04.2\n##[endgroup]\n"
        "##[group]Runner Image\nImage: ubuntu-24.04\n##[endgroup]\n"
        "Successfully set up CPython (3.12.9)\n"
        + step("./optional.sh || true", "##[error]old.py:1:1: F821 undefined name 'ignored'")
        + step('./check.sh || { echo "error: check failed"; exit 1; }', output)
        + "##[error]Process completed with exit code 1.\n"
        "Post job cleanup.\nfatal: could not remove the cache\n"
    )


def traceback(exception, path="shop/cart.py", statement="run()"):
    frame = f'  File "{path}", line 7, in total\n    {statement}'
    return f"Traceback (most recent call last):\n{frame}\n{exception}\n"
