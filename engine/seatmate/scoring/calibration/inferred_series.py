"""The series that training infers from ratings, as a feature for preference detection."""

from collections.abc import Sequence
from functools import cached_property
from typing import override

import numpy as np

from seatmate.features.grouped import GroupedFeature
from seatmate.model.dataset import Dataset
from seatmate.util.types import Indices, Mask


class InferredSeriesFeature(GroupedFeature):
    """Membership of an inferred series, such as James Bond, named after its most popular movie.

    It is not in `FEATURES`, whose features read only the catalog.
    """

    name = "inferred_series"
    preference_prior = 0.02
    max_list_fraction = 0.6
    movies_template = "films from the same series as {}"
    preference_template = "the series of {}"

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset.catalog)
        self._series = dataset.models.inferred_series

    @cached_property
    @override
    def groups(self) -> Indices:
        return np.pad(self._series, (0, len(self.catalog) - len(self._series))).astype(np.intp)

    @cached_property
    @override
    def membership(self) -> Mask:
        # Group 0 holds the movies without a series.
        return np.eye(self.groups.max() + 1, dtype=bool)[:, 1:]

    @cached_property
    @override
    def value_names(self) -> Sequence[str]:
        first_rows = self.membership[self.groups].argmax(axis=0)
        return [self.catalog.titles[row] for row in first_rows.tolist()]
