"""Cache entries: invalidation, corruption, file descriptors and deletion of mapped files."""

import errno
import os
import subprocess
import sys
from dataclasses import make_dataclass
from pathlib import Path

import numpy as np
import pytest

from seatmate import StorageError, open_dataset
from seatmate.datasets import cache, prebuilt, registry, serialization
from seatmate.datasets.imdb import store
from seatmate.datasets.source import get_starter_source
from seatmate.util.arrays import ArrayRecord
from support.factories import generate_rating_matrix, write_rating_matrix
from support.imdb_files import ImdbTitle, write_imdb_files

ARRAYS = {
    "matrix": np.asfortranarray(np.arange(6.0).reshape(2, 3)),
    "nested.empty": np.zeros((0, 3), np.int32),
    "scalar": np.array(7),
    "text": np.array(["a", "bc"]),
}
DESCRIPTOR_COUNT_SCRIPT = """
import os, seatmate
def open_and_use():
    dataset = seatmate.open_dataset("set")
    seatmate.Recommender(dataset).similar_movies(1, 5, "item-cf")
    return dataset
datasets = [open_and_use(), open_and_use()]
assert all(dataset.base_dataset for dataset in datasets)
print(len(os.listdir("/dev/fd")))
"""


@pytest.fixture
def source_directory(tmp_path, home):
    """A small data set. The test gets a private cache."""
    (home / "cache").unlink()
    return write_rating_matrix(tmp_path / "set", generate_rating_matrix(30, 12, 0.6, seed=1))


@pytest.fixture
def entry_directory(tmp_path):
    (tmp_path / "entries").mkdir()
    cache.save_entry(directory := tmp_path / "entries" / "old", "1", ARRAYS, ["note"])
    return directory


def test_entry_round_trips(entry_directory):
    arrays, metadata = cache.load_entry(entry_directory, "1", list[str])
    np.testing.assert_equal(arrays, ARRAYS)
    assert metadata == ["note"]
    assert cache.load_entry(entry_directory, "2", list[str]) is None


def test_nested_field_rename_invalidates_prebuilt_starter(monkeypatch):
    versions = set()
    for field_name in ("counts", "rating_counts"):
        inner_type = make_dataclass("Inner", [(field_name, np.ndarray)], bases=(ArrayRecord,))
        outer_type = make_dataclass("Outer", [("inner", inner_type)], bases=(ArrayRecord,))
        monkeypatch.setattr(serialization, "_DatasetArrays", outer_type)
        versions.add(serialization.compute_format_version())
        assert prebuilt.load_starter(get_starter_source()) is None
    assert len(versions) == 2


@pytest.mark.filterwarnings("ignore:.*(escape sequence|Python 2|alias)")
@pytest.mark.parametrize("file_name", ["matrix.npy", "manifest.json"])
def test_corrupt_file_is_cache_miss_or_yields_original_values(entry_directory, file_name):
    path = entry_directory / file_name
    content = path.read_bytes()
    for index in range(len(content)):
        variants = [content[:index] + bytes([b]) + content[index + 1 :] for b in b"\0\xff('-,b"]
        for variant in [content[:index], *variants]:
            path.write_bytes(variant)
            if entry := cache.load_entry(entry_directory, "1", list[str]):
                np.testing.assert_equal(entry[0], ARRAYS)


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [(AttributeError(), AttributeError), (OSError(errno.EMFILE, "Too many"), StorageError)],
)
def test_other_errors_are_not_cache_misses(entry_directory, monkeypatch, error, expected_type):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(cache.mmap, "mmap", raise_error)
    with pytest.raises(expected_type):
        cache.load_entry(entry_directory, "1", list[str])


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd")
def test_open_datasets_stay_within_20_file_descriptors(source_directory, tmp_path):
    store.install_facts(
        write_imdb_files(tmp_path / "imdb", [ImdbTitle(1, "New", 2020, directors=("Ana",))])
    )
    registry.register_dataset(source_directory)
    output = subprocess.check_output([sys.executable, "-c", DESCRIPTOR_COUNT_SCRIPT], text=True)
    assert int(output) <= 20


def simulate_mapped_files(patch, deny_rename=False):
    """Simulate Windows, which cannot delete a mapped file and may not rename its directory."""
    unlink = os.unlink

    def unlink_unless_mapped(path, **options):
        if str(path).endswith(".npy"):
            raise PermissionError(errno.EACCES, "Access is denied")
        unlink(path, **options)

    def raise_permission_error(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    patch.setattr(os, "unlink", unlink_unless_mapped)
    if deny_rename:
        patch.setattr(Path, "rename", raise_permission_error)


@pytest.mark.parametrize("deny_rename", [False, True])
def test_mapped_entry_is_deleted_by_later_prune(entry_directory, monkeypatch, deny_rename):
    parent = entry_directory.parent
    with monkeypatch.context() as patch:
        simulate_mapped_files(patch, deny_rename)
        cache.prune_entries(parent, keep_count=0)
    assert bool(cache.load_entry(entry_directory, "1", list[str])) == deny_rename
    cache.prune_entries(parent, keep_count=0)
    assert list(parent.iterdir()) == []


def test_prune_deletes_entry_without_manifest(entry_directory):
    (entry_directory / cache.MANIFEST_NAME).unlink()
    cache.prune_entries(entry_directory.parent, keep_count=1)
    assert not entry_directory.exists()


def test_removing_mapped_dataset_leaks_no_files(source_directory, home, monkeypatch):
    registry.register_dataset(source_directory)
    array_count = len(list(home.rglob("*.npy")))
    with monkeypatch.context() as patch:
        simulate_mapped_files(patch, deny_rename=True)
        with pytest.raises(StorageError, match="Could not remove set"):
            registry.remove_dataset("set")
    assert not open_dataset("set").is_newly_built
    with monkeypatch.context() as patch:
        simulate_mapped_files(patch)
        registry.remove_dataset("set")
    assert registry.register_dataset(source_directory).is_newly_built
    assert len(list(home.rglob("*.npy"))) == array_count


def test_build_deletes_only_legacy_caches(source_directory, home):
    for name, manifest in {"legacy": '{"format": 10}', "current": '{"format":"10"}'}.items():
        (entry_directory := home / "cache" / name / "entry").mkdir(parents=True)
        (entry_directory / cache.MANIFEST_NAME).write_text(manifest)
    open_dataset(source_directory)
    assert not (home / "cache" / "legacy").exists()
    assert (home / "cache" / "current").exists()
