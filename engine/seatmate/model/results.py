"""The result types of `Recommender`. Their field names are public."""

from dataclasses import dataclass, field

from seatmate.catalog.movies import Movie
from seatmate.util.types import MovieId, UserId


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A recommended movie, with its final `score` and its predicted rating in `stars`."""

    movie_id: MovieId
    title: str
    year: int | None
    score: float
    stars: float
    ratings: int  # the rating count in the dataset


@dataclass(frozen=True, slots=True)
class Neighbor:
    """A similar user or movie. `shared` counts co-ratings, or co-likes for also-liked."""

    id: MovieId | UserId
    similarity: float
    shared: int


@dataclass(frozen=True, slots=True)
class MovieNeighbor(Neighbor):
    """A similar movie, with its title and release year."""

    title: str
    year: int | None


@dataclass(frozen=True, slots=True)
class Part:
    """One additive contribution to a score or a predicted rating.

    Attributes:
        label: The description as displayed.
        amount: The contribution, in the unit of the sum.
        movie_id: The user's movie that contributes, if any.
        user_id: The neighbor who contributes, if any.
        scorers: In the blend, the names of the scorers whose contributions this part sums.
        term: In the blend, a key under which parts from several scorers are summed.
        movie_count: The number of the user's movies that this part sums, if it is a remainder.
    """

    label: str
    amount: float
    movie_id: MovieId | None = None
    user_id: UserId | None = None
    scorers: tuple[str, ...] = field(default=(), repr=False)
    term: str = field(default="", repr=False)
    movie_count: int = field(default=0, repr=False)


@dataclass(frozen=True, slots=True)
class Vote:
    """A neighbor's rating, in stars, of the movie being explained."""

    neighbor: Neighbor
    stars: float


@dataclass(frozen=True)
class Explanation:
    """The additive breakdowns of one movie's score and predicted rating.

    `score` is `base` plus the amounts of `parts`, and `stars` is `stars_base` plus those of
    `stars_parts`. `cited_movie_ids` holds the user's movies that `text` gives as evidence.
    """

    movie_id: MovieId
    method: str
    text: str
    score: float
    base: float
    parts: tuple[Part, ...]
    stars: float
    stars_base: float
    stars_parts: tuple[Part, ...]
    votes: tuple[Vote, ...]
    formula: str
    cited_movie_ids: tuple[MovieId, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class RatingPair:
    """The active user's rating of `movie` (None if unrated) and another user's, in stars."""

    movie: Movie
    yours: float | None
    theirs: float


@dataclass(frozen=True)
class Comparison:
    """The active user's ratings compared with another user's.

    `agree` and `differ` hold co-rated movies, and `loved` the other user's top-rated movies that
    the active user has not seen.
    """

    agree: list[RatingPair]
    differ: list[RatingPair]
    loved: list[RatingPair]
