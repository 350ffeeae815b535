"""Statistics that compare a user's ratings with the population's."""

from dataclasses import dataclass

import numpy as np

from seatmate.features.base import Feature
from seatmate.methods.factors import FactorAxis
from seatmate.model.results import RatingPair
from seatmate.recommender.recommender import Recommender
from seatmate.session.details import list_metadata_hints
from seatmate.session.people import FavoritePerson, find_favorite_people
from seatmate.session.session import Session
from seatmate.session.views import MovieSummary
from seatmate.util.rating_scale import MAX_STARS, MIN_STARS
from seatmate.util.types import Floats, Rows

# A movie needs this many ratings for its mean to count as a disagreement.
MIN_RATING_COUNT = 3
MAX_DISAGREEMENTS = 100
DISPLAYED_FACTOR_COUNT = 4


@dataclass(frozen=True)
class RatingSummary:
    """The mean ratings of a subset of the user's movies, such as one genre."""

    name: str
    rating_count: int
    user_mean: float
    population_mean: float


@dataclass(frozen=True)
class TasteReport:
    """The user's ratings compared with the population's mean rating of the same movies."""

    overall: RatingSummary
    # One for each rated value of each feature that has `is_reported`.
    feature_summaries: list[RatingSummary]
    differences: list[RatingPair]  # largest first; `theirs` is the population's mean
    # The fraction of users whose median movie is less popular than this user's.
    popularity_percentile: float
    model_rmse: float  # the leave-one-out RMSE of the factor model, in stars
    baseline_rmse: float  # the RMSE of the population's mean as a prediction


def build_taste_report(recommender: Recommender) -> TasteReport | None:
    """Return the report, or None if the user has rated no movie that the population has."""
    dataset, ranker = recommender.data, recommender.ranker
    ratings = dataset.rating_matrix
    rows = ranker.user.get_rated_rows()
    rows = rows[ratings.item_rating_counts[rows] > 0]
    if not len(rows):
        return None
    stars = ranker.user.half_stars[rows] / 2
    mean_stars = ratings.histogram[rows] @ np.arange(1, 11) / 2 / ratings.item_rating_counts[rows]
    order = np.argsort(-np.abs(stars - mean_stars), kind="stable")
    order = order[ratings.item_rating_counts[rows[order]] >= MIN_RATING_COUNT][:MAX_DISAGREEMENTS]
    predictions = ranker.state.factor_posterior.predict_leave_one_out(rows, stars)
    predictions = predictions.clip(MIN_STARS, MAX_STARS)
    return TasteReport(
        overall=_summarize_ratings("All films", stars, mean_stars),
        feature_summaries=[
            summary
            for feature in dataset.features
            if feature.is_reported
            for summary in _summarize_by_value(feature, rows, stars, mean_stars)
        ],
        differences=[
            RatingPair(dataset.catalog.get_movie(rows[i]), float(stars[i]), float(mean_stars[i]))
            for i in order
        ],
        # Rows are in descending order of popularity.
        popularity_percentile=float(np.mean(ratings.compute_median_rows() > rows[len(rows) // 2])),
        model_rmse=float(np.sqrt(np.mean((predictions - stars) ** 2))),
        baseline_rmse=float(np.sqrt(np.mean((mean_stars - stars) ** 2))),
    )


def _summarize_ratings(name: str, stars: Floats, mean_stars: Floats) -> RatingSummary:
    return RatingSummary(name, len(stars), float(stars.mean()), float(mean_stars.mean()))


def _summarize_by_value(
    feature: Feature, rows: Rows, stars: Floats, mean_stars: Floats
) -> list[RatingSummary]:
    """Return a summary for each value of `feature` in `rows`, which align with both arrays."""
    values, counts = feature.gather_values(rows)
    entry_indices = np.repeat(np.arange(len(rows)), counts)
    summaries = []
    for value in np.unique(values).tolist():
        indices, name = entry_indices[values == value], feature.describe_value(value)
        summaries.append(_summarize_ratings(name, stars[indices], mean_stars[indices]))
    if not feature.is_ordinal:
        summaries.sort(key=lambda summary: -summary.rating_count)
    if feature.max_reported_values:
        summaries = [summary for summary in summaries if summary.rating_count > 1]
    return summaries[: feature.max_reported_values]


@dataclass(frozen=True)
class TasteOverview:
    """The view model of the Taste page."""

    report: TasteReport | None  # None until the user rates a movie that the population has rated
    differences: list[tuple[MovieSummary, float]]  # each movie with the population's mean rating
    favorites: list[FavoritePerson]
    hints: list[str]  # what each source of metadata that is not installed would add
    axes: list[FactorAxis]
    attributes: dict[str, float]
    has_quiz_attributes: bool


def build_taste_overview(session: Session) -> TasteOverview:
    """Compare the ratings of the user of `session` with the population's."""
    recommender = session.profile.recommender
    report = build_taste_report(recommender)
    pairs = report.differences if report else []
    return TasteOverview(
        report,
        [(session.summarize_movie(pair.movie.movie_id), pair.theirs) for pair in pairs],
        find_favorite_people(session.profile),
        list_metadata_hints(session.dataset),
        recommender.axes(DISPLAYED_FACTOR_COUNT),
        session.get_attributes(),
        has_quiz_attributes=recommender.ranker.user.quiz_attributes is not None,
    )
