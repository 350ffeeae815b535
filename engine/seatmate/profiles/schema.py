"""The tables of a profile's SQLite file, and the encoding of their rows.

Every row has a CRC-32 checksum, because SQLite does not detect a changed bit inside a value.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec

from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.preferences import normalize_preference
from seatmate.profiles.serialization import deserialize_entry, serialize_entry

VERSION = 3
APPLICATION_ID = 0x53454154
# The DDL of each table. A file's schema must match these statements character for character.
TABLES = {
    "films": "CREATE TABLE films "
    "(key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL)",
    "preferences": "CREATE TABLE preferences "
    "(key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum INTEGER NOT NULL)",
    # `undone` is 0 for an applied step, and otherwise the step's position on the redo stack.
    "steps": "CREATE TABLE steps (id INTEGER PRIMARY KEY AUTOINCREMENT, undone INTEGER NOT NULL, "
    "value TEXT NOT NULL, checksum INTEGER NOT NULL)",
}

# The serialized entries and the preferences of a `Change`, by key.
type StoredChange = tuple[dict[str, Any], dict[str, Any]]


class InvalidContentError(Exception):
    """A profile's file failed an explicit check of its header, schema, checksums or values."""


@dataclass(frozen=True)
class Change:
    """New values of entries and preferences, by key. A value of None deletes the key."""

    entries: Mapping[str, ProfileEntry | None]
    preferences: Mapping[str, Any]

    def __bool__(self) -> bool:
        return bool(self.entries or self.preferences)

    @cached_property
    def encoded_entries(self) -> dict[str, bytes | None]:
        """The entries as JSON. Cached, because both the rows and the step store them."""
        return {
            key: msgspec.json.encode(serialize_entry(entry)) if entry else None
            for key, entry in self.entries.items()
        }

    def to_json(self) -> str:
        """Return the entries and the preferences as a JSON array of two objects."""
        entries = {key: data and msgspec.Raw(data) for key, data in self.encoded_entries.items()}
        return f"[{msgspec.json.encode(entries).decode()},{json.dumps(self.preferences)}]"


@dataclass(frozen=True)
class Step:
    """An item of the undo history: the values of the changed keys before and after a change."""

    description: str
    before: Change
    after: Change

    def to_json(self) -> str:
        """Return the text of the `steps.value` column."""
        return f"[{json.dumps(self.description)},{self.before.to_json()},{self.after.to_json()}]"

    @classmethod
    def from_json(cls, text: str) -> Step:
        """Parse the output of `to_json`. Raises `InvalidContentError` if `text` is invalid."""
        with translate_decode_errors():
            description, before, after = msgspec.convert(
                json.loads(text), tuple[str, StoredChange, StoredChange]
            )
            return cls(description, deserialize_change(*before), deserialize_change(*after))


@contextmanager
def translate_decode_errors() -> Iterator[None]:
    """Raise `InvalidContentError` in place of a JSON syntax error or a validation error."""
    try:
        yield
    except (json.JSONDecodeError, msgspec.ValidationError) as error:
        raise InvalidContentError(str(error)) from error


def deserialize_change(entries: Mapping[str, Any], preferences: Mapping[str, Any]) -> Change:
    """Validate the JSON values in `entries` and `preferences`, and return them as a `Change`."""
    return Change(
        {k: None if v is None else deserialize_entry(v) for k, v in entries.items()},
        {k: None if v is None else normalize_preference(k, v) for k, v in preferences.items()},
    )


def create_tables(connection: sqlite3.Connection) -> None:
    """Create the tables and set the header fields of an empty profile."""
    for statement in TABLES.values():
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {VERSION}")


def read_rows(connection: sqlite3.Connection, table: str, where: str = "") -> list[list[Any]]:
    """Return the rows of `table` in insertion order, without the checksum column.

    `where` is an optional SQL clause. Raises `InvalidContentError` for a checksum mismatch.
    """
    rows = []
    query = f"SELECT * FROM {table} {where} ORDER BY rowid"
    for *values, checksum in connection.execute(query).fetchall():
        if _compute_checksum(*values) != checksum:
            raise InvalidContentError(f"checksum mismatch in table {table}, row {values[0]!r}")
        rows.append(values)
    return rows


def read_contents(connection: sqlite3.Connection) -> Change:
    """Return all entries and preferences, in insertion order."""
    with translate_decode_errors():
        entries, preferences = (
            {key: json.loads(text) for key, text in read_rows(connection, table)}
            for table in ("films", "preferences")
        )
        return deserialize_change(entries, preferences)


def write_change(connection: sqlite3.Connection, change: Change) -> None:
    """Upsert or delete the rows in `change`. An updated row keeps its rowid, and so its order."""
    entries = {key: data.decode() if data else None for key, data in change.encoded_entries.items()}
    preferences = {
        key: None if value is None else json.dumps(normalize_preference(key, value))
        for key, value in change.preferences.items()
    }
    for table, values in (("films", entries), ("preferences", preferences)):
        texts = {key: text for key, text in values.items() if text is not None}
        connection.executemany(
            f"DELETE FROM {table} WHERE key = ?", [[key] for key in values.keys() - texts]
        )
        connection.executemany(
            f"INSERT INTO {table} VALUES (?, ?, ?) ON CONFLICT (key) "
            "DO UPDATE SET value = excluded.value, checksum = excluded.checksum",
            [(key, text, _compute_checksum(key, text)) for key, text in texts.items()],
        )


def write_step(connection: sqlite3.Connection, step_id: int, undone: int, text: str) -> None:
    """Insert or replace a row of `steps`. `text` is the output of `Step.to_json`."""
    row = step_id, undone, text
    connection.execute("REPLACE INTO steps VALUES (?, ?, ?, ?)", (*row, _compute_checksum(*row)))


def _compute_checksum(*values: object) -> int:
    return zlib.crc32("\0".join(map(str, values)).encode())
