"""Dictionary encoding for features that have few distinct combinations of values."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seatmate.catalog.movies import Catalog
from seatmate.features.base import Feature, SimilarityFunction
from seatmate.util.types import Floats, Indices, Integers, Mask, Rows

_MIN_NORM = 1e-9


class GroupedFeature(Feature):
    """A feature with X = `membership[groups]`, where a group is one combination of values.

    Products with X cost one pass over the movies and one small dense product, and X itself is
    never materialized.
    """

    def __init__(self, catalog: Catalog) -> None:
        super().__init__(catalog)
        self._rows_by_value: dict[int, Rows] = {}

    @property
    @abstractmethod
    def groups(self) -> Indices:
        """The group of each movie, shape (movie_count,)."""

    @property
    @abstractmethod
    def membership(self) -> Mask:
        """Whether each group has each value, shape (group_count, value_count)."""

    @property
    @abstractmethod
    def value_names(self) -> Sequence[str]:
        """The display name of each value."""

    @property
    def value_count(self) -> int:
        """The length of `value_names`."""
        return len(self.value_names)

    def describe_value(self, value: int) -> str:
        """Return `value_names[value]`."""
        return self.value_names[value]

    def gather_values(self, rows: Rows) -> tuple[Indices, Integers]:
        """Return the concatenated value indices of `rows`, and the count for each row."""
        membership = self.membership[self.groups[rows]]
        return membership.nonzero()[1], membership.sum(axis=1)

    def get_rows(self, value: int) -> Rows:
        """Return the rows that have `value`, in ascending order. The array is cached."""
        if value not in self._rows_by_value:
            self._rows_by_value[value] = np.flatnonzero(self.membership[:, value][self.groups])
        return self._rows_by_value[value]

    def sum_by_value(self, rows: Rows, weights: Floats) -> tuple[Indices, Floats]:
        """Return every value index, and X[rows]ᵀ · `weights`."""
        return np.arange(self.value_count), weights @ self._float_membership[self.groups[rows]]

    def sum_catalog_by_value(self, weights: Floats) -> Floats:
        """Return Xᵀ · `weights`, shape (value_count,), for `weights` of shape (movie_count,)."""
        return self.sum_by_group(weights) @ self._float_membership

    def sum_by_group(self, weights: Floats) -> Floats:
        """Return the sum of `weights`, shape (movie_count,), over the movies of each group."""
        return np.asarray(np.bincount(self.groups, weights, len(self.membership)), float)

    def build_similarity(self, popularity: Floats) -> SimilarityFunction:
        """Return the IDF-weighted cosine between rows of X, as a function of a row.

        idf = log(1 + Σ w ÷ (Xᵀ · w + 1)), where w = `popularity` + 1
        """
        group_weights = self.sum_by_group(popularity + 1)
        idf = np.log1p(group_weights.sum() / (group_weights @ self.membership + 1))
        vectors = self._float_membership * np.sqrt(idf)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(_MIN_NORM)
        return lambda row: (vectors @ vectors[self.groups[row]])[self.groups]

    @cached_property
    def _float_membership(self) -> Floats:
        return self.membership.astype(float)
