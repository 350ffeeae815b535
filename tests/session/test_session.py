"""The session behavior that the app and the command line share."""

from contextlib import closing

import pytest

from seatmate import Settings
from seatmate.group import Group
from seatmate.search.identity import MovieIdentity
from seatmate.session.browse import count_list_movies, get_list_movies, search_catalog
from seatmate.session.group import GroupSession
from seatmate.session.lookup import find_movie
from seatmate.session.readiness import NotReadyError
from seatmate.session.session import Session
from seatmate.session.views import ViewOptions
from support.factories import ALIEN, FARGO, MATRIX, SEVEN, TOY_STORY


@pytest.fixture
def session(starter):
    with Session(starter) as session:
        for movie_id, stars in {MATRIX: 5, SEVEN: 2, ALIEN: 4}.items():
            session.profile.rate(movie_id, stars)
        yield session


def test_group_members_use_their_own_settings(starter, session, cli):
    with (
        Session(starter, "kim", create_if_missing=True) as kim,
        closing(GroupSession()) as group_session,
    ):
        kim.profile.set_settings(Settings(neighbors=5))
        kim.profile.rate(FARGO, 5)
        kim.profile.rate(TOY_STORY, 4)
        group_suggestions = Group(
            {member.name: member.profile.recommender for member in (session, kim)}
        ).suggest(10)
        picks = group_session.suggest(session, ["default", "kim"], 10, ViewOptions(), rewatch=False)
    expected = [pick.film.movie_id for pick in group_suggestions]
    assert [pick.suggestion.movie_id for pick in picks] == expected
    assert [movie["movie_id"] for movie in cli.json("suggest", "--with", "kim")] == expected


def test_missing_neighbor_lists_raise_not_ready(linked_dataset):
    with Session(linked_dataset, overrides={"min_shared": 3}) as session:
        assert session.suggest(3, ViewOptions("user-cf")).suggestions
        with pytest.raises(NotReadyError) as raised:
            session.suggest(3, ViewOptions("item-cf"))
        raised.value.prepare(lambda *_: None)
        assert session.suggest(3, ViewOptions("item-cf")).suggestions
    with Session(linked_dataset) as session:
        assert session.settings == Settings()


def test_lists_are_sorted_and_filtered(session):
    def list_ids(summaries):
        return [summary.movie_id for summary in summaries]

    assert list_ids(get_list_movies(session)) == [ALIEN, SEVEN, MATRIX]
    assert list_ids(get_list_movies(session, sort="stars")) == [MATRIX, ALIEN, SEVEN]
    assert list_ids(get_list_movies(session, sort="title")) == [ALIEN, MATRIX, SEVEN]
    assert list_ids(search_catalog(session, "", ViewOptions(rating_status="rated"), "oldest")) == [
        ALIEN,
        SEVEN,
        MATRIX,
    ]
    assert MATRIX not in list_ids(
        search_catalog(session, "matrix", ViewOptions(rating_status="unrated"))
    )


def test_unmatched_movie_accepts_half_stars_and_marks(session):
    movie = MovieIdentity("Past Lives", 2023)
    session.profile.toggle_mark(movie, "watchlist")
    assert [summary.title for summary in get_list_movies(session, "watchlist")] == ["Past Lives"]
    session.profile.rate(find_movie(session.profile, "past lives"), 4)
    session.profile.toggle_half_star(movie)
    assert (session.summarize_movie(movie).stars, count_list_movies(session)["watchlist"]) == (
        4.5,
        0,
    )
