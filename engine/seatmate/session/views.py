"""The request options and the view models that the app and the command line share."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from seatmate.catalog.movies import Movie
from seatmate.catalog.titles import format_title
from seatmate.methods import METHODS
from seatmate.model.results import Explanation, MovieNeighbor, Suggestion
from seatmate.profiles.profile import MovieReference
from seatmate.search.filters import Filters
from seatmate.util.text import join_names
from seatmate.util.types import MovieId

POPULARITY_STEP = 0.25
MAX_LISTED_DIRECTORS = 2


class SuggestionSort(StrEnum):
    """The order in which the top-ranked movies are listed. It does not affect their selection."""

    BEST = "best"
    STARS = "stars"


@dataclass(frozen=True)
class ViewOptions:
    """The options of a list request.

    `popularity_weight` is in [-1, 1]. `rating_status` restricts the catalog to "rated" or "unrated"
    movies. `similar_to` reranks suggestions by their similarity to those movies.
    """

    method: str = "blend"
    popularity_weight: float = 0.0
    filters: Filters = field(default_factory=Filters)
    rating_status: str = "all"
    similar_to: tuple[Movie, ...] = ()
    suggestion_sort: SuggestionSort = SuggestionSort.BEST

    @property
    def similar_to_ids(self) -> list[MovieId]:
        """The ids of `similar_to`."""
        return [movie.movie_id for movie in self.similar_to]

    def describe_filters(self) -> str:
        """Return `similar_to` and `filters` as display text."""
        titles = [movie.title for movie in self.similar_to]
        similarity_text = f"like {join_names(titles)}" if titles else ""
        return ", ".join(filter(None, [similarity_text, str(self.filters)]))

    def clear_filters(self) -> ViewOptions:
        """Return a copy with only `method`, `popularity_weight` and `suggestion_sort` retained."""
        return ViewOptions(
            self.method, self.popularity_weight, suggestion_sort=self.suggestion_sort
        )

    def with_next_sort(self) -> ViewOptions:
        """Return a copy with the other `suggestion_sort`."""
        is_best = self.suggestion_sort == SuggestionSort.BEST
        return replace(
            self, suggestion_sort=SuggestionSort.STARS if is_best else SuggestionSort.BEST
        )

    def sort_suggestions[T](self, ranked: list[T], get_stars: Callable[[T], float]) -> list[T]:
        """Return `ranked`, which is in rank order, in the order of `suggestion_sort`."""
        if self.suggestion_sort == SuggestionSort.STARS:
            return sorted(ranked, key=get_stars, reverse=True)
        return ranked

    def with_next_method(self, step: int) -> ViewOptions:
        """Return a copy with the method `step` positions further in `METHODS`, cyclically."""
        names = list(METHODS)
        return replace(self, method=names[(names.index(self.method) + step) % len(names)])

    def with_popularity_step(self, step: int) -> ViewOptions:
        """Return a copy with `step * POPULARITY_STEP` added to `popularity_weight`, clamped."""
        weight = self.popularity_weight + step * POPULARITY_STEP
        return replace(self, popularity_weight=max(-1.0, min(1.0, weight)))


@dataclass(frozen=True, slots=True)
class MovieSummary:
    """A list row: a movie with the user's rating and marks.

    `reference` identifies it to `Profile` and `Session`. `movie_id` and `predicted_rating` are None
    for a movie that is not in the catalog.
    """

    reference: MovieReference
    movie_id: MovieId | None
    title: str
    year: int | None
    genres: tuple[str, ...] = ()
    subtitle: str = ""  # the part of the title that is unique within its series
    stars: float | None = None
    predicted_rating: float | None = None
    seen: bool = False
    liked: bool = False
    hidden: bool = False
    watchlist: bool = False
    rated_at: str | None = None  # ISO 8601; set only in the user's lists
    is_unreleased: bool = False
    is_fuzzy_match: bool = False  # matches the search query only with spelling correction
    # The names of the user's services that stream it, or None if there is no streaming data.
    services: tuple[str, ...] | None = None
    directors: tuple[str, ...] = ()
    runtime: int | None = None  # in minutes

    def __str__(self) -> str:
        return format_title(self.title, self.year)

    def describe_credits(self) -> str:
        """Return the known parts of "director · runtime · genres"."""
        runtime = f"{self.runtime} min" if self.runtime else ""
        parts = ", ".join(self.directors[:MAX_LISTED_DIRECTORS]), runtime, ", ".join(self.genres)
        return " · ".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class PersonSummary:
    """A list row: a director or actor, with the number of their catalog movies in each role."""

    name: str
    directed_count: int
    acted_count: int


@dataclass(frozen=True)
class MovieDetails:
    """A catalog movie's metadata, rating statistics and 80% prediction `interval`, in stars.

    `hints` describes what each source of metadata that is not installed would add.
    """

    movie: Movie
    summary: MovieSummary
    interval: tuple[float, float]
    attributes: dict[str, float]
    rating_count: int
    mean_rating: float | None
    histogram: list[int]  # rating counts by half stars
    series_text: str  # its position in its series, or ""
    hints: list[str]


@dataclass(frozen=True)
class SuggestionList:
    """Suggestions and their list rows. `fallback_reason` is "" if they are personalized."""

    suggestions: list[Suggestion]
    summaries: list[MovieSummary]
    fallback_reason: str

    def compute_mean_popularity(self, k: int | None = None) -> float:
        """Return the mean rating count of the first `k` suggestions, or of all if `k` is None."""
        counts = [suggestion.ratings for suggestion in self.suggestions[:k]]
        return sum(counts) / max(len(counts), 1)


@dataclass(frozen=True)
class ExplanationView:
    """The explanation of a movie's score.

    `interval` is None unless the method has prediction intervals. `vote_counts` holds the numbers
    of neighbors whose rating is positive, neutral and negative.
    """

    movie: Movie
    explanation: Explanation
    interval: tuple[float, float] | None
    vote_counts: tuple[int, int, int]


@dataclass(frozen=True)
class SimilarMovies:
    """The nearest neighbors of `movie`. Its `like_count` is set only for the also-liked method."""

    movie: Movie
    neighbors: list[tuple[MovieSummary, MovieNeighbor]]
    like_count: int | None
