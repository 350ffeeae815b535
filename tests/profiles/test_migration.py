"""The files in `tests/released`, each written by an earlier release, open without loss."""

import shutil
import sqlite3
import unicodedata
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

import seatmate
from seatmate import Settings
from seatmate.datasets.imdb import store
from seatmate.profiles import diary, lists
from seatmate.profiles.profile import Profile
from seatmate.search.filters import ImportedFacts
from seatmate.search.identity import ORIGIN_MANUAL, TITLE_TYPE_SHORT, MovieIdentity
from seatmate.transfer import review
from seatmate.transfer.importer import Import
from seatmate.transfer.letterboxd.remote_state import list_upload_rows
from support.factories import ALIEN, MATRIX

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"
MANUAL_MOVIE = MovieIdentity('Our Summer, "Uncut"', 2024, origin=ORIGIN_MANUAL)


@pytest.fixture(scope="module")
def dataset(linked_dataset):
    """The linked data set, under the name that the released profiles refer to."""
    return replace(linked_dataset, name="linked0")


@pytest.fixture
def open_released_profile(home):
    """A function that loads a released SQL dump and opens it on a data set."""

    def open_profile(dataset, name):
        (home / "profiles").mkdir()
        with closing(sqlite3.connect(home / "profiles" / "old.sqlite3")) as connection:
            connection.executescript((RELEASED_DIRECTORY / name).read_text(encoding="utf-8"))
        return Profile(dataset, "old")

    return open_profile


def list_unmatched_ratings(profile):
    return sorted(
        (str(entry.identity), entry.stars) for entry in profile.get_unmatched_entries().values()
    )


def get_list_titles(profile, name):
    is_member = lists.build_membership_predicate(profile, name)
    return {entry.identity.title for _, entry in profile.list_merged_entries() if is_member(entry)}


def check_common_contents(profile):
    assert profile.recommender.ratings == {1: 4.5, 6: 3, 11: 0.5}
    assert profile.get_entry(1).rated_at == 1704153600
    assert profile.get_entry(10).seen and profile.get_entry(9).hidden
    assert profile.recommender.attributes() == (1, 2, 3, 4, -5)


def check_format_1(profile):
    check_common_contents(profile)
    assert profile.get_entry(7).watchlist
    assert profile.get_entry(7).attributes == (0, 0, 0, 0, 1)
    assert list_unmatched_ratings(profile) == [("Heat", 2), ("Past Lives (2023)", 5)]
    assert profile.recommender.settings == Settings("pearson")


def check_format_2(profile):
    check_common_contents(profile)
    assert profile.get_entry(8).watchlist and profile.get_entry(4).liked
    assert profile.get_entry(8).attributes == (0, 0, 0, 0, 1)
    assert profile.get_entry(1).facts == ImportedFacts(("Ann Example", "Bo Sample"), 170)
    assert list_unmatched_ratings(profile) == [
        ("A Short Walk (2021)", 3),
        ("Heat", 2),
        (str(MANUAL_MOVIE), 4),
        ("Past Lives (2023)", 5),
        ("Roma (2015)", 1.5),
        ("Twins Apart (2020)", 2),
        ("Twins Apart (2020)", 4),
    ]
    assert profile.get_entry(MANUAL_MOVIE).stars == 4
    assert profile.get_entry(
        MovieIdentity("A Short Walk", 2021, 999, origin="IMDb", title_type=TITLE_TYPE_SHORT)
    ).facts
    assert {name: get_list_titles(profile, name) for name in profile.get_list_names().values()} == {
        "owned": {"Heat", MANUAL_MOVIE.title},
        "Rainy Días": {"The Lives of Others", "Past Lives", "Cléo from 5 to 7"},
        "Someday": set(),
    }
    assert profile.get_entry(3).lists == (("rainy-días", "Letterboxd rainy-días"),)
    # Crash and Roma have been reviewed.
    assert [str(match.entry.identity) for match in review.list_ambiguous_matches(profile)] == [
        "Heat"
    ]
    assert profile.recommender.settings == Settings("pearson", 3, 40, 2.5)


@pytest.mark.parametrize("file_format", ["csv", "json"])
@pytest.mark.parametrize(("version", "check"), [(1, check_format_1), (2, check_format_2)])
def test_released_export_imports_completely(dataset, file_format, version, check):
    with Profile(dataset) as profile:
        Import(profile, RELEASED_DIRECTORY / f"export_v{version}.{file_format}").commit()
        check(profile)


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_released_export_equals_its_profile(dataset, open_released_profile, file_format):
    with open_released_profile(dataset, "profile_v2.sql") as old, Profile(dataset) as new:
        Import(new, RELEASED_DIRECTORY / f"export_v2.{file_format}").commit()
        assert list(new.entries.values()) == list(old.entries.values())
        imported = {k: v for k, v in new.preferences.items() if k != "import:values:Seatmate"}
        assert imported == old.preferences


def test_released_list_export_imports(dataset):
    with Profile(dataset) as profile:
        Import(profile, RELEASED_DIRECTORY / "list_v2.json").commit()
        assert get_list_titles(profile, "owned") == {"Heat", MANUAL_MOVIE.title}
        assert (profile.get_entry(1).stars, profile.get_entry(MANUAL_MOVIE).stars) == (4.5, 4)


@pytest.mark.parametrize(
    ("name", "check"), [("reviewed_v1.sql", check_format_1), ("profile_v2.sql", check_format_2)]
)
def test_released_profile_opens_with_undo_history(dataset, open_released_profile, name, check):
    with open_released_profile(dataset, name) as profile:
        check(profile)
        assert [profile.redo(), profile.redo()] == [f"Rated Gladiator (2000) {n}" for n in (1, 2)]
        while profile.undo():
            pass
        assert profile.entries == {}


def test_format_1_manual_matches_apply(dataset, open_released_profile, tmp_path):
    with open_released_profile(dataset, "reviewed_v1.sql") as profile:
        assert review.list_ambiguous_matches(profile) == []
        (path := tmp_path / "again.csv").write_text("Title,Year,Rating\nCrash,2004,3/5\n")
        assert Import(profile, path).changed_count == 0


def test_format_1_opens_on_the_starter_data(starter, open_released_profile):
    with open_released_profile(starter, "profile_v1.sql") as profile:
        assert profile.recommender.ratings == {MATRIX: 4.5}
        assert profile.get_entry(ALIEN).watchlist
        assert list_unmatched_ratings(profile) == [("Past Lives (2023)", 4)]
        assert profile.recommender.attributes() == (1, 2, 3, 4, 5)
        assert profile.undo() == "Changed your traits"


def test_released_facts_open_completely(linked_dataset_directory, tmp_path):
    shutil.unpack_archive(RELEASED_DIRECTORY / "facts_v1.zip", store.get_facts_directory())
    dataset = seatmate.open_dataset(shutil.copytree(linked_dataset_directory, tmp_path / "films"))
    heat, new = dataset.movie(1), dataset.by_imdb(500)
    assert (heat.directors, heat.cast) == (("Ann Example",), ("Cy Invented", "Di Fictive"))
    assert (heat.runtime, heat.imdb_rating, heat.imdb_votes) == (170, 8.0, 9_000)
    assert (str(new), new.other_titles) == ("Far Shore (2024)", ("Rive lointaine",))
    assert store.load_facts()[1].export_date == date(2025, 1, 2)


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_export_tolerates_changed_case_and_unicode_form(dataset, tmp_path, file_format):
    text = (RELEASED_DIRECTORY / f"export_v2.{file_format}").read_text(encoding="utf-8")
    text = unicodedata.normalize("NFD", text).replace("Ocean's", "Ocean’s", 1)
    (path := tmp_path / f"edited.{file_format}").write_text(
        text.replace("Heat", "HEAT", 1), "utf-8"
    )
    with Profile(dataset) as profile:
        Import(profile, path).commit()
        assert profile.get_entry(1).identity == MovieIdentity("Heat", 1995, 101, origin="IMDb")
        assert (profile.get_entry(11).identity.imdb_id, profile.get_entry(4).identity.origin) == (
            111,
            "Letterboxd",
        )
        assert len(get_list_titles(profile, "Rainy Días")) == len(profile.get_list_names()) == 3


@pytest.mark.parametrize("name", ["reviewed_v1.sql", "profile_v2.sql"])
def test_migrated_profile_has_format_3_and_takes_viewings(
    dataset, open_released_profile, home, name
):
    with open_released_profile(dataset, name) as profile:
        diary.log_viewing(profile, 1, watched_date=date(2025, 1, 1))
    with Profile(dataset, "old") as profile:
        assert (len(profile.get_entry(1).viewings), profile.get_entry(1).stars) == (1, 4.5)
    with closing(sqlite3.connect(home / "profiles" / "old.sqlite3")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)


def test_format_2_ratings_from_letterboxd_are_not_sent_back(dataset, open_released_profile):
    with open_released_profile(dataset, "profile_v2.sql") as profile:
        rows = list_upload_rows(profile, profile.list_merged_entries(), is_incremental=True)
    titles = {row.entry.identity.title for row in rows}
    assert "Heat" in titles and titles.isdisjoint({"Crash", "Past Lives", "Ocean's Eleven"})
