"""Typed tables over SQLite, so that a job reads the few rows it needs and not the whole store."""

import sqlite3
from collections.abc import Iterable, Iterator, MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

Row = TypeVar("Row", bound=BaseModel)

SCHEMA = """
pragma synchronous = off;
pragma journal_mode = wal;
create table if not exists rows (name text, key text, value text, primary key (name, key));
create table if not exists links (name text, key text, value text, primary key (name, key, value))
    without rowid;
"""


def connect(file: Path | None = None) -> sqlite3.Connection:
    """A database in `file`, or a temporary one. It is only a cache, so a damaged one is started again."""
    if file:
        file.parent.mkdir(parents=True, exist_ok=True)
        with suppress(sqlite3.DatabaseError):
            return _opened(str(file))
        file.unlink(missing_ok=True)
    return _opened(str(file or ""))  # With no name, SQLite moves it to disk once it grows large.


def _opened(name: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, timeout=120, isolation_level=None, check_same_thread=False)
    database.executescript(SCHEMA)
    return database


class Table(MutableMapping[str, Row], Generic[Row]):
    """Records by key, in the order in which the keys first came."""

    def __init__(self, database: sqlite3.Connection, name: str, model: type[Row]) -> None:
        self._run, self._name, self._model = database.execute, name, model

    def __getitem__(self, key: str) -> Row:
        for (value,) in self._run("select value from rows where name = ? and key = ?", (self._name, key)):
            return self._model.model_validate_json(value)
        raise KeyError(key)

    def __setitem__(self, key: str, row: Row) -> None:
        upsert = "insert into rows values (?, ?, ?) on conflict do update set value = excluded.value"
        self._run(upsert, (self._name, key, row.model_dump_json()))

    def __delitem__(self, key: str) -> None:
        self._run("delete from rows where name = ? and key = ?", (self._name, key))

    def __iter__(self) -> Iterator[str]:
        rows = self._run("select key from rows where name = ? order by rowid", (self._name,))
        return iter([key for (key,) in rows])

    def __len__(self) -> int:
        return int(self._run("select count(*) from rows where name = ?", (self._name,)).fetchone()[0])

    def latest(self, count: int) -> list[Row]:
        """The rows of the newest `count` keys, oldest first."""
        query = "select value from rows where name = ? order by rowid desc limit ?"
        values = self._run(query, (self._name, count)).fetchall()
        return [self._model.model_validate_json(value) for (value,) in reversed(values)]

    def starting(self, prefix: str) -> list[Row]:
        query = "select value from rows where name = ? and key between ? and ? order by rowid"
        values = self._run(query, (self._name, prefix, f"{prefix}\U0010ffff"))
        return [self._model.model_validate_json(value) for (value,) in values]


class Index:
    """Many values for each key."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._run, self._name = database.execute, name

    def add(self, key: str, value: str) -> None:
        self._run("insert or ignore into links values (?, ?, ?)", (self._name, key, value))

    def __getitem__(self, key: str) -> list[str]:
        rows = self._run("select value from links where name = ? and key = ?", (self._name, key))
        return [value for (value,) in rows]

    def of_any(self, keys: Iterable[str]) -> list[str]:
        return sorted({value for key in keys for value in self[key]})
