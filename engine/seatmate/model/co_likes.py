"""Lookups in the stored lists of movies that the same users liked."""

import numpy as np

from seatmate.model.dataset import Dataset
from seatmate.model.neighbor_lists import NeighborListParameters
from seatmate.util.types import Floats, Integers, Rows


def get_co_liked_items(
    dataset: Dataset, row: int, corrected: bool = False
) -> tuple[Rows, Floats, Integers]:
    """Return the rows, similarities and co-like counts of the movies most co-liked with `row`.

    The similarity is `co_like_count / like_count[row]`, or, if `corrected` for popularity,
    `(co_like_count - co_like_discount) / sqrt(like_count[row] * like_count[rows])`.
    """
    lists, like_counts = dataset.models.co_like_lists, dataset.rating_matrix.like_counts
    # A slice gives an empty result for a movie without a list.
    index = int(corrected), slice(row, row + 1)
    is_valid = lists.counts[index] != 0
    rows = lists.rows[index][is_valid].astype(np.intp)
    co_like_counts = lists.counts[index][is_valid].astype(int)
    if corrected:
        excess = co_like_counts - dataset.parameters.get(NeighborListParameters).co_like_discount
        return rows, excess / np.sqrt(float(like_counts[row]) * like_counts[rows]), co_like_counts
    return rows, co_like_counts / max(like_counts[row], 1), co_like_counts
