"""View models of the active user's neighborhood, and of how the last rating changed it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seatmate.catalog.movies import Movie
from seatmate.incremental.active_user import MAX_AGREEMENT_DIFFERENCE
from seatmate.methods.user_cf import UserCF
from seatmate.session.session import Session
from seatmate.session.user_summary import UserSummarizer
from seatmate.session.views import MovieSummary
from seatmate.util.types import MovieId, UserId

# The method of `Session.find_similar_movies` that the front ends start with.
DEFAULT_SIMILARITY_METHOD = "alike"
# The number of the rated movie's neighbors whose rank changes are reported.
TRACKED_MOVIE_COUNT = 20


@dataclass(frozen=True)
class UserNeighbor:
    """One of the active user's most similar users.

    Attributes:
        weight: The neighbor's normalized weight in user-based scores; 0 outside the neighborhood.
        overlap_count: The number of movies that both users rated.
        agreement_count: The number of those whose ratings differ by at most one star.
        rating_count: The neighbor's total number of ratings.
        preference_summary: The neighbor's over-represented genres and decade, as text.
        favorites: The neighbor's highest-rated movies.
    """

    id: UserId
    weight: float
    similarity: float
    overlap_count: int
    agreement_count: int
    rating_count: int
    preference_summary: str
    favorites: tuple[Movie, ...]


@dataclass(frozen=True)
class UserNeighborhood:
    """The active user's neighbors. If there are none, `fallback_reason` is a clause saying why."""

    users: list[UserNeighbor]
    fallback_reason: str


@dataclass(frozen=True)
class RankChange:
    """A neighbor's 1-based rank and its value, without and with one rating.

    The value is a user's weight or a movie's similarity. Both are None outside the neighborhood.
    """

    id: UserId | MovieId
    name: str
    previous_rank: int | None
    rank: int | None
    previous_value: float | None
    value: float | None

    @property
    def change_type(self) -> str:
        """One of "joined", "left", "rose", "fell" and "stayed"."""
        if self.previous_rank is None or self.rank is None:
            return "left" if self.rank is None else "joined"
        if self.rank == self.previous_rank:
            return "stayed"
        return "rose" if self.rank < self.previous_rank else "fell"


@dataclass(frozen=True)
class NeighborChanges:
    """The effect of rating `rated_movie` on the user's neighbors and on that movie's neighbors.

    Each list has the current neighbors by rank, followed by those that left.
    """

    rated_movie: MovieSummary
    user_changes: list[RankChange]
    movie_changes: list[RankChange]


def find_user_neighbors(
    session: Session, n: int | None = None, sort: str = "weight"
) -> UserNeighborhood:
    """Return the top `n` users by `sort` ("weight" or "similarity"), or with None all k of them."""
    recommender, matrix = session.profile.recommender, session.dataset.rating_matrix
    weights = _get_neighbor_weights(session, sort)
    neighbors = recommender.similar_users(max(n or 0, session.settings.neighbors))
    if sort == "weight":
        neighbors.sort(key=lambda neighbor: -weights.get(neighbor.id, 0.0))
    users = []
    for neighbor in neighbors[:n]:
        user_index = matrix.get_user_index(neighbor.id)
        rows, neighbor_half_stars = matrix.get_user_ratings(user_index)
        user_half_stars = recommender.ranker.user.half_stars[rows].astype(int)
        is_close = np.abs(user_half_stars - neighbor_half_stars) <= MAX_AGREEMENT_DIFFERENCE
        summary, favorites = session.dataset.derived(UserSummarizer).summarize(user_index)
        users.append(
            UserNeighbor(
                id=neighbor.id,
                weight=weights.get(neighbor.id, 0.0),
                similarity=neighbor.similarity,
                overlap_count=neighbor.shared,
                agreement_count=int(np.count_nonzero((user_half_stars > 0) & is_close)),
                rating_count=len(rows),
                preference_summary=summary,
                favorites=favorites,
            )
        )
    return UserNeighborhood(users, recommender.ranker.get_method(UserCF).get_fallback_reason())


def compute_neighbor_changes(
    session: Session, sort: str = "weight", include_movies: bool = True
) -> NeighborChanges | None:
    """Compare the neighborhoods with and without the last rating, or return None if there is none.

    Users are ranked by `sort`. With `include_movies`, the rated movie's item-CF neighbors are
    compared too, which may raise `NotReadyError`.
    """
    recommender, movie_id = session.profile.recommender, session.profile.find_last_rated_movie()
    if movie_id is None:
        return None
    if include_movies:
        session.check_ready("item-cf")

    def get_movie_similarities() -> dict[MovieId, float]:
        if not include_movies:
            return {}
        neighbors = recommender.similar_movies(movie_id, TRACKED_MOVIE_COUNT)
        return {neighbor.id: neighbor.similarity for neighbor in neighbors}

    weights, similarities = _get_neighbor_weights(session, sort), get_movie_similarities()
    with recommender.supposing(movie_id, None):
        previous_weights = _get_neighbor_weights(session, sort)
        previous_similarities = get_movie_similarities()
    user_names = {user_id: f"User {user_id}" for user_id in weights | previous_weights}
    titles = {
        neighbor_id: str(session.summarize_movie(neighbor_id))
        for neighbor_id in similarities | previous_similarities
    }
    return NeighborChanges(
        session.summarize_movie(movie_id),
        _compare_rankings(previous_weights, weights, user_names),
        _compare_rankings(previous_similarities, similarities, titles),
    )


def summarize_rank_changes(changes: Sequence[RankChange]) -> str:
    """Return the counts of `changes` by type, as in "9 joined, 9 left, 31 rose, 28 fell"."""
    counts = Counter(change.change_type for change in changes)
    change_types = [name for name in ("joined", "left", "rose", "fell") if counts[name]]
    return ", ".join(f"{counts[name]} {name}" for name in change_types) or "none changed places"


def _get_neighbor_weights(session: Session, sort: str) -> dict[UserId, float]:
    """Return the weight of each user in the neighborhood, in descending order of `sort`."""
    neighborhood = session.profile.recommender.ranker.state.user_neighbors.get_neighborhood()
    order = np.argsort(-neighborhood.weights, kind="stable") if sort == "weight" else slice(None)
    user_ids = neighborhood.rating_matrix.user_ids[neighborhood.user_indices[order]].tolist()
    return dict(zip(user_ids, neighborhood.weights[order].tolist(), strict=True))


def _compare_rankings(
    previous: dict[UserId, float], current: dict[UserId, float], names: Mapping[UserId, str]
) -> list[RankChange]:
    """Return a change for each id in `current` or `previous`, which are ordered by rank."""
    previous_ranks = {key: rank for rank, key in enumerate(previous, 1)}
    ranks = {key: rank for rank, key in enumerate(current, 1)}
    return [
        RankChange(
            key,
            names[key],
            previous_ranks.get(key),
            ranks.get(key),
            previous.get(key),
            current.get(key),
        )
        for key in current | previous
    ]
