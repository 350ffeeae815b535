"""Logging, editing and deleting viewings, and their effect on the rating."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from seatmate import InputError
from seatmate.profiles import diary
from seatmate.profiles.profile import Profile
from seatmate.search.identity import ORIGIN_MANUAL, MovieIdentity
from support.factories import ALIEN, FARGO

TODAY = date.today()
JANUARY, MARCH, MAY = (date(2024, month, 1) for month in (1, 3, 5))


def list_values(profile, movie=FARGO):
    return [viewing.values for viewing in diary.get_viewings(profile, movie)]


def test_log_is_one_step_that_rates_and_clears_watchlist(starter, profile):
    profile.mark(FARGO, "watchlist", True)
    diary.log_viewing(profile, FARGO, 4.5, note="Snow.\x1b[31m\n\nMore snow.")
    with Profile(starter) as reopened:
        assert list_values(reopened) == [(TODAY, 4.5, False, "Snow. [31m\n\nMore snow.")]
        assert reopened.recommender.ratings == {FARGO: 4.5}
        assert not reopened.get_entry(FARGO).watchlist
    profile.undo()
    assert (list_values(profile), profile.recommender.ratings) == ([], {})
    assert profile.get_entry(FARGO).watchlist


def test_unrated_viewing_removes_movie_from_suggestions_until_deleted(rated_profile):
    top = rated_profile.recommender.suggest(1)[0].movie_id
    diary.log_viewing(rated_profile, top)
    assert top not in [movie.movie_id for movie in rated_profile.recommender.suggest(50)]
    diary.delete_viewing(rated_profile, top, *diary.get_viewings(rated_profile, top))
    assert rated_profile.recommender.suggest(1)[0].movie_id == top


def test_latest_rated_viewing_sets_rating(profile):
    for day, stars in [(MARCH, 4), (JANUARY, 2), (MAY, None)]:
        diary.log_viewing(profile, FARGO, stars, day)
    assert profile.get_entry(FARGO).stars == 4
    assert [is_rewatch for _, _, is_rewatch, _ in list_values(profile)] == [False, False, True]


def test_later_rating_wins_over_viewing_but_not_on_same_day(profile):
    profile.rate(FARGO, 5)
    diary.log_viewing(profile, FARGO, 2, TODAY - timedelta(1))
    assert profile.get_entry(FARGO).stars == 5
    diary.log_viewing(profile, FARGO, 3)
    assert profile.get_entry(FARGO).stars == 3


def test_rating_follows_edits_and_deletions(profile):
    diary.log_viewing(profile, FARGO, 2, JANUARY)
    diary.log_viewing(profile, FARGO, 4, MARCH)
    first, _ = diary.get_viewings(profile, FARGO)
    diary.edit_viewing(profile, FARGO, first, replace(first, watched_date=MAY))
    assert profile.get_entry(FARGO).stars == 2
    diary.delete_viewing(profile, FARGO, diary.get_viewings(profile, FARGO)[-1])
    assert profile.get_entry(FARGO).stars == 4
    diary.delete_viewing(profile, FARGO, *diary.get_viewings(profile, FARGO))
    assert (list_values(profile), profile.get_entry(FARGO).stars) == ([], 4)


def test_second_log_on_one_day_updates_unless_allowed(profile):
    diary.log_viewing(profile, FARGO, None, MAY, "First")
    assert diary.log_viewing(profile, FARGO, 4, MAY, "Second").startswith("Updated")
    assert list_values(profile) == [(MAY, 4, False, "First\n\nSecond")]
    diary.log_viewing(profile, FARGO, 5, MAY, allow_same_day=True)
    assert list_values(profile)[1:] == [(MAY, 5, True, "")]


def test_unrate_keeps_viewings_of_unmatched_movie(profile):
    movie = MovieIdentity("Zzyzx Road Home", 2026, origin=ORIGIN_MANUAL)
    diary.log_viewing(profile, movie, 3, MAY)
    profile.rate(movie, None)
    assert list_values(profile, movie) == [(MAY, 3, False, "")]


def test_edit_of_concurrently_changed_viewing_is_rejected(starter, profile):
    diary.log_viewing(profile, ALIEN, 3, MAY)
    (stale,) = diary.get_viewings(profile, ALIEN)
    with Profile(starter) as other:
        diary.edit_viewing(other, ALIEN, stale, replace(stale, note="From the other process"))
    with pytest.raises(InputError, match="changed or deleted"):
        diary.edit_viewing(profile, ALIEN, stale, replace(stale, stars=1))


@pytest.mark.parametrize(
    ("stars", "day"), [(4.2, MAY), (0, MAY), (4, TODAY + timedelta(1)), (4, date(202, 1, 1))]
)
def test_invalid_viewing_is_rejected(profile, stars, day):
    with pytest.raises(InputError):
        diary.log_viewing(profile, FARGO, stars, day)
    assert not profile.entries
