"""Text summaries of the preferences of a data set's users."""

import numpy as np

from seatmate.catalog.movies import Movie
from seatmate.model.dataset import Dataset
from seatmate.util.rating_scale import LIKE_THRESHOLD
from seatmate.util.text import join_names
from seatmate.util.types import Floats, Rows

# A genre or decade is named if a user's observed ÷ expected number of likes in it is at least
# `MIN_LIFT`, and the observed number is at least `MIN_LIKE_COUNT`.
MIN_LIFT = 1.3
MIN_LIKE_COUNT = 3
MAX_GENRE_COUNT = 2
MAX_DECADE_COUNT = 1
FAVORITE_COUNT = 3
# MovieLens lists this projection format as a genre.
IGNORED_GENRES = ("IMAX",)


class UserSummarizer:
    """Compares a user's likes by genre and decade with those of all users in `dataset`."""

    def __init__(self, dataset: Dataset) -> None:
        self._catalog, self._matrix = dataset.catalog, dataset.rating_matrix
        rated_rows = np.arange(self._matrix.rated_item_count)
        like_counts = self._matrix.like_counts[rated_rows].astype(float)
        self._decades = self._catalog.years[rated_rows] // 10
        self._global_genre_likes, self._global_decade_likes = self._sum_likes(
            rated_rows, like_counts
        )
        self._global_like_count = max(int(like_counts.sum()), 1)

    def summarize(self, user_index: int) -> tuple[str, tuple[Movie, ...]]:
        """Return the over-represented genres and decade of `user_index`, and their favorites.

        Favorites are ordered by rating, then by the number of those genres, then by popularity.
        """
        catalog = self._catalog
        rows, half_stars = self._matrix.get_user_ratings(user_index)
        is_liked = half_stars >= LIKE_THRESHOLD
        rows, half_stars = rows[is_liked], half_stars[is_liked]
        genre_likes, decade_likes = self._sum_likes(rows, np.ones(len(rows)))
        genre_likes[[genre in IGNORED_GENRES for genre in catalog.genres]] = 0
        decade_likes[0] = 0  # Movies without a year.
        genres = self._find_overrepresented(genre_likes, self._global_genre_likes, len(rows))
        decades = self._find_overrepresented(decade_likes, self._global_decade_likes, len(rows))
        genres, decades = genres[:MAX_GENRE_COUNT], decades[:MAX_DECADE_COUNT]

        phrases = [join_names([catalog.genres[genre] for genre in genres])] if genres else []
        phrases += [f"the {decade * 10}s" for decade in decades]
        fallback = "a bit of everything" if len(rows) else "nothing so far"

        match_counts = catalog.genre_membership[catalog.genre_groups[rows]][:, genres].sum(axis=1)
        order = np.lexsort((rows, -match_counts, -half_stars.astype(int)))
        favorites = tuple(map(catalog.get_base_movie, rows[order[:FAVORITE_COUNT]].tolist()))
        return ", ".join(phrases) or fallback, favorites

    def _sum_likes(self, rows: Rows, like_counts: Floats) -> tuple[Floats, Floats]:
        """Return the sums of `like_counts`, one for each of `rows`, by genre and by year // 10."""
        membership = self._catalog.genre_membership
        group_likes = np.bincount(self._catalog.genre_groups[rows], like_counts, len(membership))
        groups = np.flatnonzero(group_likes)
        genre_likes = np.asarray(group_likes[groups] @ membership[groups], float)
        decade_count = self._decades.max(initial=0) + 1
        decade_likes = np.bincount(self._decades[rows], like_counts, decade_count)
        return genre_likes, decade_likes.astype(float)

    def _find_overrepresented(
        self, observed: Floats, global_likes: Floats, user_like_count: int
    ) -> list[int]:
        """Return the indices that pass both thresholds, by descending `observed` × log(lift)."""
        expected = global_likes * user_like_count / self._global_like_count
        lift = observed / np.maximum(expected, 1e-9)
        indices = np.flatnonzero((lift >= MIN_LIFT) & (observed >= MIN_LIKE_COUNT))
        order = np.argsort(-observed[indices] * np.log(lift[indices]), kind="stable")
        return [int(index) for index in indices[order]]
