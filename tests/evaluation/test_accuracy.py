"""Accuracy on held-out users of the starter data, for every method and history size.

accuracy.json has the expected values. After a change that is intended to affect them, run
`python tests/evaluation/test_accuracy.py` to record them again, and review the diff.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from seatmate import METHODS, Dataset, Recommender, open_dataset
from seatmate.training.baseline import build_rating_matrix, sort_by_popularity
from seatmate.training.pipeline import train_models
from seatmate.util.progress import discard_progress

EXPECTED_PATH = Path(__file__).with_name("accuracy.json")
BUILT_IN_METHODS = [
    name for name, method in METHODS.items() if method.__module__.startswith("seatmate.")
]
SEED, HISTORY_SIZES = 1, {"5": 5, "20": 20, "all": None}
# Rounding on another CPU may swap items with nearly equal scores. One swap at the top of one of
# the 134 lists changes NDCG by less than 0.003.
TOLERANCES = {"ndcg": 0.004, "rmse": 0.001, "coverage": 0.004}


def split_users(source):
    """Return a dataset trained without 20% of the users, and their (history, test ratings)."""
    rng, ratings = np.random.default_rng(SEED), source.rating_matrix.to_columns()
    user_ids = np.unique(ratings.user_ids)
    test_user_ids = rng.choice(user_ids, len(user_ids) // 5, replace=False)
    training_ratings = ratings.select(~np.isin(ratings.user_ids, test_user_ids))
    catalog, ratings_by_user = sort_by_popularity(source.catalog, training_ratings)
    rating_matrix = build_rating_matrix(catalog, ratings_by_user)
    models = train_models(catalog, rating_matrix, discard_progress)
    test_users = []
    for user_id in test_user_ids:
        indices = rng.permutation(np.flatnonzero(ratings.user_ids == user_id))
        movie_ids, stars = (
            source.catalog.ids[ratings.rows[indices]],
            ratings.half_stars[indices] / 2,
        )
        pairs = list(zip(movie_ids.tolist(), stars.tolist(), strict=True))
        test_users.append((pairs[len(pairs) // 5 :], dict(pairs[: len(pairs) // 5])))
    return Dataset("holdout", catalog, rating_matrix, models), test_users


def compute_ndcg(suggestions, test_ratings):
    """Return NDCG@10 by scikit-learn. Liked movies that were not suggested rank after the list."""
    relevance = [test_ratings.get(suggestion.movie_id, 0) >= 4 for suggestion in suggestions]
    relevance += [True] * (sum(stars >= 4 for stars in test_ratings.values()) - sum(relevance))
    return ndcg_score([relevance], [-np.arange(len(relevance))], k=10) if any(relevance) else np.nan


def measure_accuracy(dataset, test_users, method, history_size):
    ndcg_values, errors, is_covered = [], [], []
    for history, test_ratings in test_users:
        recommender, stars = Recommender(dataset), np.array(list(test_ratings.values()))
        recommender.rate_many(dict(history[:history_size]))
        suggestions = recommender.suggest(10, method, exclude=dict(history))
        ndcg_values.append(compute_ndcg(suggestions, test_ratings))
        errors.extend(recommender.predict(test_ratings, method) - stars)
        if METHODS[method].has_interval:
            lower, upper = recommender.interval(test_ratings).T
            is_covered.extend((lower <= stars) & (stars <= upper))
    metrics = {"ndcg": np.nanmean(ndcg_values), "rmse": np.sqrt(np.mean(np.square(errors)))}
    return metrics | ({"coverage": np.mean(is_covered)} if is_covered else {})


def read_expected_metrics(method, size_label):
    return json.loads(EXPECTED_PATH.read_text())[f"{method}, told {size_label}"]


def record_expected_metrics():
    dataset, test_users = split_users(open_dataset("starter", facts=False))
    lines = []
    for method in BUILT_IN_METHODS:
        for size_label, history_size in HISTORY_SIZES.items():
            metrics = measure_accuracy(dataset, test_users, method, history_size)
            rounded = {name: round(float(value), 4) for name, value in metrics.items()}
            lines.append(f'  "{method}, told {size_label}": {json.dumps(rounded)}')
    EXPECTED_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


@pytest.fixture(scope="module")
def holdout_split(starter):
    return split_users(starter)


@pytest.mark.parametrize("size_label", HISTORY_SIZES)
@pytest.mark.parametrize("method", BUILT_IN_METHODS)
def test_accuracy_matches_recorded_values(holdout_split, method, size_label):
    assert measure_accuracy(*holdout_split, method, HISTORY_SIZES[size_label]) == {
        name: pytest.approx(value, abs=TOLERANCES[name])
        for name, value in read_expected_metrics(method, size_label).items()
    }


@pytest.mark.parametrize("size_label", HISTORY_SIZES)
def test_recorded_blend_beats_popular_and_has_80_percent_coverage(size_label):
    blend, popular = (read_expected_metrics(name, size_label) for name in ("blend", "popular"))
    assert blend["ndcg"] > popular["ndcg"]
    assert blend["rmse"] < popular["rmse"]
    assert blend["coverage"] == pytest.approx(0.8, abs=0.04)


if __name__ == "__main__":
    record_expected_metrics()
