"""Which failures are reported as a damaged profile, and how long a locked one blocks."""

import json
import os
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from seatmate import StorageError
from seatmate.profiles import backups, database, migration, registry, schema
from seatmate.profiles.profile import Profile
from seatmate.profiles.schema import Change
from support.factories import ALIEN, FARGO, MATRIX

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"


@pytest.fixture
def profile_path(starter, home):
    with Profile(starter) as profile:
        profile.rate(FARGO, 4)
    return home / "profiles" / "default.sqlite3"


@pytest.fixture
def version_1_path(home):
    (home / "profiles").mkdir()
    with closing(sqlite3.connect(path := home / "profiles" / "default.sqlite3")) as connection:
        connection.executescript((RELEASED_DIRECTORY / "profile_v1.sql").read_text("utf-8"))
    return path


def execute_sql(path, statement, *parameters):
    with closing(sqlite3.connect(path, autocommit=True)) as connection:
        return connection.execute(statement, parameters).fetchall()


def make_failing_function(error_type):
    def raise_error(*_):
        raise error_type("bug")

    return raise_error


@pytest.mark.parametrize(
    "error_type", [TypeError, ValueError, KeyError, AttributeError, sqlite3.ProgrammingError]
)
@pytest.mark.parametrize(
    ("module", "function"), [(database, "connect_database"), (schema, "deserialize_entry")]
)
def test_bug_is_not_reported_as_damage(
    starter, profile_path, monkeypatch, module, function, error_type
):
    monkeypatch.setattr(module, function, make_failing_function(error_type))
    with pytest.raises(error_type, match="bug"):
        Profile(starter)


def test_invalid_sql_is_not_reported_as_damage(profile):
    profile.rate(FARGO, 4)
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        profile.commit("", lambda: profile._store._connection.execute("SELECT * FROM typo"))


def test_bug_in_migration_does_not_drop_undo_steps(starter, version_1_path, monkeypatch):
    monkeypatch.setattr(migration, "_parse_change", make_failing_function(AttributeError))
    with pytest.raises(AttributeError):
        Profile(starter)
    assert execute_sql(version_1_path, "SELECT count(*) FROM steps") == [(3,)]


def test_migration_drops_only_the_invalid_undo_step(starter, version_1_path):
    execute_sql(version_1_path, "UPDATE steps SET changes = '[1, 2]' WHERE id = 3")
    with Profile(starter) as profile:
        assert profile.undo() == "Put Alien (1979) on the watchlist"


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE films SET year = 'recent'",
        "UPDATE films SET title = CAST(x'ff' AS TEXT)",
        "UPDATE preferences SET value = '[9]'",
        "ALTER TABLE films DROP COLUMN absent",
        "DROP TABLE steps",
    ],
)
def test_invalid_version_1_profile_is_reported_and_unchanged(starter, version_1_path, statement):
    execute_sql(version_1_path, statement)
    expected_bytes = version_1_path.read_bytes()
    with pytest.raises(StorageError, match="damaged"):
        Profile(starter)
    assert version_1_path.read_bytes() == expected_bytes


@pytest.mark.parametrize(
    "overrides",
    [{"stars": 4.2}, {"film": None}, {"lists": [1]}, {"attributes": [1]}, {"unknown_key": 1}],
)
def test_invalid_entry_with_valid_checksum_is_reported(starter, profile_path, overrides):
    ((key, text),) = execute_sql(profile_path, "SELECT key, value FROM films")
    text = json.dumps(json.loads(text) | overrides)
    checksum = schema._compute_checksum(key, text)
    execute_sql(profile_path, "UPDATE films SET value = ?, checksum = ?", text, checksum)
    with pytest.raises(StorageError, match="damaged"):
        Profile(starter)


def test_invalid_entry_is_never_written(starter, profile_path):
    with Profile(starter) as profile, pytest.raises(msgspec.ValidationError):
        profile.commit("", lambda: Change({"key": replace(profile.get_entry(FARGO), stars=7)}, {}))
    assert registry.count_ratings("default") == 1


def test_locked_profile_times_out_and_is_not_replaced(profile_path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_TIMEOUT_SECONDS", 0.01)
    with (
        closing(database.connect_database(profile_path)) as source,
        closing(sqlite3.connect(profile_path, autocommit=True)) as writer,
    ):
        writer.execute("BEGIN EXCLUSIVE")
        with pytest.raises(StorageError, match="locked"):
            database.save_database(source, profile_path.with_stem("copy"))
        with pytest.raises(StorageError, match="locked"):
            registry.restore_profile("default")
        backups.create_backup(profile_path, is_checkpoint=True)
    assert len(backups.list_backup_paths("default")) == 1


def test_flipped_bit_is_harmless_or_reported(starter, home):
    def read_undo_states():
        with Profile(starter) as profile:
            return [(dict(profile.entries), profile.preferences, profile.undo()) for _ in range(4)]

    with Profile(starter) as profile:
        for movie_id, stars in {FARGO: 4, ALIEN: 2.5, MATRIX: 5}.items():
            profile.rate(movie_id, stars)
        profile.set_attributes((1, 2, 3, 4, 5))
    path = home / "profiles" / "default.sqlite3"
    valid_bytes, rng, error_count = path.read_bytes(), random.Random(0), 0
    expected = read_undo_states()
    for offset in rng.sample([offset for offset, byte in enumerate(valid_bytes) if byte], 250):
        damaged = bytearray(valid_bytes)
        damaged[offset] ^= 1 << rng.randrange(8)
        path.write_bytes(damaged)
        try:
            assert read_undo_states() == expected
        except StorageError:
            error_count += 1
    assert error_count > 100


def test_connection_enables_fullfsync(profile):
    profile.rate(FARGO, 4)
    profile.refresh()
    assert profile._store._connection.execute("PRAGMA fullfsync").fetchone() == (1,)


def test_store_uses_no_optional_platform_features(starter, monkeypatch):
    """No hard links, no `serialize`, and no URI, which cannot hold a Windows network path."""
    connect = sqlite3.connect

    class MinimalConnection(sqlite3.Connection):
        serialize = None

    def connect_without_uri(path, *arguments, **options):
        assert not options.get("uri")
        return connect(path, *arguments, **options, factory=MinimalConnection)

    def raise_permission_error(*_, **__):
        raise PermissionError

    monkeypatch.setattr(sqlite3, "connect", connect_without_uri)
    monkeypatch.setattr(os, "link", raise_permission_error)
    registry.create_profile("kim")
    with Profile(starter, "kim") as profile:
        profile.rate(FARGO, 4)
    assert registry.count_ratings("kim") == 1
