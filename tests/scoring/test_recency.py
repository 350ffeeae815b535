"""The recency scorer, which weights ratings by the order of their timestamps."""

import time

import numpy as np
import pytest

from seatmate import Filters, Recommender
from seatmate.evaluation.plan import Plan
from seatmate.evaluation.runner import evaluate
from seatmate.scoring.scorers.recency import SECONDS_PER_DAY, RecencyScorer
from support.scorer_outputs import compute_scorer_outputs

GENRES = "Horror", "Musical"


@pytest.fixture(scope="module")
def movie_ids(starter):
    """The ids of the 20 most liked movies of each genre, concatenated."""
    rankings = (
        Recommender(starter).suggest(20, "popular", filters=Filters((genre,))) for genre in GENRES
    )
    return [movie.movie_id for ranking in rankings for movie in ranking]


def create_recommender(dataset, movie_ids, timestamps, age_days=0):
    """Rate `movie_ids` with `timestamps` shifted so that the latest is `age_days` old."""
    end_time = time.time() - age_days * SECONDS_PER_DAY
    recommender = Recommender(dataset)
    recommender.rate_many(dict.fromkeys(movie_ids, 4.5))
    recommender.ranker.user.timestamps[dataset.catalog.get_rows(movie_ids)] = (
        end_time + np.subtract(timestamps, np.max(timestamps))
    )
    return recommender


def test_scores_favor_genre_of_latest_ratings(starter, movie_ids):
    rows = np.flatnonzero(starter.catalog.has_genre("Horror"))[:100]

    def compute_mean_horror_score(timestamps):
        state = create_recommender(starter, movie_ids, timestamps).ranker.state
        return compute_scorer_outputs(state)["recency"][rows].mean()

    assert compute_mean_horror_score(np.arange(40, 0, -1)) > 2 * compute_mean_horror_score(
        np.arange(1, 41)
    )


def test_equal_timestamps_have_no_effect(starter, movie_ids):
    undated = Recommender(starter)
    undated.rate_many(dict.fromkeys(movie_ids, 4.5))
    assert create_recommender(starter, movie_ids, 1e9).suggest(20) == undated.suggest(20)


def test_scores_fade_with_age(starter, movie_ids):
    fresh, month_old, years_old = (
        compute_scorer_outputs(
            create_recommender(starter, movie_ids, np.arange(40), age_days).ranker.state
        )["recency"].max()
        for age_days in (0, 30, 600)
    )
    # The guard in the normalization makes the decay slightly faster than the half-life.
    assert 0.4 * fresh < month_old <= 0.5 * fresh
    assert years_old == 0 < fresh


def test_single_rating_after_import_has_small_effect(starter, movie_ids):
    def compute_max_score(timestamps):
        state = create_recommender(starter, movie_ids, timestamps).ranker.state
        return compute_scorer_outputs(state)["recency"].max()

    assert 0 < compute_max_score([1e9] * 39 + [2e9]) < compute_max_score(np.arange(1, 41)) / 4


def test_profile_provides_timestamps_and_undo_restores_them(profile, movie_ids):
    for movie_id in movie_ids[:8]:
        profile.rate(movie_id, 5)
    expected = profile.recommender.suggest(10)
    explanation = profile.recommender.explain(expected[0].movie_id)
    assert any("recency" in part.scorers for part in explanation.parts)
    profile.rate(movie_ids[0], 4.5)
    profile.undo()
    assert profile.recommender.suggest(10) == expected


@pytest.mark.parametrize(("split", "has_timestamps"), [("latest", True), ("newcomer", False)])
def test_evaluation_provides_timestamps_only_for_latest_split(
    starter, monkeypatch, split, has_timestamps
):
    observations, score_items = [], RecencyScorer.score_items

    def record_and_score_items(scorer):
        observations.append(scorer.user.timestamps.any())
        return score_items(scorer)

    monkeypatch.setattr(RecencyScorer, "score_items", record_and_score_items)
    evaluate(starter, Plan(("blend",), split=split, seed=1, users=3, sample_ratings=5_000))
    assert any(observations) == has_timestamps


def test_explanation_cites_latest_ratings_and_mentions_recency(starter, movie_ids):
    recommender = create_recommender(starter, movie_ids, np.arange(40))
    explanation = recommender.explain(recommender.suggest(1)[0].movie_id)
    assert "rated most recently" in explanation.text
    assert set(explanation.cited_movie_ids) <= set(movie_ids[20:])
