"""A write that a kill or a full disk interrupts leaves the previous state intact."""

import os
import time
from contextlib import suppress

import pytest

from seatmate import InputError, StorageError
from seatmate.io import files
from seatmate.profiles import backups, registry, schema
from seatmate.profiles.profile import Profile
from seatmate.transfer import exporter
from support.factories import ALIEN, FARGO
from support.faults import simulate_full_disk


@pytest.fixture
def profile_name(starter):
    """The name of a profile with two ratings, whose backup has only the first."""
    registry.create_profile("kim")
    with Profile(starter, "kim") as profile:
        profile.rate(FARGO, 4)
    with Profile(starter, "kim") as profile:
        os.utime(backups.list_backup_paths("kim")[0], (time.time() - 60,) * 2)
        profile.rate(ALIEN, 2)
        yield "kim"


@pytest.mark.parametrize("failing_call", [1, 2])
def test_failed_restore_leaves_profile_unchanged(profile_name, failing_call):
    with simulate_full_disk(failing_call), pytest.raises(StorageError, match="No space"):
        registry.restore_profile(profile_name)
    assert registry.count_ratings(profile_name) == 2


@pytest.mark.parametrize("failing_call", range(1, 6))
def test_interrupted_remove_loses_no_rating(profile_name, failing_call):
    with simulate_full_disk(failing_call), suppress(StorageError):
        registry.remove_profile(profile_name)
    if profile_name not in registry.list_profile_names():
        registry.restore_profile(profile_name)
    assert registry.count_ratings(profile_name) == 2


@pytest.mark.parametrize("failing_call", [1, 2, 3, 4])
def test_multipart_export_is_atomic(tmp_path, failing_call):
    paths = exporter.save_files(["old 1", "old 2"], tmp_path / "out.csv")
    with simulate_full_disk(failing_call), pytest.raises(StorageError, match="No space"):
        exporter.save_files(["new 1", "new 2"], paths[0], overwrite=True)
    assert [path.read_text() for path in paths] == ["old 1", "old 2"]
    assert list(tmp_path.glob(".*")) == []


def test_export_writes_nothing_if_second_path_exists(tmp_path):
    (tmp_path / "out-2.csv").write_text("existing")
    with pytest.raises(InputError, match=r"out-2\.csv exists"):
        exporter.save_files(["one", "two"], tmp_path / "out.csv")
    assert [path.name for path in tmp_path.glob("out*")] == ["out-2.csv"]


def test_write_deletes_only_abandoned_temporary_directories(tmp_path):
    with files.write_atomically(tmp_path / "a.csv") as temporary_path:
        name = temporary_path.parent.name
    abandoned, running, unrelated = (tmp_path / n for n in (name, f"{name}2", ".seatmate-copy"))
    for directory in (abandoned, running, unrelated):
        directory.mkdir()
        (directory / "a.csv").write_text("half")
    for directory in (abandoned, unrelated):
        os.utime(directory, (time.time() - 200_000,) * 2)
    exporter.save_files(["whole"], tmp_path / "b.csv")
    assert set(tmp_path.glob(".*")) == {running, unrelated}


@pytest.mark.parametrize("is_corrupt", [False, True])
def test_profile_file_exists_at_every_point_of_restore(profile_name, home, monkeypatch, is_corrupt):
    """A kill can follow any rename, so the file must exist after each of them."""
    path, observations = home / "profiles" / "kim.sqlite3", []
    if is_corrupt:
        path.write_bytes(b"junk")

    def observe_calls(function):
        def call_and_observe(*arguments):
            function(*arguments)
            observations.append(path.exists())

        return call_and_observe

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, observe_calls(getattr(os, name)))
    registry.restore_profile(profile_name)
    assert set(observations) == {True}
    assert registry.count_ratings(profile_name) == 1


def test_failed_first_write_creates_no_profile(starter, monkeypatch):
    def write_then_interrupt(connection, change):
        write_change(connection, change)
        raise KeyboardInterrupt

    write_change = schema.write_change
    with Profile(starter, "kim", create_if_missing=True) as profile:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(schema, "write_change", write_then_interrupt)
            profile.rate(ALIEN, 2)
        with simulate_full_disk(2), pytest.raises(StorageError, match="No space"):
            profile.rate(ALIEN, 2)
        assert registry.list_profile_names() == ["default"]
        profile.rate(FARGO, 4)
    assert registry.count_ratings("kim") == 1
