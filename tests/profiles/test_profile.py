"""Durability, undo and concurrent use of a profile."""

import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from seatmate import InputError, Settings, StorageError
from seatmate.profiles import lists, registry
from seatmate.profiles.profile import Profile
from seatmate.profiles.schema import Change
from seatmate.search.identity import ORIGIN_MANUAL, MovieIdentity
from support.factories import ALIEN, FARGO, MATRIX, write_dataset

WRITER_SCRIPT = """
import sys, seatmate
from seatmate.profiles.profile import Profile
profile = Profile(seatmate.open_dataset())
for movie_id in profile.dataset.catalog.ids[int(sys.argv[1]) :: 4].tolist():
    profile.rate(movie_id, 4)
    print(movie_id, flush=True)
"""


def read_saved_ratings(dataset, name=None):
    with Profile(dataset, name) as profile:
        return profile.recommender.ratings


def test_entries_and_preferences_persist(starter, profile):
    profile.rate(MATRIX, 4.5)
    profile.mark(ALIEN, "watchlist", True)
    profile.mark(FARGO, "hidden", True)
    profile.set_attributes((1, 2, 3, 4, 5))
    profile.set_settings(Settings("pearson"))
    with Profile(starter) as reopened:
        assert reopened.entries == profile.entries
        assert reopened.recommender.suggest(10) == profile.recommender.suggest(10)
        assert reopened.recommender.settings.is_pearson


def test_undo_and_redo(profile):
    before = profile.recommender.suggest(10, "item-cf")
    for stars in (4, 2, None):
        profile.rate(MATRIX, stars)
    states = []
    for step in (profile.undo, profile.undo, profile.redo, profile.undo, profile.undo):
        step()
        states.append(profile.get_entry(MATRIX).stars)
    assert states == [2, 4, 2, 4, None]
    assert profile.undo() is None
    assert profile.recommender.suggest(10, "item-cf") == before


def test_concurrent_writes_are_all_saved(starter, profile):
    with Profile(starter) as other:
        profile.rate(MATRIX, 5)
        other.mark(MATRIX, "watchlist", True)
        profile.rate(ALIEN, 3)
        other.rate(FARGO, 4)
        assert profile.undo() == "Rated Alien (1979) 3"
        assert other.refresh()
        assert other.recommender.ratings == profile.recommender.ratings == {MATRIX: 5, FARGO: 4}
        assert profile.get_entry(MATRIX).watchlist


def test_committed_ratings_survive_sigkill(starter):
    confirmed, rng = set(), random.Random(0)
    for offset in (0, 2):
        writers = [
            subprocess.Popen(
                [sys.executable, "-c", WRITER_SCRIPT, str(offset + n)], stdout=subprocess.PIPE
            )
            for n in range(2)
        ]
        for writer in writers:
            confirmed.add(int(writer.stdout.readline()))
            time.sleep(rng.random() / 20)
            writer.kill()
            confirmed.update(map(int, writer.communicate()[0].split()))
    assert confirmed <= set(read_saved_ratings(starter))


def test_full_disk_rolls_back_only_failed_write(starter, profile):
    profile.rate(MATRIX, 5)
    profile.refresh()
    profile._store._connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="full"):
        for movie_id in starter.catalog.ids[20:200].tolist():
            profile.rate(movie_id, 3)
    assert movie_id not in profile.recommender.ratings
    assert read_saved_ratings(starter) == profile.recommender.ratings


def test_ratings_survive_another_data_set(starter, open_cached_dataset, profile, tmp_path):
    movies = {1: "Heat (1995)", 7: "Roma (2018)", MATRIX: "Gladiator (2000)"}
    rows = [(user, movie, 1 + user * movie % 5) for user in range(1, 7) for movie in movies]
    other_dataset = open_cached_dataset(write_dataset(tmp_path / "other", movies, rows))
    heat = starter.search("heat 1995")[0].movie_id
    profile.rate(MATRIX, 5)
    profile.rate(heat, 4)
    with Profile(other_dataset) as other:
        # In this data set, the id of The Matrix belongs to another movie.
        assert other.recommender.ratings == {1: 4}
        other.rate(1, 2)
        other.rate(7, 3)
    assert read_saved_ratings(starter) == {MATRIX: 5, heat: 2}
    assert read_saved_ratings(other_dataset) == {1: 2, 7: 3}


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: b"junk" * 999,
    ],
)
def test_corrupt_profile_is_archived_on_restore(starter, home, damage):
    with Profile(starter) as profile:
        profile.rate(MATRIX, 5)
    path = home / "profiles" / "default.sqlite3"
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(StorageError, match="profile restore default"):
        Profile(starter)
    assert path.read_bytes() == damaged
    _, archive_path = registry.restore_profile("default")
    assert archive_path.read_bytes() == damaged
    assert read_saved_ratings(starter) == {MATRIX: 5}


def test_newer_format_is_rejected_and_unchanged(starter, home):
    registry.create_profile("later")
    with closing(sqlite3.connect(path := home / "profiles" / "later.sqlite3")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(StorageError, match="newer Seatmate"):
        Profile(starter, "later")
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["../escape", "", "a/b", "DEFAULT", "x" * 99, "con", "NUL.txt"])
def test_invalid_profile_name_is_rejected(name):
    with pytest.raises(InputError):
        registry.create_profile(name)


def test_unrate_keeps_lists_and_marks_of_unmatched_movie(profile):
    movie = MovieIdentity("Zzyzx Road Home", 2026, origin=ORIGIN_MANUAL)
    profile.rate(movie, 4)
    lists.put(profile, movie, "owned")
    profile.mark(movie, "watchlist", True)
    profile.rate(movie, None)
    entry = profile.get_entry(movie)
    assert (entry.stars, entry.watchlist, entry.is_on_list("owned")) == (None, True, True)


def test_undo_keeps_list_that_another_process_filled(starter, profile):
    lists.make(profile, "Owned")
    with Profile(starter) as other:
        lists.put(other, FARGO, "owned")
    assert "changed since" in profile.undo()
    assert profile.get_list_names() == {"owned": "Owned"}


def test_list_whose_name_was_deleted_reappears(starter, profile):
    lists.put(profile, FARGO, "owned")
    profile.commit("", lambda: Change({}, {"list:owned": None}))
    with Profile(starter) as reopened:
        assert reopened.get_list_names() == {"owned": "owned"}


def test_redo_reverses_undo_across_restart(starter):
    with Profile(starter) as profile:
        profile.rate(FARGO, 3)
    with Profile(starter) as profile:
        profile.rate(FARGO, 5)
        rated_stars = [
            step()[-1] for step in (profile.undo, profile.undo, profile.redo, profile.redo)
        ]
        assert (rated_stars, profile.get_entry(FARGO).stars) == (["5", "3", "3", "5"], 5)


def test_undo_keeps_and_reports_concurrent_change(starter, profile):
    profile.rate(FARGO, 3)
    with Profile(starter) as other:
        other.rate(FARGO, 5)
    assert "changed since" in profile.undo()
    assert profile.get_entry(FARGO).stars == 5


def test_like_implies_seen_only_without_rating(profile):
    profile.rate(ALIEN, 4)
    for movie_id, mark in [(FARGO, "hidden"), (ALIEN, "watchlist")]:
        profile.mark(movie_id, mark, True)
        profile.toggle_mark(movie_id, "liked")
    entries = map(profile.get_entry, (FARGO, ALIEN))
    assert [(e.liked, e.seen, e.hidden, e.watchlist) for e in entries] == [
        (True, True, False, False),
        (True, False, False, False),
    ]
