"""Where a store's files lie: in a folder, or on a branch."""

from collections.abc import Mapping, Sequence
from typing import Protocol

MAX_FILE_BYTES = 20_000_000
"""A backend refuses to read a larger file, which anyone with write access could put there."""


class Snapshot(Protocol):
    """A store's files at one moment. A store that does not exist yet has none."""

    def paths(self) -> Sequence[str]: ...

    def read(self, path: str) -> bytes | None: ...


class StoreBackend(Protocol):
    def snapshot(self) -> Snapshot:
        """The newest files known. After a commit, won or lost, these include the winner's."""

    def commit(self, files: Mapping[str, bytes], message: str, *, afresh: bool = False) -> bool:
        """Write `files` over the last snapshot, or return False if another writer has come first.

        With `afresh`, every other file goes, and so does the history.
        """
