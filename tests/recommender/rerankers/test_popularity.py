import numpy as np
import pytest

from seatmate import Recommender
from seatmate.recommender.rerankers.popularity import STEP_COUNT
from seatmate.session.views import POPULARITY_STEP
from support.recommenders import create_recommender


def test_tail_boost_follows_like_count_at_equal_popularity(starter):
    ranker, ratings = Recommender(starter).ranker, starter.rating_matrix
    boosts = ranker.compute_scores("blend", -1) - ranker.compute_scores("blend")
    mask = ratings.item_rating_counts == 10
    assert np.corrcoef(boosts[mask], ratings.like_counts[mask])[0, 1] > 0.9


def test_step_size_matches_front_end():
    assert STEP_COUNT * POPULARITY_STEP == 1


@pytest.mark.parametrize("method", ["blend", "user-cf", "item-cf"])
def test_list_popularity_increases_with_each_step(starter, method):
    rng, differences = np.random.default_rng(1), []
    for user in rng.choice(len(starter.rating_matrix.user_ids), 25):
        rows, half_stars = starter.rating_matrix.get_user_ratings(user)
        indices = rng.permutation(len(rows))[:20]
        movie_ids = starter.catalog.ids[rows[indices]].tolist()
        ratings = dict(zip(movie_ids, half_stars[indices] / 2, strict=True))
        recommender = create_recommender(starter, ratings)
        total_counts = [
            sum(each.ratings for each in recommender.suggest(10, method, popularity=weight))
            for weight in np.arange(-1, 1.1, POPULARITY_STEP)
        ]
        differences += np.diff(total_counts).tolist()
    assert min(differences) >= 0
    # A list that already has the most popular movies cannot change.
    assert np.mean(np.array(differences) > 0) >= (0.98 if method == "blend" else 0.85)


@pytest.mark.parametrize("method", ["blend", "user-cf", "item-cf"])
def test_half_weight_selects_one_band_of_popularity(starter, method):
    for user in range(0, 100, 10):
        rows, half_stars = starter.rating_matrix.get_user_ratings(user)
        ratings = dict(zip(starter.movie_ids[rows].tolist(), half_stars / 2, strict=True))
        suggestions = create_recommender(starter, ratings).suggest(10, method, popularity=-0.5)
        counts = [each.ratings for each in suggestions]
        assert max(counts) < 8 * min(counts)
