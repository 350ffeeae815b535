"""Loading of zips and single files."""

import json

import pytest

from seatmate import InputError
from seatmate.transfer import documents
from seatmate.transfer.importer import Import
from support.factories import ALIEN, FARGO, MATRIX
from support.imports import LETTERBOXD_HEADER, write_zip


def test_mixed_scripts_are_decoded_as_utf_8(linked_profile, import_text):
    titles = ["Cléo", "圭狗蜂蔡" * 3, "WALL·E", "Léon"]
    pending = import_text(
        linked_profile, "Title,Rating\n" + "".join(f"{title},8\n" for title in titles)
    )
    assert [result.record.identity.title for result in pending.row_results] == titles


def test_letterboxd_zip_reads_only_current_members(linked_profile, tmp_path):
    members = {
        "ratings.csv": f"{LETTERBOXD_HEADER},Rating\n2020-01-01,Heat,1995,u,4\n",
        "diary.csv": f"{LETTERBOXD_HEADER},Rating,Watched Date\n"
        "2024-01-01,Heat,1995,u,1,2024-01-01\n",
        "watched.csv": f"{LETTERBOXD_HEADER}\n2020-01-01,Heat,1995,u\n2020-01-01,Roma,2018,u\n",
        "watchlist.csv": f"{LETTERBOXD_HEADER}\n2020-01-01,Gladiator,2000,u\n",
        "deleted/diary.csv": f"{LETTERBOXD_HEADER},Rating\n2020-01-01,Heat,1972,u,1\n",
        "profile.csv": "\0 would fail if it were read",
    }
    pending = Import(linked_profile, write_zip(tmp_path / "export.zip", members))
    assert linked_profile.entries == {}
    pending.commit()
    assert linked_profile.recommender.ratings == {1: 4}
    assert linked_profile.get_entry(7).seen
    assert linked_profile.get_entry(2571).watchlist
    assert 7 not in [movie.movie_id for movie in linked_profile.recommender.suggest(20)]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no header"),
        ('[{"rating": 1', "not valid JSON"),
        (f"{LETTERBOXD_HEADER}\n,Heat,1995,u\n", "--as-list"),
        ('Title,Rating\n"Heat,9\nRoma,8\nGladiator,7\n', "never closed"),
        ("Title,Rating\n" + "a,1\n" * 101, "limit"),
    ],
)
def test_error_for_invalid_file_names_cause(
    linked_profile, import_text, monkeypatch, text, expected_message
):
    monkeypatch.setattr(documents, "MAX_ROW_COUNT", 100)
    with pytest.raises(InputError, match=expected_message):
        import_text(linked_profile, text)


def test_trakt_zip_with_subdirectories_is_read(profile, tmp_path):
    def serialize_item(title, year, **fields):
        return json.dumps([{"movie": {"title": title, "year": year, "ids": {}}, **fields}])

    members = {
        "sam/ratings/ratings-movies.json": serialize_item("Fargo", 1996, rating=8),
        "sam/watched/watched-movies.json": serialize_item("Alien", 1979, plays=1),
        "sam/lists/watchlist.json": serialize_item("The Matrix", 1999),
        "sam/collection/collection-movies.json": serialize_item("Heat", 1995),
    }
    (pending := Import(profile, write_zip(tmp_path / "trakt.zip", members))).commit()
    assert profile.recommender.ratings == {FARGO: 4}
    assert (profile.get_entry(ALIEN).seen, profile.get_entry(MATRIX).watchlist) == (True, True)
    assert pending.notes[1] == "Left behind: the collection."


def test_letterboxd_profile_is_recognized_by_header_and_not_by_name(profile, import_text):
    with pytest.raises(InputError, match="personal details"):
        import_text(profile, "Date Joined,Username,Given Name\n2020-01-01,al,Al\n", "profile.csv")
    assert import_text(profile, "Title,Rating\nFargo,4/5\n", "profile.csv").changed_count == 1
