"""The base class of the features that read a `LabelColumn` of Wikidata's metadata."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from seatmate.catalog.columns import LabelColumn
from seatmate.catalog.movies import Catalog
from seatmate.catalog.titles import compute_title_key
from seatmate.catalog.wiki import format_wiki_hint
from seatmate.features.base import Feature, SimilarityFunction
from seatmate.util.arrays import gather_short_segments
from seatmate.util.errors import InputError
from seatmate.util.types import Floats, Indices, Integers, Rows

# A label with at least this base rate, such as English, is never a preference or a reason.
MAJORITY_RATE = 0.4
# A label needs this many movies to be recognized in a query without a keyword.
MIN_QUERY_TERM_MOVIES = 10
MAX_LISTED_NAMES = 8
_MIN_NORM = 1e-9


class LabelFeature(Feature):
    """A feature whose matrix and transpose are stored. Values descend by frequency."""

    plural_name: ClassVar[str]
    # Other names that filters accept, each with the name of its value.
    synonyms: ClassVar[Mapping[str, str]] = {}
    # The further values that a name covers in a filter, as Germany covers West Germany.
    narrower_names: ClassVar[Mapping[str, tuple[str, ...]]] = {}

    def __init__(self, catalog: Catalog, skipped_values: Indices | None = None) -> None:
        """`sum_by_value` omits `skipped_values`, so that they are never preferences."""
        super().__init__(catalog)
        self._skipped_values = skipped_values

    @property
    @abstractmethod
    def column(self) -> LabelColumn:
        """The labels of each movie."""

    @property
    def is_available(self) -> bool:
        """Whether Wikidata's metadata is joined."""
        return len(self.catalog.wiki) > 0

    def format_unavailable_message(self) -> str:
        """Return one line on how to install Wikidata's metadata."""
        return format_wiki_hint(self.plural_name.capitalize())

    @property
    def value_count(self) -> int:
        """The number of distinct labels."""
        return len(self.column.value_offsets) - 1

    def describe_value(self, value: int) -> str:
        """Return the label with index `value`."""
        return self.column.names[value]

    def gather_values(self, rows: Rows) -> tuple[Indices, Integers]:
        """Return the concatenated value indices of `rows`, and the count for each row."""
        return gather_short_segments(self.column.values, self.column.offsets, rows)

    def gather_rows(self, values: Indices) -> tuple[Rows, Integers]:
        """Return the concatenated rows that have each of `values`, and the count for each value."""
        return gather_short_segments(self.column.rows, self.column.value_offsets, values)

    def get_rows(self, value: int) -> Rows:
        """Return the rows that have `value`, in ascending order."""
        start, end = self.column.value_offsets[value : value + 2]
        return self.column.rows[start:end].astype(np.intp)

    def sum_by_value(self, rows: Rows, weights: Floats) -> tuple[Indices, Floats]:
        """Return the nonzero entries of X[rows]ᵀ · `weights` as (value indices, sums)."""
        values, counts = self.gather_values(rows)
        sums = np.bincount(values, np.repeat(weights, counts), self.value_count).astype(float)
        if self._skipped_values is not None:
            sums[self._skipped_values] = 0
        values = np.flatnonzero(sums)
        return values, sums[values]

    def sum_catalog_by_value(self, weights: Floats) -> Floats:
        """Return Xᵀ · `weights`, shape (value_count,), for `weights` of shape (movie_count,)."""
        # Every label has a movie, so no segment is empty.
        return np.add.reduceat(weights[self.column.rows], self.column.value_offsets[:-1])

    @cached_property
    def query_terms(self) -> Mapping[str, str]:
        """The labels with at least `MIN_QUERY_TERM_MOVIES` movies, by title key."""
        count = np.count_nonzero(np.diff(self.column.value_offsets) >= MIN_QUERY_TERM_MOVIES)
        return {compute_title_key(name): name for name in self.column.names[:count]}

    def find_values(self, text: str) -> Indices:
        """Return the values that `text` names or covers.

        The result is empty for a known synonym that no movie has, and any other unknown name
        raises `InputError`.
        """
        name = self.get_synonym_terms().get(compute_title_key(text))
        if name is None and compute_title_key(text) not in self._value_by_key:
            examples = ", ".join(self.column.names[:MAX_LISTED_NAMES])
            raise InputError(f"No film here has the {self.name} {text!r}. Examples: {examples}.")
        keys = map(compute_title_key, [name or text, *self.narrower_names.get(name or "", ())])
        return np.array([self._value_by_key[key] for key in keys if key in self._value_by_key], int)

    def get_synonym_terms(self) -> Mapping[str, str]:
        """Return the names in `synonyms` and `narrower_names`, by the title key of each form."""
        names = {name: name for name in (*self.synonyms.values(), *self.narrower_names)}
        return {compute_title_key(form): name for form, name in {**names, **self.synonyms}.items()}

    def derive_preference_features(self, movie_weights: Floats) -> list[Feature]:
        """Return a copy that skips the values whose base rate is at least `MAJORITY_RATE`."""
        if not self.preference_prior:
            return []
        base_rates = self.sum_catalog_by_value(movie_weights)
        return [type(self)(self.catalog, np.flatnonzero(base_rates >= MAJORITY_RATE))]

    def get_distinctive_values(self, row: int) -> Indices:
        """Return the values of `row` that fewer than `MAJORITY_RATE` of labeled movies have."""
        values = self.get_values(row)
        movie_counts = self.column.value_offsets[values + 1] - self.column.value_offsets[values]
        return values[movie_counts < MAJORITY_RATE * self._labeled_movie_count]

    def build_similarity(self, popularity: Floats) -> SimilarityFunction:
        """Return the IDF-weighted cosine between rows of X, or None for a row without labels.

        idf = log(1 + Σ w ÷ (Xᵀ · w + 1)), where w = `popularity` + 1
        """
        weights, movie_count = popularity + 1, len(self.catalog)
        idf = np.log1p(weights.sum() / (self.sum_catalog_by_value(weights) + 1))
        entry_idf = np.repeat(idf, np.diff(self.column.value_offsets))
        norms = np.sqrt(np.bincount(self.column.rows, entry_idf, movie_count)).clip(_MIN_NORM)

        def compute_similarities(row: int) -> Floats | None:
            if not len(values := self.get_values(row)):
                return None
            products = np.zeros(movie_count)
            for value in values.tolist():
                products[self.get_rows(value)] += idf[value] / norms[row]
            return np.asarray(products / norms)

        return compute_similarities

    @cached_property
    def _value_by_key(self) -> dict[str, int]:
        """The most frequent value for each title key."""
        keys = list(map(compute_title_key, self.column.names))
        return {keys[value]: value for value in reversed(range(len(keys)))}

    @cached_property
    def _labeled_movie_count(self) -> int:
        return int(np.count_nonzero(np.diff(self.column.offsets)))
