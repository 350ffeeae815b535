"""Ranking metrics and bootstrap intervals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sklearn

from seatmate.evaluation import metrics


@given(seed=st.integers(0, 999), relevant_count=st.integers(1, 12), k=st.integers(1, 30))
def test_ranking_metrics_match_scikit_learn(seed, relevant_count, k):
    rng = np.random.default_rng(seed)
    is_relevant, scores = rng.permutation(30) < relevant_count, rng.random(30)
    top_rows = np.argsort(-scores)[:k]
    is_listed = np.isin(range(30), top_rows)
    actual = metrics.compute_ranking_metrics(is_relevant[top_rows], relevant_count, k)
    assert actual["ndcg"] == pytest.approx(sklearn.ndcg_score([is_relevant], [scores], k=k))
    assert actual["precision"] == pytest.approx(sklearn.precision_score(is_relevant, is_listed))
    assert actual["recall"] == pytest.approx(sklearn.recall_score(is_relevant, is_listed))
    if hit_count := is_relevant[is_listed].sum():
        precision = sklearn.average_precision_score(is_relevant[is_listed], scores[is_listed])
        assert actual["map"] == pytest.approx(precision * hit_count / min(relevant_count, k))
    tied_scores = scores.round(1)
    auc = metrics.compute_auc(np.append(tied_scores, -np.inf), np.flatnonzero(is_relevant))
    assert auc == pytest.approx(sklearn.roc_auc_score(is_relevant, tied_scores))


def test_average_popularity_is_mean_of_list_means():
    popular, obscure = (10_000, 8_000, 12_000), (500, 1_500, 1_000)
    assert metrics.compute_average_popularity([popular]) == 10_000
    assert metrics.compute_average_popularity([obscure]) == 1_000
    assert metrics.compute_average_popularity([popular, obscure]) == 5_500


def test_bootstrap_resamples_users():
    values, rng = np.random.default_rng(1).random(31), np.random.default_rng(0)
    means = [values[rng.integers(31, size=31)].mean() for _ in range(metrics.RESAMPLE_COUNT)]
    estimate = metrics.estimate_with_bootstrap(np.column_stack([values, np.ones(31)]))
    assert [estimate.low, estimate.high] == pytest.approx(np.quantile(means, [0.025, 0.975]))
