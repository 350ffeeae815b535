"""Migration of a profile from format 1 or 2 to the current format."""

import json
import sqlite3
from contextlib import suppress
from typing import Any

import msgspec

from seatmate.profiles import schema
from seatmate.profiles.schema import Change, InvalidContentError, Step

# The columns of format 1. Those of `films` have the names of an entry's stored keys.
_IDENTITY_COLUMNS = ("title", "year", "imdb_id", "tmdb_id", "movie_id", "original_title")
_ENTRY_COLUMNS = ("stars", "rated_at", "seen", "watchlist", "hidden", "attributes", "absent")
_TABLE_COLUMNS = {
    "films": ("key", *_IDENTITY_COLUMNS, *_ENTRY_COLUMNS),
    "preferences": ("name", "value"),
    "steps": ("id", "label", "changes", "undone"),
}

# Entries as nested JSON strings, and preferences.
type _StoredChange = tuple[dict[str, str | None], dict[str, Any]]


def migrate_profile(connection: sqlite3.Connection) -> None:
    """Bring a profile to the current format. The caller must hold a write transaction."""
    # The version is read under the lock, because another process may have just migrated the file.
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version == 1:
        _migrate_from_version_1(connection)
    elif version == 2:
        # Format 3 only adds optional keys and preferences, which an older release cannot read.
        connection.execute("PRAGMA user_version = 3")


def _migrate_from_version_1(connection: sqlite3.Connection) -> None:
    """Rewrite the tables of a format 1 profile.

    Raises `InvalidContentError` if an entry or a preference is invalid.
    """
    _read_table(connection, "sqlite_sequence", ("name", "seq"))  # DROP TABLE updates it
    tables = {table: _read_table(connection, table, c) for table, c in _TABLE_COLUMNS.items()}
    with schema.translate_decode_errors():
        entries = {_check_text(row["key"]): _build_entry(row) for row in tables["films"]}
        preferences = {
            _check_text(row["name"]): _parse_json(row["value"]) for row in tables["preferences"]
        }
        contents = schema.deserialize_change(entries, preferences)
    for table in tables:
        connection.execute(f"DROP TABLE {table}")
    schema.create_tables(connection)
    schema.write_change(connection, contents)
    for index, row in enumerate(tables["steps"]):
        # An invalid undo step is dropped, so that the ratings still open.
        with suppress(InvalidContentError):
            undone = len(tables["steps"]) - index if row["undone"] else 0
            schema.write_step(connection, row["id"], undone, _parse_step(row).to_json())


def _read_table(
    connection: sqlite3.Connection, table: str, expected_columns: tuple[str, ...]
) -> list[dict[str, Any]]:
    columns = tuple(row[1] for row in connection.execute(f"PRAGMA table_info({table})"))
    if columns != expected_columns:
        raise InvalidContentError(
            f"table {table} has columns {columns}, expected {expected_columns}"
        )
    rows = connection.execute(f"SELECT * FROM {table} ORDER BY rowid")
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _check_text(value: object) -> str:
    return msgspec.convert(value, str)


def _parse_json(value: object) -> Any:
    return None if value is None else json.loads(_check_text(value))


def _build_entry(row: dict[str, Any]) -> dict[str, Any]:
    """Return a row of `films` as a serialized entry."""
    return {column: row[column] for column in _ENTRY_COLUMNS} | {
        "film": {column: row[column] for column in _IDENTITY_COLUMNS},
        "attributes": _parse_json(row["attributes"]),
    }


def _parse_step(row: dict[str, Any]) -> Step:
    with schema.translate_decode_errors():
        changes = msgspec.convert(_parse_json(row["changes"]), tuple[_StoredChange, _StoredChange])
        before, after = map(_parse_change, changes)
        return Step(_check_text(row["label"]), before, after)


def _parse_change(change: _StoredChange) -> Change:
    entries, preferences = change
    return schema.deserialize_change({k: _parse_json(v) for k, v in entries.items()}, preferences)
