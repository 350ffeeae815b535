"""Isolation of test ratings from training and serving."""

from dataclasses import replace

import numpy as np
import pytest

from seatmate.evaluation.fold import FoldModel
from seatmate.evaluation.plan import Plan
from seatmate.evaluation.splits import make_folds


@pytest.mark.parametrize("split", ["newcomer", "latest", "kfold"])
def test_test_ratings_do_not_affect_ranked_lists(small_dataset, split):
    ratings = small_dataset.rating_matrix.to_columns()
    timestamps = np.random.default_rng(0).permutation(len(ratings))
    ratings = replace(ratings, timestamps=timestamps)
    (fold,) = make_folds(ratings, split, 1, 6, 0)
    test_indices = np.concatenate([user.test_indices for user in fold.users])

    def rank_with_inverted_ratings(indices):
        half_stars = ratings.half_stars.copy()
        half_stars[indices] = 11 - half_stars[indices]
        modified_ratings = replace(ratings, half_stars=half_stars)
        model = FoldModel.train(small_dataset, modified_ratings, fold, Plan(split=split))
        ranked_lists = []
        for user in fold.users:
            recommender = model.create_recommender(user)
            for output in model.serve(user, recommender):
                ranked_lists.append(model.dataset.movie_ids[output.rows].tolist())
            assert user.user_id not in [neighbor.id for neighbor in recommender.similar_users(99)]
        return ranked_lists

    assert not fold.training_mask[test_indices].any()
    expected = rank_with_inverted_ratings([])
    assert rank_with_inverted_ratings(test_indices) == expected
    assert rank_with_inverted_ratings(fold.users[0].history_indices) != expected
    if split == "latest":
        for user in fold.users:
            assert timestamps[user.test_indices].min() > timestamps[user.history_indices].max()
