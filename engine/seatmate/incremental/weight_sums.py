"""Sums of item-item weights over the user's movies, weighted by preference."""

import numpy as np

from seatmate.incremental.active_user import ActiveUser, ChangeTracker
from seatmate.model.item_weights import ItemWeights
from seatmate.model.preferences import PREFERENCE_SCALE
from seatmate.util.types import Floats, Integers, Rows


def _compute_low_rank_sums(
    item_weights: ItemWeights,
    embedding_sum: Floats,
    rows: Rows | slice,
    coefficients: Floats | Integers,
) -> Floats:
    """Project `embedding_sum` onto the items, and remove each of `rows`' weight on itself."""
    sums = item_weights.project_to_items(item_weights.component_gains * embedding_sum)
    sums[rows] -= item_weights.low_rank_diagonal[rows] * coefficients
    return sums


def compute_weight_sums(item_weights: ItemWeights, rows: Rows, coefficients: Floats) -> Floats:
    """Return `coefficients @ (low_rank + sparse)[rows]`, shape (len(item_weights),)."""
    embedding_sum = coefficients @ item_weights.embeddings[rows]
    sums = _compute_low_rank_sums(item_weights, embedding_sum, rows, coefficients)
    sums += item_weights.sum_sparse_weights(rows, coefficients) / item_weights.sparse_scales_float64
    return sums


class ItemWeightSums:
    """For each item `j`, `sum(preference_weight[i] * weight[i, j])` over the user's `i != j`.

    A rating updates two running sums: one of item embeddings and one of sparse weights.
    """

    def __init__(self, item_weights: ItemWeights, user: ActiveUser) -> None:
        self._item_weights = item_weights
        self._preferences = ChangeTracker(user.preference_weights[: len(item_weights)])
        # Sums of float16 values are exact in float64, so removing a rating restores them exactly.
        self._embedding_sum = np.zeros(len(item_weights.component_gains))
        self._sparse_sums = np.zeros(len(item_weights))
        self._cached_sums: tuple[Floats, Floats] | None = None

    def get_sums(self) -> tuple[Floats, Floats]:
        """Return the low-rank sums and the sparse sums, each of shape (len(item_weights),)."""
        self._apply_changes()
        if self._cached_sums is None:
            low_rank_sums = _compute_low_rank_sums(
                self._item_weights, self._embedding_sum, slice(None), self._preferences.snapshot
            )
            sparse_sums = self._sparse_sums / self._item_weights.sparse_scales_float64
            self._cached_sums = low_rank_sums / PREFERENCE_SCALE, sparse_sums / PREFERENCE_SCALE
        return self._cached_sums

    def compute_terms(self, row: int, source_rows: Rows) -> Floats:
        """Return what `source_rows` add to both sums at `row`, shape (2, len(source_rows))."""
        self._apply_changes()
        low_rank_weights = self._item_weights.compute_low_rank_weights(row, source_rows)
        weights = np.array(
            [low_rank_weights, self._item_weights.compute_sparse_weights(row)[source_rows]]
        )
        return np.asarray(weights * self._preferences.snapshot[source_rows] / PREFERENCE_SCALE)

    def _apply_changes(self) -> None:
        rows, old_weights, new_weights = self._preferences.pop_changes()
        if len(rows):
            changes = (new_weights - old_weights).astype(float)
            self._embedding_sum += np.einsum(
                "i,ij->j", changes, self._item_weights.embeddings[rows]
            )
            self._sparse_sums += self._item_weights.sum_sparse_weights(rows, changes)
            self._cached_sums = None
