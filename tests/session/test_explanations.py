"""Summaries of score breakdowns, and simulated rating changes."""

import numpy as np
import pytest

import seatmate
from seatmate import Part, Recommender
from seatmate.session.explanations import (
    collapse_small_parts,
    group_parts,
    list_rating_contributions,
    simulate_ratings,
)
from seatmate.session.session import Session
from seatmate.session.views import ViewOptions
from support.factories import ALIEN


def test_grouping_and_collapsing_preserve_the_sum():
    parts = [
        Part(str(index), (-1) ** index / index, movie_id=index if index % 3 else None)
        for index in range(1, 30)
    ]
    total = pytest.approx(sum(part.amount for part in parts))
    assert [part.label for part in collapse_small_parts(parts)] == [*"123456", "23 smaller terms"]
    assert sum(part.amount for part in collapse_small_parts(parts)) == total
    assert sum(part.amount for part in group_parts(parts)) == total
    assert len(group_parts(parts)) == 10


@pytest.mark.parametrize("method", seatmate.METHODS)
def test_simulated_ratings_match_real_ratings_and_are_not_saved(starter, rated_profile, method):
    view, ratings = ViewOptions(method), rated_profile.recommender.ratings
    with Session(starter) as session:
        initial_suggestions = session.suggest(30, view).suggestions
        movie_id = initial_suggestions[3].movie_id
        results = simulate_ratings(session, movie_id, ALIEN, view, [None, 1])
        assert [(each.rating, each.is_actual) for each in results] == [
            (None, False),
            (1, False),
            (4.5, True),
        ]
        for result in results:
            reference = Recommender(starter)
            reference.rate_many(
                {key: stars for key, stars in (ratings | {ALIEN: result.rating}).items() if stars}
            )
            reference.ranker.user.timestamps[:] = rated_profile.recommender.ranker.user.timestamps
            ranked_ids = [each.movie_id for each in reference.suggest(500, method, exclude=[ALIEN])]
            assert result.rank == (
                ranked_ids.index(movie_id) + 1 if movie_id in ranked_ids else None
            )
            assert result.predicted_rating == pytest.approx(
                reference.predict([movie_id], method)[0], 1e-4
            )
        final_suggestions = session.suggest(30, view).suggestions
        assert [each.movie_id for each in final_suggestions] == [
            each.movie_id for each in initial_suggestions
        ]
        assert np.allclose(
            [each.score for each in final_suggestions],
            [each.score for each in initial_suggestions],
            atol=1e-5,
        )
        assert len(list_rating_contributions(session, movie_id, view)) == 3
    assert not rated_profile.refresh()


def test_grouping_includes_the_remainder_of_a_long_history(starter):
    recommender = Recommender(starter)
    recommender.rate_many(dict.fromkeys(starter.movie_ids[1:251].tolist(), 4))
    parts = recommender.explain(starter.movie_ids[0].item()).parts
    assert [part.movie_count for part in parts if part.movie_count] == [150]
    movie_total = sum(part.amount for part in parts if part.movie_id or part.movie_count)
    amounts = {part.label: part.amount for part in group_parts(parts)}
    assert amounts["Fans of your films"] == pytest.approx(movie_total)
