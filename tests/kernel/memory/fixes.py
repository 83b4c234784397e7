"""Fixes to learn, and a store to learn them into."""

from datetime import UTC, datetime

from bot.kernel import learning
from bot.kernel.change import Change, FileChange
from bot.kernel.learning import Fix
from bot.kernel.memory.folder import FolderBackend
from bot.kernel.memory.store import Store
from bot.kernel.signals import read_log


def clock():
    return datetime.now(UTC)


def store_in(folder, cache=None, **options):
    return Store(FolderBackend(folder), clock, cache, **options)


def log_of(name, path="app.py"):
    return (
        "Traceback (most recent call last):\n"
        f'  File "{path}", line 3, in <module>\n'
        f"    lib.{name}(1)\n"
        f"AttributeError: module 'lib' has no attribute '{name}'\n"
    )


def source(name):
    return f"import lib\n\nlib.{name}(1)\n"


def fix_of(name, to="renamed", *, case="case-1", proof="verified", **fields):
    change = Change((FileChange("app.py", source(name), source(to)),))
    return Fix(
        **{"change": change, "failure": read_log(log_of(name)), "case": case, "proof": proof, **fields}
    )


def learn(store, fix):
    return store.write("Learn", lambda draft: learning.learn(draft, fix))
