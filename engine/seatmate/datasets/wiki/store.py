"""The SQLite file of downloaded records, which all data sets and profiles share.

Each write is one transaction, so an interrupted download keeps everything that it has saved.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from seatmate.datasets.cache import delete_directory, lock_directory
from seatmate.datasets.wiki.records import WikiKey, WikiRecord
from seatmate.io.paths import get_cache_directory, get_data_directory
from seatmate.util.errors import StorageError, translate_os_errors
from seatmate.util.progress import ProgressCallback
from seatmate.util.text import format_count

# Restoring the records needs a download, so later releases must keep reading this format.
FILE_NAME = "records-1.sqlite3"
BUSY_TIMEOUT_SECONDS = 30
# A file is valid only if its schema equals these statements, character by character.
_SCHEMA = (
    """CREATE TABLE movies (
    key INTEGER PRIMARY KEY,
    fetched_on TEXT NOT NULL,
    is_synopsis_pending INTEGER NOT NULL,
    record BLOB NOT NULL
) STRICT""",
    "CREATE TABLE revision (id INTEGER PRIMARY KEY, token TEXT NOT NULL) STRICT",
)
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class _CorruptStoreError(StorageError):
    """The file is not an intact SQLite database with `_SCHEMA`."""


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A `record`, the UTC date of its Wikidata query, and whether its article is still to fetch."""

    record: WikiRecord
    fetched_on: date
    is_synopsis_pending: bool = False


@dataclass(frozen=True)
class WikiStatus:
    """The numbers of movies with any metadata and with a synopsis, and the latest fetch date."""

    movie_count: int
    synopsis_count: int
    fetched_on: date

    def __str__(self) -> str:
        return (
            f"Wikidata's and Wikipedia's facts of {self.fetched_on}: "
            f"{format_count(self.movie_count, 'film')}, {self.synopsis_count:,} with a synopsis"
        )


def get_wiki_directory() -> Path:
    """Return the directory of the store."""
    return get_data_directory() / "wiki"


def get_wiki_revision() -> str | None:
    """Return a token that changes with every write, or None if there is no intact store."""
    with suppress(_CorruptStoreError):
        for (token,) in _query_store("SELECT hex(substr(token, 1, 8)) FROM revision"):
            return str(token.decode())
    return None


def read_stored_records() -> dict[WikiKey, StoredRecord]:
    """Return all intact rows. Corrupt data counts as missing, so a download fetches it again."""
    decoder, stored_records = msgspec.json.Decoder(WikiRecord), {}
    with suppress(_CorruptStoreError):
        query = """
            SELECT key, date(fetched_on), is_synopsis_pending, record FROM movies
            WHERE date(fetched_on) NOT NULL AND typeof(record) = 'blob'
        """
        for key, fetched_on, is_pending, content in _query_store(query):
            with suppress(ValueError):  # Raised for invalid UTF-8, JSON, field types and dates.
                record, fetch_date = (
                    decoder.decode(content),
                    date.fromisoformat(fetched_on.decode()),
                )
                stored_records[key] = StoredRecord(record, fetch_date, bool(is_pending))
    return stored_records


def read_wiki_records(keys: Iterable[WikiKey]) -> dict[WikiKey, WikiRecord]:
    """Return the records of those of `keys` that have any metadata."""
    stored_records, empty_record = read_stored_records(), WikiRecord()
    records = {key: stored_records[key].record for key in keys if key in stored_records}
    return {key: record for key, record in records.items() if record != empty_record}


def get_wiki_status() -> WikiStatus | None:
    """Return the status of the store, or None if it has no rows."""
    query = """
        SELECT count(*) FILTER (WHERE length(record) > 2),
            count(*) FILTER (WHERE instr(record, CAST('{"synopsis":' AS BLOB)) = 1),
            max(date(fetched_on))
        FROM movies WHERE date(fetched_on) >= '1970'
    """
    with suppress(_CorruptStoreError):
        for movie_count, synopsis_count, fetched_on in _query_store(query):
            if fetched_on:
                return WikiStatus(
                    movie_count, synopsis_count, date.fromisoformat(fetched_on.decode())
                )
    return None


def remove_wiki_facts() -> bool:
    """Delete the store and every cache entry derived from it. Return whether it existed."""
    had_store = (get_wiki_directory() / FILE_NAME).exists()
    with translate_os_errors("remove Wikidata's and Wikipedia's facts"):
        delete_directory(get_wiki_directory())
        for pattern in ("*/*/wiki", "*/*/facts/*/wiki"):
            for joined_directory in list(get_cache_directory().glob(pattern)):
                delete_directory(joined_directory)
    return had_store


@contextmanager
def lock_store(progress: ProgressCallback) -> Iterator[None]:
    """Hold the download lock, and ensure an intact store. A corrupt one is replaced."""
    path = get_wiki_directory() / FILE_NAME
    with lock_directory(path.parent, progress):
        is_intact = False
        with suppress(_CorruptStoreError):
            is_intact = _query_store("PRAGMA quick_check") == [(b"ok",)]
        if not is_intact:
            path.unlink(missing_ok=True)
            with _connect(path, "create") as connection:
                connection.executescript(f"BEGIN; {'; '.join(_SCHEMA)}; COMMIT;")
        yield


def save_records(stored_records: Mapping[WikiKey, StoredRecord]) -> None:
    """Insert or replace `stored_records` in one transaction. The caller holds `lock_store`."""
    rows = [
        (
            key,
            str(stored.fetched_on),
            stored.is_synopsis_pending,
            msgspec.json.encode(stored.record),
        )
        for key, stored in stored_records.items()
    ]
    with _connect(get_wiki_directory() / FILE_NAME, "save") as connection, connection:
        connection.executemany("INSERT OR REPLACE INTO movies VALUES (?, ?, ?, ?)", rows)
        connection.execute("INSERT OR REPLACE INTO revision VALUES (1, ?)", [os.urandom(8).hex()])


def _query_store(query: str) -> list[tuple[Any, ...]]:
    """Return the result of `query`, with text as bytes. It is empty if there is no store."""
    path = get_wiki_directory() / FILE_NAME
    if not path.exists():
        return []
    with _connect(path, "read") as connection:
        connection.text_factory = bytes
        if not _has_valid_schema(connection):
            raise _CorruptStoreError(f"{path} does not have the expected tables.")
        return connection.execute(query).fetchall()


def _has_valid_schema(connection: sqlite3.Connection) -> bool:
    try:
        rows = connection.execute("SELECT sql FROM sqlite_schema ORDER BY name").fetchall()
    except UnicodeDecodeError:  # SQLite's message quotes the corrupt schema.
        return False
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:  # SQLITE_ERROR is an unknown format.
            raise
        return False
    return rows == [(statement.encode(),) for statement in _SCHEMA]


@contextmanager
def _connect(path: Path, operation: str) -> Iterator[sqlite3.Connection]:
    """Yield a connection to `path`. Storage failures name `operation`; other errors propagate."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as connection:
            yield connection
    except sqlite3.DatabaseError as error:
        primary_code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        message = f"Could not {operation} {path}: {error}."
        if primary_code in _CORRUPTION_CODES:
            raise _CorruptStoreError(message) from error
        if isinstance(error, sqlite3.OperationalError) and primary_code != sqlite3.SQLITE_ERROR:
            raise StorageError(message) from error
        raise
