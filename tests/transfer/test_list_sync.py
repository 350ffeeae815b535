"""A named list follows its source, and loses a movie only if the source has dropped it."""

import shutil
import zlib
from dataclasses import replace
from functools import partial

import pytest

from seatmate.profiles import lists
from seatmate.profiles.schema import Change
from support.imports import import_path

YEARS = {"Heat": 1995, "Alien": 1979, "Fargo": 1996, "Jaws": 1975}


def create_videos(directory, *titles):
    directory.mkdir(parents=True, exist_ok=True)
    for title in titles:
        (directory / f"{title} ({YEARS[title]}).mkv").touch()
    return directory


def write_titles(path, *titles):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(f"{title} ({YEARS[title]})\n" for title in titles))
    return path


def get_titles(profile, list_key="owned"):
    return {
        entry.identity.title for entry in profile.entries.values() if entry.is_on_list(list_key)
    }


@pytest.fixture
def scan(profile):
    return partial(import_path, profile)


@pytest.mark.parametrize("titles", [["Jaws"], ["Heat", "Jaws"]])
def test_file_with_same_name_in_another_directory_is_another_source(
    profile, scan, tmp_path, titles
):
    scan(write_titles(tmp_path / "attic/films.txt", "Heat", "Alien"), as_list="owned")
    scan(write_titles(tmp_path / "cellar/films.txt", *titles), as_list="owned")
    assert get_titles(profile) == {"Heat", "Alien", "Jaws"}
    scan(write_titles(tmp_path / "attic/films.txt", "Heat"), as_list="owned")
    assert get_titles(profile) == {"Heat", "Jaws"}


def test_unrelated_file_at_same_path_drops_nothing_until_pruned(profile, scan, tmp_path):
    scan(write_titles(tmp_path / "films.txt", "Heat", "Alien"), as_list="owned")
    path = write_titles(tmp_path / "films.txt", "Jaws")
    assert scan(path, as_list="owned").applicable_options == ["prune"]
    assert get_titles(profile) == {"Heat", "Alien", "Jaws"}
    scan(path, as_list="owned", prune=True)
    assert get_titles(profile) == {"Jaws"}


def test_second_download_is_the_same_source(profile, scan, tmp_path):
    scan(write_titles(tmp_path / "films.txt", "Heat", "Alien"), as_list="owned")
    scan(write_titles(tmp_path / "films (1).txt", "Heat"), as_list="owned")
    assert get_titles(profile) == {"Heat"}


def test_letterboxd_lists_with_same_name_are_distinguished_by_url(profile, scan, tmp_path):
    for url, title in [("a", "Heat"), ("b", "Jaws"), ("a", "Alien")]:
        (path := tmp_path / "best.csv").write_text(
            f"Letterboxd list export v7\nName,URL\nBest,https://boxd.it/{url}\n\n"
            f"Position,Name,Year\n1,{title},{YEARS[title]}\n"
        )
        scan(path)
    assert get_titles(profile, "best") == {"Jaws", "Alien"}


@pytest.mark.parametrize("state", ["empty", "missing", "broken link"])
def test_unmounted_subdirectory_keeps_its_movies_until_pruned(profile, scan, tmp_path, state):
    root = create_videos(tmp_path / "Movies", "Heat", "Jaws")
    disk = create_videos(tmp_path / "disk" if state == "broken link" else root / "nas", "Alien")
    create_videos(disk / "Fargo (1996)", "Fargo")
    if state == "broken link":
        (root / "nas").symlink_to(disk)
    scan(root)
    shutil.rmtree(disk)
    if state == "empty":
        disk.mkdir()
    (root / "Jaws (1975).mkv").unlink()
    for _ in range(2):
        assert "Not found now, but kept on the list: 2 films from nas." in scan(root).notes
        assert get_titles(profile) == {"Heat", "Alien", "Fargo"}
    assert scan(root, prune=True).changed_count == 2
    assert get_titles(profile) == {"Heat"}


def test_deleted_movie_returns_with_its_file(profile, scan, tmp_path):
    scan(root := create_videos(tmp_path / "Movies", "Heat", "Alien"))
    (root / "Heat (1995).mkv").unlink()
    scan(root)
    assert get_titles(profile) == {"Alien"}
    scan(create_videos(root, "Heat"))
    assert get_titles(profile) == {"Heat", "Alien"}


@pytest.mark.parametrize("is_scanned_before_deletion", [True, False])
def test_renamed_directory_drops_deleted_movies(
    profile, scan, tmp_path, is_scanned_before_deletion
):
    scan(root := create_videos(tmp_path / "Movies", "Heat", "Alien"))
    root = root.rename(tmp_path / "Films")
    if is_scanned_before_deletion:
        assert scan(root).changed_count == 0
    (root / "Heat (1995).mkv").unlink()
    scan(root)
    assert get_titles(profile) == {"Alien"}


def test_directory_moved_to_another_disk_drops_later_deletions(profile, scan, tmp_path):
    scan(old := create_videos(tmp_path / "Movies", "Heat", "Alien", "Fargo"))
    new = create_videos(tmp_path / "Films", "Heat", "Alien")
    shutil.rmtree(old)
    assert scan(new).applicable_options == [
        "prune"
    ]  # the old directory may be on an unmounted disk
    (new / "Heat (1995).mkv").unlink()
    scan(new)
    assert get_titles(profile) == {"Alien", "Fargo"}
    scan(new, prune=True)
    assert get_titles(profile) == {"Alien"}


def test_copy_of_directory_is_another_source(profile, scan, tmp_path):
    scan(create_videos(tmp_path / "Movies", "Heat", "Alien"))
    scan(copy := create_videos(tmp_path / "Backup", "Heat", "Alien"))
    (copy / "Heat (1995).mkv").unlink()
    assert scan(copy, prune=True).changed_count == 0
    assert get_titles(profile) == {"Heat", "Alien"}


def test_symlinks_are_followed_once(profile, scan, tmp_path):
    root = create_videos(tmp_path / "Movies", "Heat")
    disk = create_videos(tmp_path / "disk", "Jaws")
    create_videos(tmp_path / "unrelated", "Alien")
    for link, target in [("More", disk), ("Again", disk), ("Up", tmp_path), ("Loop", "Loop")]:
        (root / link).symlink_to(target)
    (disk / "Back").symlink_to(root)
    pending = scan(root)
    assert get_titles(profile) == {"Heat", "Jaws"}
    assert "Left behind: Loop, a link to something that is missing." in pending.notes


def test_rescan_follows_rename_and_recreates_removed_list(profile, scan, tmp_path):
    scan(root := create_videos(tmp_path / "Movies", "Heat"))
    lists.rename(profile, "owned", "Discs")
    scan(create_videos(root, "Jaws"))
    assert (list(profile.get_list_names()), get_titles(profile, "discs")) == (
        ["discs"],
        {"Heat", "Jaws"},
    )
    lists.remove(profile, "Discs")
    scan(root)
    assert get_titles(profile) == {"Heat", "Jaws"}


def test_list_imported_before_baselines_still_follows_its_directory(profile, scan, tmp_path):
    root = create_videos(tmp_path / "Movies", "Heat", "Jaws")
    create_videos(root / "nas", "Alien")
    scan(root)
    membership = "owned", f"folder {zlib.crc32(bytes(root.resolve())):08x}"
    entries = {key: replace(entry, lists=(membership,)) for key, entry in profile.entries.items()}
    baselines = dict.fromkeys(name for name in profile.preferences if name.startswith("import:"))
    profile.commit("", lambda: Change(entries, baselines))
    (root / "nas/Alien (1979).mkv").unlink()
    assert scan(root).changed_count == 0
    create_videos(root / "nas", "Alien")
    (root / "Jaws (1975).mkv").unlink()
    scan(root)
    assert get_titles(profile) == {"Heat", "Alien"}
