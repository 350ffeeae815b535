"""Statistics of one year of the diary."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np

from seatmate.session.diary import get_diary
from seatmate.session.session import Session
from seatmate.session.views import MovieSummary
from seatmate.util.rating_scale import MAX_STARS, MIN_STARS
from seatmate.util.text import format_count

MAX_RANKED_ITEMS = 10
MINUTES_PER_HOUR = 60


@dataclass(frozen=True)
class YearReview:
    """The viewings of `year`. Counts are of viewings, so a rewatch counts again.

    Attributes:
        years: All years that have viewings, in ascending order.
        monthly_counts, monthly_hours: Twelve values each, from January.
        unknown_runtime_count: Number of viewings that `monthly_hours` omits.
        directors, countries: The most frequent names, each with its count.
        prediction_errors: The rated movies with the largest leave-one-out error of the factor
            model, each with that prediction in stars.
    """

    year: int
    years: list[int]
    monthly_counts: list[int]
    monthly_hours: list[float]
    rewatch_count: int
    unknown_runtime_count: int
    directors: list[tuple[str, int]]
    countries: list[tuple[str, int]]
    prediction_errors: list[tuple[MovieSummary, float]]

    def format_totals(self) -> str:
        """Return one sentence with the year's number of viewings, rewatches and hours."""
        viewing_count = sum(self.monthly_counts)
        if not viewing_count:
            return f"Your diary has nothing in {self.year}."
        text = f"In {self.year} you watched {format_count(viewing_count, 'film')}"
        if self.rewatch_count:
            text += f" ({self.rewatch_count:,} of them again)"
        if self.unknown_runtime_count < viewing_count:
            bound = "at least " if self.unknown_runtime_count else ""
            text += f", for {bound}{format_count(round(sum(self.monthly_hours)), 'hour')}"
        return f"{text}."


def build_year_review(session: Session, year: int | None = None) -> YearReview:
    """Return the review of `year`, which defaults to the latest year that has viewings."""
    diary = get_diary(session)
    years = sorted({diary_year for diary_year, _ in diary.month_counts})
    year = year or max(years, default=date.today().year)
    items, counts, hours = diary.filter_year(year), [0] * 12, [0.0] * 12
    directors, countries, unknown_runtime_count = Counter[str](), Counter[str](), 0
    for viewing, row, entry in items:
        movie = None if row is None else session.dataset.catalog.get_movie(row)
        facts = [source for source in (movie, entry.facts) if source]
        runtime = next((source.runtime for source in facts if source.runtime), 0)
        counts[viewing.watched_date.month - 1] += 1
        hours[viewing.watched_date.month - 1] += runtime / MINUTES_PER_HOUR
        unknown_runtime_count += not runtime
        directors.update(next((source.directors for source in facts if source.directors), ()))
        countries.update(movie.countries if movie else ())
    rated_rows = {row for _, row, entry in items if row is not None and entry.stars}
    return YearReview(
        year=year,
        years=years,
        monthly_counts=counts,
        monthly_hours=hours,
        rewatch_count=sum(viewing.is_rewatch for viewing, _, _ in items),
        unknown_runtime_count=unknown_runtime_count,
        directors=directors.most_common(MAX_RANKED_ITEMS),
        countries=countries.most_common(MAX_RANKED_ITEMS),
        prediction_errors=_find_largest_errors(session, sorted(rated_rows)),
    )


def _find_largest_errors(
    session: Session, rated_rows: list[int]
) -> list[tuple[MovieSummary, float]]:
    if not rated_rows:
        return []
    ranker, rows = session.profile.recommender.ranker, np.array(rated_rows)
    stars = ranker.user.half_stars[rows] / 2
    predictions = ranker.state.factor_posterior.predict_leave_one_out(rows, stars)
    predictions = predictions.clip(MIN_STARS, MAX_STARS)
    order = np.argsort(-np.abs(predictions - stars), kind="stable")[:MAX_RANKED_ITEMS]
    snapshot = session.get_snapshot()
    return [(snapshot.summarize_row(rated_rows[i]), float(predictions[i])) for i in order]
