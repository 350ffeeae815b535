"""End-to-end evaluation."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics as sklearn

import seatmate
from seatmate import METHODS, InputError, Settings
from seatmate.evaluation.fold import FoldModel
from seatmate.evaluation.plan import Plan, combinations
from seatmate.evaluation.report import write_report
from seatmate.evaluation.runner import evaluate
from seatmate.evaluation.splits import make_folds
from seatmate.recommender.ranker import Ranker
from seatmate.training.blend import build_initial_blend


def train_first_fold(dataset, plan):
    """Return the model and the test users of the first fold of `plan`."""
    ratings = dataset.rating_matrix.to_columns()
    (fold,) = make_folds(ratings, plan.split, 1, plan.users, plan.seed)
    return FoldModel.train(dataset, ratings, fold, plan), fold.users


def serve_first_run(model, users):
    return [next(model.serve(user, model.create_recommender(user))) for user in users]


def get_metric_values(dataset, plan):
    estimates = evaluate(dataset, plan).results[0].metrics
    return {name: estimate.value for name, estimate in estimates.items()}


def test_error_metrics_match_scikit_learn(small_dataset):
    plan = Plan(methods=("blend",), told=(None,))
    model, users = train_first_fold(small_dataset, plan)
    targets = np.concatenate([model.get_ratings(user.test_indices)[1] / 2 for user in users])
    outputs = serve_first_run(model, users)
    predictions = np.concatenate([output.predicted_ratings for output in outputs])
    actual = get_metric_values(small_dataset, plan)
    assert actual["rmse"] == pytest.approx(sklearn.root_mean_squared_error(targets, predictions))
    assert actual["mae"] == pytest.approx(sklearn.mean_absolute_error(targets, predictions))


def test_popularity_metrics_match_direct_computation(small_dataset):
    plan = Plan(methods=("user-cf",), told=(5,), k=8)
    model, users = train_first_fold(small_dataset, plan)
    rows = np.array([output.rows for output in serve_first_run(model, users)])
    counts = model.dataset.rating_matrix.item_rating_counts
    # A movie is in the long tail if the more popular ones hold half of all ratings.
    is_in_tail = np.array([2 * counts[:row].sum() >= counts.sum() for row in range(len(counts))])
    actual = get_metric_values(small_dataset, plan)
    assert 0 < actual["long_tail"] == pytest.approx(is_in_tail[rows].mean()) != 0.5
    assert actual["popularity"] == pytest.approx(counts[rows].mean())
    assert actual["median_popularity"] == pytest.approx(np.median(counts[rows], axis=1).mean())
    assert actual["coverage"] == len(np.unique(rows)) / len(counts)


def test_latest_split_requires_timestamps(small_dataset):
    with pytest.raises(InputError, match="no timestamps"):
        evaluate(small_dataset, Plan(split="latest"))


def test_blend_outperforms_popular_on_starter(starter_evaluation):
    metrics = {
        (result.method, result.told): result.metrics for result in starter_evaluation.results
    }
    for size in (5, 20, None):
        assert metrics["blend", size]["ndcg"].value > 1.2 * metrics["popular", size]["ndcg"].value
    assert metrics["blend", None]["rmse"].value < metrics["popular", None]["rmse"].value - 0.02
    for estimates in metrics.values():
        assert all(
            estimate.low <= estimate.value <= estimate.high for estimate in estimates.values()
        )


def test_verdict_on_starter(starter_evaluation):
    verdict = starter_evaluation.verdict
    assert (verdict.told, verdict.winner.label) == (None, "blend")
    overlapping_labels = [overlap.label for overlap in verdict.echoes]
    assert "popular" in overlapping_labels
    assert "item-cf" not in overlapping_labels


def test_popular_method_has_full_popular_overlap(medium_evaluation):
    for verdict in medium_evaluation.verdicts:
        assert {overlap.label: overlap.value for overlap in verdict.echoes}["popular"] == 1


def test_compared_settings_match_separate_evaluation(medium_dataset):
    compare = combinations(Settings(), similarity=("cosine", "pearson"), neighbors=(3, 9))
    plan = Plan(("item-cf", "popular"), told=(None,), users=8, compare=compare)
    combined = evaluate(medium_dataset, plan)
    labels = [result.label for result in combined.results]
    assert labels[2:] == ["item-cf pearson n=3", "item-cf pearson n=9", "popular"]
    separate = evaluate(medium_dataset, replace(plan, compare=(), settings=compare[2]))
    assert separate.results[0].metrics == combined.results[2].metrics != combined.results[0].metrics
    assert seatmate.to_frame(combined).neighbors.tolist()[:4] == [3, 9, 3, 9]


@pytest.mark.parametrize("method", METHODS)
def test_skipping_unused_training_preserves_metrics(medium_dataset, medium_evaluation, method):
    plan = replace(medium_evaluation.plan, methods=(method,))
    expected = [result.metrics for result in medium_evaluation.results if result.method == method]
    assert [result.metrics for result in evaluate(medium_dataset, plan).results] == expected
    rmse_results = evaluate(medium_dataset, replace(plan, metrics=("rmse",))).results
    expected_rmse = [{"rmse": metrics["rmse"]} for metrics in expected]
    assert [result.metrics for result in rmse_results] == expected_rmse


def test_error_metrics_skip_ranking_and_unused_training(medium_dataset, monkeypatch, tmp_path):
    plan = Plan(("blend",), metrics=("rmse",), users=5)
    model, _ = train_first_fold(medium_dataset, plan)
    initial_weights = build_initial_blend(medium_dataset.parameters).weights
    assert (model.dataset.models.blend.weights == initial_weights).all()
    # The blend's predictions read the item weights through the implicit prior; user-CF's do not.
    model, _ = train_first_fold(medium_dataset, replace(plan, methods=("user-cf",)))
    assert len(model.dataset.models.item_weights) == 1
    monkeypatch.setattr(Ranker, "compute_scores", None)
    english_path, _ = write_report(evaluate(medium_dataset, plan), tmp_path)
    assert "| Method | RMSE |" in english_path.read_text(encoding="utf-8")
    assert not list(tmp_path.glob("*.svg"))


@pytest.mark.parametrize("has_facts", [False, True])
@pytest.mark.parametrize(
    ("method", "name"),
    [("item-cf", "item_cf.stars_damping"), ("popular", "baseline.item_bias_damping")],
)
def test_evaluate_uses_dataset_parameters(medium_dataset, method, name, has_facts):
    plan = Plan((method,), told=(None,), users=8, metrics=("rmse",))
    dataset = replace(medium_dataset, base_dataset=medium_dataset) if has_facts else medium_dataset
    modified = replace(dataset, parameters=dataset.parameters.changed({name: 500}))
    assert get_metric_values(modified, plan) != get_metric_values(dataset, plan)
