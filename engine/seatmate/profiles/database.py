"""Connections to a profile's SQLite file: opening, validation, copying and error translation."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from seatmate.io.files import write_atomically
from seatmate.profiles import schema
from seatmate.profiles.migration import migrate_profile
from seatmate.profiles.schema import InvalidContentError
from seatmate.util.errors import StorageError, translate_os_errors
from seatmate.util.hints import format_command

BUSY_TIMEOUT_SECONDS = 20
IN_MEMORY = ":memory:"
# Primary result codes. Any other code means a bug in a statement, and is not translated.
_CORRUPTION_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_ENVIRONMENT_CODES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


class UnreadableProfileError(StorageError):
    """A profile's file is corrupt or has a newer format, so retrying cannot succeed."""


def connect_database(path: Path | str) -> sqlite3.Connection:
    """Return an autocommit connection to `path` whose commits are durable."""
    # Not a URI, because SQLite rejects the host name of a Windows network path in one.
    connection = sqlite3.connect(
        path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
    )
    connection.text_factory = _decode_text
    with _close_on_error(connection):
        _load_schema(connection)
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("PRAGMA fullfsync = ON")  # on macOS, fsync does not flush the drive
    return connection


def create_in_memory() -> sqlite3.Connection:
    """Return a connection to an empty in-memory profile."""
    connection = connect_database(IN_MEMORY)
    schema.create_tables(connection)
    return connection


def open_profile(path: Path) -> sqlite3.Connection:
    """Return a connection to the profile at `path`, after validating and migrating the file."""
    with translate_errors(path), _close_on_error(connect_database(path)) as connection:
        _validate_and_migrate(connection, path)
    return connection


def load_into_memory(path: Path) -> sqlite3.Connection:
    """Return a validated and migrated in-memory copy of the profile at `path`."""
    with translate_errors(path), _close_on_error(connect_database(IN_MEMORY)) as copy:
        with closing(connect_database(path)) as source:
            _copy_pages(source, copy)
        _validate_and_migrate(copy, path)
    return copy


def save_database(source: sqlite3.Connection, path: Path) -> None:
    """Atomically write a consistent copy of `source`, which must be in no transaction."""
    with (
        translate_os_errors(f"write {path}"),
        translate_errors(path),
        write_atomically(path) as temporary_path,
        closing(connect_database(temporary_path)) as target,
    ):
        _copy_pages(source, target)


def fetch_scalar(connection: sqlite3.Connection, query: str) -> Any:
    """Return the first column of the first row of `query`."""
    return connection.execute(query).fetchone()[0]


@contextmanager
def begin_transaction(connection: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """Commit at the end of the block, or roll back if it raises.

    `mode` IMMEDIATE takes the write lock at once; DEFERRED takes a read lock at the first query.
    """
    connection.execute(f"BEGIN {mode}")
    with connection:
        yield


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    """Raise `StorageError` in place of a corruption or environment error for the file `path`."""
    try:
        yield
    except (InvalidContentError, sqlite3.DatabaseError) as error:
        code = _get_primary_code(error)
        if code in _ENVIRONMENT_CODES:
            message = f"Could not use {path}: {error}. What was saved before is safe."
            raise StorageError(message) from error
        if isinstance(error, InvalidContentError) or code in _CORRUPTION_CODES:
            raise UnreadableProfileError(
                f"{path} is damaged, and has been left as it is. To go back to its "
                f"latest backup, run: {format_command('profile', 'restore', path.stem)}"
            ) from error
        raise


def _get_primary_code(error: Exception) -> int:
    """Return the low byte of SQLite's extended result code, or 0 if SQLite did not raise."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _decode_text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError as error:
        raise InvalidContentError(f"a text value is not UTF-8: {error}") from error


def _load_schema(connection: sqlite3.Connection) -> None:
    """Make SQLite parse the schema, which it otherwise does in an arbitrary later statement."""
    try:
        fetch_scalar(connection, "SELECT count(*) FROM sqlite_master")
    except UnicodeDecodeError as error:  # SQLite's error message quotes the corrupt DDL
        raise InvalidContentError("the schema is not UTF-8") from error
    except sqlite3.OperationalError as error:
        if _get_primary_code(error) == sqlite3.SQLITE_ERROR:  # "unsupported file format"
            raise InvalidContentError(str(error)) from error
        raise


def _copy_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    # `backup` retries a locked source forever. A query honors the busy timeout, so it takes the
    # read lock first.
    with begin_transaction(source, "DEFERRED"):
        _load_schema(source)
        source.backup(target)


def _validate_and_migrate(connection: sqlite3.Connection, path: Path) -> None:
    """Check the header, the schema, the pages and every checksum, and migrate an older format."""
    version = fetch_scalar(connection, "PRAGMA user_version")
    application_id = fetch_scalar(connection, "PRAGMA application_id")
    if application_id != schema.APPLICATION_ID or version < 1:
        raise InvalidContentError(f"not a profile: {application_id=}, {version=}")
    if version > schema.VERSION:
        raise UnreadableProfileError(
            f"{path} was saved by a newer Seatmate. Upgrade to open it. The file is untouched."
        )
    if (result := fetch_scalar(connection, "PRAGMA integrity_check(1)")) != "ok":
        raise InvalidContentError(f"integrity_check failed: {result}")
    if version < schema.VERSION:
        with begin_transaction(connection):
            migrate_profile(connection)
    query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name != 'sqlite_sequence'"
    if (statements := {sql for (sql,) in connection.execute(query)}) != {*schema.TABLES.values()}:
        raise InvalidContentError(f"unexpected tables: {statements}")
    for table in schema.TABLES:
        schema.read_rows(connection, table)


@contextmanager
def _close_on_error(connection: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        yield stack.enter_context(closing(connection))
        stack.pop_all()
