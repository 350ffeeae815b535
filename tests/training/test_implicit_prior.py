"""The implicit prior, on two user clusters that rate different items."""

import numpy as np
import pytest

from seatmate import Recommender
from support import reference
from support.factories import write_rating_matrix

USER_COUNT, ITEM_COUNT = 600, 60
ODD_IDS, EVEN_IDS = range(1, 13, 2), range(2, 14, 2)


@pytest.fixture(scope="module")
def open_clustered_dataset(open_cached_dataset, tmp_path_factory):
    def open_dataset(bias_difference):
        """Return ratings in which users of odd ids rate `bias_difference` stars higher."""
        rng, clusters = np.random.default_rng(4), np.arange(USER_COUNT)[:, None] % 2
        probabilities = np.where(clusters == np.arange(ITEM_COUNT) % 2, 0.6, 0.2)
        stars = 3 + bias_difference * (0.5 - clusters) + rng.normal(0, 0.3, (USER_COUNT, 1))
        stars = np.rint(2 * (stars + rng.normal(0, 0.6, probabilities.shape))).clip(1, 10) / 2
        ratings = stars * (rng.random(stars.shape) < probabilities)
        return open_cached_dataset(write_rating_matrix(tmp_path_factory.mktemp("bias"), ratings))

    return open_dataset


def predict_mean_rating(dataset, movie_ids):
    recommender = Recommender(dataset)
    recommender.rate_many(dict.fromkeys(movie_ids, 3))
    return recommender.predict(range(21, ITEM_COUNT + 1), "factors").mean()


def test_choice_of_movies_shifts_predictions_only_if_it_predicts_ratings(open_clustered_dataset):
    informative, uninformative = open_clustered_dataset(1), open_clustered_dataset(0)
    differences = [
        predict_mean_rating(dataset, ODD_IDS) - predict_mean_rating(dataset, EVEN_IDS)
        for dataset in (informative, uninformative)
    ]
    assert differences[0] > 0.05
    assert abs(differences[1]) < 0.03


def test_posterior_after_removing_ratings_matches_gaussian_process(open_clustered_dataset):
    dataset, user_ratings = open_clustered_dataset(1), np.zeros(ITEM_COUNT)
    user_ratings[dataset.catalog.get_rows(ODD_IDS)] = 4
    recommender = Recommender(dataset)
    recommender.rate_many(dict.fromkeys([*ODD_IDS, *EVEN_IDS], 2))
    recommender.predict([1])
    recommender.rate_many(dict.fromkeys(ODD_IDS, 4))
    for movie_id in EVEN_IDS:
        recommender.unrate(movie_id)
    means, stds = reference.predict_factors(dataset, user_ratings)
    posterior, rows = recommender.ranker.state.factor_posterior, np.arange(ITEM_COUNT)
    assert posterior.predict_ratings(rows) == pytest.approx(means, abs=1e-4)
    assert posterior.compute_predictive_std(rows) == pytest.approx(stds, abs=1e-4)
