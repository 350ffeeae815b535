"""Release decades."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seatmate.features.base import Feature, SimilarityFunction
from seatmate.features.grouped import GroupedFeature
from seatmate.util.types import Floats, Indices, Mask

# Design choice: the difference in release years at which similarity falls to 1/e.
SIMILARITY_DECAY_YEARS = 12


class EraFeature(GroupedFeature):
    """The decade of release. A movie with an unknown year has no value."""

    name = "era"
    similarity_weight = 1.2
    is_reported = True
    is_ordinal = True

    @cached_property
    def groups(self) -> Indices:
        """Each movie's year ÷ 10, rounded down, shape (movie_count,). Group 0 is unknown."""
        return (self.catalog.years // 10).astype(np.intp)

    @cached_property
    def value_groups(self) -> list[list[int]]:
        """The groups that each value covers: one for each decade in the catalog, ascending."""
        return [[group] for group in np.flatnonzero(np.bincount(self.groups)).tolist() if group > 0]

    @cached_property
    def membership(self) -> Mask:
        """`value_groups` as a matrix, shape (group_count, value_count)."""
        membership = np.zeros((self.groups.max() + 1, len(self.value_groups)), bool)
        for value, groups in enumerate(self.value_groups):
            membership[groups, value] = True
        return membership

    @cached_property
    def value_names(self) -> Sequence[str]:
        """Names such as "1950s"."""
        return [" and ".join(f"{group}0s" for group in groups) for groups in self.value_groups]

    def derive_preference_features(self, movie_weights: Floats) -> list[Feature]:
        """Return the feature that also has pairs of consecutive decades."""
        return [EraSpanFeature(self.catalog)]

    def build_similarity(self, popularity: Floats) -> SimilarityFunction:
        """Return exp(−|year difference| ÷ `SIMILARITY_DECAY_YEARS`) as a function of a row."""
        years = self.catalog.years

        def compute_similarities(row: int) -> Floats | None:
            if not years[row]:
                return None
            return np.asarray(np.exp(-np.abs(years - years[row]) / SIMILARITY_DECAY_YEARS))

        return compute_similarities


class EraSpanFeature(EraFeature):
    """Spans of one decade or two consecutive decades."""

    preference_prior = 0.002
    # A few likes often share a decade because they share a director, a country or a movement.
    min_preference_count = 5
    max_list_fraction = 0.8
    movies_template = "films of the {}"
    preference_template = "the {}"

    @cached_property
    def value_groups(self) -> list[list[int]]:
        """Each decade in the catalog, followed by each consecutive pair."""
        decades = super().value_groups
        return decades + [[group, group + 1] for (group,) in decades if [group + 1] in decades]
