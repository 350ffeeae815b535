"""Filters and random picks on the lists of a session."""

import pytest

from seatmate import Filters, Recommender
from seatmate.group import Group
from seatmate.search.identity import MovieIdentity
from seatmate.session.browse import build_entry_filter, get_list_movies, search_catalog
from seatmate.session.random_pick import pick_random_movie
from seatmate.session.session import Session
from seatmate.session.views import ViewOptions
from support.factories import ALIEN, FARGO, SEVEN
from support.owned_list import ALIENS, DUEL, JAWS, OWNED_IDS, add_owned_list


@pytest.fixture
def session(starter, rated_profile):
    with Session(starter) as session:
        add_owned_list(session.profile)
        yield session


@pytest.mark.parametrize(
    ("filters", "expected_ids"),
    [
        (Filters(first_year=1970, last_year=1979, from_lists="owned", unseen=True), {JAWS, DUEL}),
        (Filters(("Horror",), from_lists="OWNED", not_from="ratings"), {JAWS, ALIENS}),
        (Filters(from_lists=("owned", "watchlist")), {DUEL}),
        (Filters(search="alien", from_lists="owned", unseen=True), {ALIENS}),
    ],
)
def test_all_lists_apply_filters_equally(session, starter, filters, expected_ids):
    view = ViewOptions(filters=filters)
    group = Group({"friend": Recommender(starter), "host": session.profile.recommender})
    similar_movies = session.find_similar_movies(SEVEN, 50, "alike", False, filters)
    results = [
        session.suggest(50, view).summaries,
        search_catalog(session, "", view),
        get_list_movies(session, "all", None, filters),
        [summary for summary, _ in similar_movies.neighbors],
        [result.film for result in group.suggest(50, filters=filters)],
    ]
    assert [{movie.movie_id for movie in movies} for movies in results] == [expected_ids] * 5


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(first_year=2020, search="past", from_lists="everyone", unseen=True), True),
        (Filters(without="Drama", not_from="owned"), True),
        (Filters(genres="Drama"), False),
        (Filters(last_year=2020), False),
        (Filters(search="future"), False),
        (Filters(not_from="watchlist"), False),
    ],
    ids=str,
)
def test_filters_apply_to_unmatched_entry(session, filters, expected):
    profile, identity = session.profile, MovieIdentity("Past Lives", 2023)
    profile.mark(identity, "watchlist", True)
    assert build_entry_filter(profile, filters)(None, profile.get_entry(identity)) is expected


def test_everyone_list_is_intersection_of_watchlists(session, starter):
    session.profile.mark(FARGO, "watchlist", True)
    friend = Recommender(starter)
    friend.set_list("watchlist", [FARGO, JAWS])
    group = Group({"host": session.profile.recommender, "friend": friend})

    def suggest_ids(list_name):
        results = group.suggest(filters=Filters(from_lists=list_name))
        return {result.film.movie_id for result in results}

    assert suggest_ids("everyone") == {FARGO}
    assert suggest_ids("watchlist") == {FARGO, JAWS, DUEL}


def test_random_pick_is_unseen_top_ranked_and_never_repeated(session):
    movies, picked_ids = get_list_movies(session, "owned"), []
    while movie := pick_random_movie(movies, picked_ids):
        picked_ids.append(movie.reference)
    assert sorted(picked_ids) == sorted(set(OWNED_IDS) - {ALIEN})
    suggestions = session.suggest(60, ViewOptions()).summaries
    assert {pick_random_movie(suggestions) for _ in range(50)} <= set(suggestions[:10])
