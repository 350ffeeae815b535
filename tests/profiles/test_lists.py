"""Creating, renaming and removing named lists."""

from pathlib import Path

import pytest

from seatmate import InputError
from seatmate.profiles import lists
from seatmate.session.browse import count_list_movies, get_list_movies
from seatmate.session.lookup import find_or_create_movie
from seatmate.session.session import Session
from seatmate.transfer.importer import Import
from support.factories import ALIEN, FARGO
from support.imports import get_members


def test_list_is_created_renamed_removed_and_restored(session, starter):
    session.profile.rate(ALIEN, 5)
    for movie in (ALIEN, FARGO, find_or_create_movie(session.profile, "Not Out Yet (2030)")):
        lists.put(session.profile, movie, "Rainy Days")
    lists.put(session.profile, FARGO, "rainy-days", False)
    lists.rename(session.profile, "rainy days", "Cosy")
    movies = {ALIEN, "Not Out Yet (2030)"}
    with Session(starter) as reopened:
        assert (reopened.get_list_names(), get_members(reopened, "cosy")) == (["Cosy"], movies)
    lists.remove(session.profile, "COSY")
    assert (
        session.get_list_names(),
        get_members(session, "all"),
        session.summarize_movie(ALIEN).stars,
    ) == ([], {ALIEN}, 5)
    session.profile.undo()
    assert get_members(session, "cosy") == movies


@pytest.mark.parametrize("name", ["", " - ", "Ratings", "everyone", "x" * 101, "OWNED"])
def test_invalid_or_duplicate_name_is_rejected(session, name):
    lists.make(session.profile, "owned")
    lists.make(session.profile, "other")
    with pytest.raises(InputError):
        lists.rename(session.profile, "other", name)
    assert session.get_list_names() == ["other", "owned"]


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_entry_from_format_1_export_can_join_list(session, output_format):
    Import(
        session.profile, Path(__file__).parents[1] / "released" / f"export_v1.{output_format}"
    ).commit()
    before = get_list_movies(session, "ratings")
    lists.put(session.profile, before[0].reference, "owned")
    assert (get_list_movies(session, "ratings"), count_list_movies(session)["owned"]) == (before, 1)
