"""The interface that filters, search, calibration, training and reports use to read metadata."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from seatmate.catalog.facts import format_facts_hint
from seatmate.catalog.movies import Catalog
from seatmate.catalog.titles import compute_title_key
from seatmate.util.arrays import compute_offsets, gather_short_segments
from seatmate.util.errors import InputError
from seatmate.util.types import Floats, Indices, Integers, Rows

# Maps a row to every movie's similarity to it, shape (movie_count,), or to None if undefined.
type SimilarityFunction = Callable[[int], Floats | None]


@dataclass(frozen=True)
class FilterField:
    """A field of `Filters` that holds names of a feature's values."""

    name: str
    keyword: str  # sets the field in a query, as `keyword:value`
    is_exclusion: bool = False  # movies must lack the values, instead of having them
    label_template: str = "{}"  # display text for a name in the field
    bare_term_field: str | None = None  # the field that a name sets in a query, without a keyword
    allows_alternatives: bool = False  # a name can be "A or B", which either value satisfies


class Feature(ABC):
    """A binary matrix X of shape (movie_count, value_count), derived from a `Catalog`.

    A subclass implements `value_count`, `gather_values` and `describe_value`, and opts in to each
    consumer through the class attributes. Constructors do no work: arrays are computed on first
    use, so that a feature costs nothing at launch.
    """

    name: ClassVar[str]

    # Filters and queries.
    filter_fields: ClassVar[tuple[FilterField, ...]] = ()

    # Calibration. The prior odds that a user prefers any one value; 0 disables detection.
    preference_prior: ClassVar[float] = 0.0
    # Whether the prior is multiplied by the value's base rate, which suits a long tail of values.
    has_long_tail: ClassVar[bool] = False
    # The fewest likes that can establish a preference.
    min_preference_count: ClassVar[int] = 2
    # Whether a preference covers only the period of the likes, as "classic Japanese films" does.
    is_period_specific: ClassVar[bool] = False
    # Upper bound on the fraction of a list that one preference can claim.
    max_list_fraction: ClassVar[float] = 1.0
    # Display text for a value's name, after "Because you like" and after "Your taste for".
    movies_template: ClassVar[str] = "{} films"
    preference_template: ClassVar[str] = "{} films"

    # Similar movies. The weight in the mean similarity; 0 omits the feature.
    similarity_weight: ClassVar[float] = 0.0
    # Number of shared values at which the default similarity reaches 1.
    max_shared_values: ClassVar[int] = 1
    # Display text for the values that two movies share, after "Like Alien, it"; "" omits them.
    shared_template: ClassVar[str] = ""

    # The cold-start regression. The entry of X in its design matrix; 0 omits the feature.
    design_scale: ClassVar[float] = 0.0

    # The taste report. Ordinal values are listed in index order, and others by rating count.
    is_reported: ClassVar[bool] = False
    is_ordinal: ClassVar[bool] = False
    # If set, only this many values are listed, and none that has a single rating.
    max_reported_values: ClassVar[int | None] = None

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    @property
    def is_available(self) -> bool:
        """Whether the catalog has the columns that this feature reads."""
        return True

    def format_unavailable_message(self) -> str:
        """Return one line on how to install the data that `is_available` requires."""
        return format_facts_hint()

    @property
    @abstractmethod
    def value_count(self) -> int:
        """The number of columns of X."""

    @abstractmethod
    def gather_values(self, rows: Rows) -> tuple[Indices, Integers]:
        """Return the concatenated value indices of `rows`, and the count for each row."""

    @abstractmethod
    def describe_value(self, value: int) -> str:
        """Return the display name of the value with index `value`."""

    def gather_rows(self, values: Indices) -> tuple[Rows, Integers]:
        """Return the concatenated rows that have each of `values`, and the count for each value."""
        return gather_short_segments(*self._transpose, values)

    def get_rows(self, value: int) -> Rows:
        """Return the distinct rows that have `value`, in ascending order."""
        return np.unique(self.gather_rows(np.array([value]))[0]).astype(np.intp)

    def get_values(self, row: int) -> Indices:
        """Return the value indices of the movie at `row`."""
        return self.gather_values(np.array([row]))[0]

    def get_distinctive_values(self, row: int) -> Indices:
        """Return the values of `row` that are worth naming when another movie shares them."""
        return self.get_values(row)

    def gather_all_entries(self) -> tuple[Rows, Indices]:
        """Return the row and the value index of every nonzero entry of X, in row order."""
        rows = np.arange(len(self.catalog))
        values, counts = self.gather_values(rows)
        return np.repeat(rows, counts), values

    def sum_by_value(self, rows: Rows, weights: Floats) -> tuple[Indices, Floats]:
        """Return X[rows]ᵀ · `weights` as (value indices, sums). Omitted values have a sum of 0."""
        values, counts = self.gather_values(rows)
        distinct_values, inverse = np.unique(values, return_inverse=True)
        return distinct_values, np.asarray(np.bincount(inverse, np.repeat(weights, counts)), float)

    def sum_catalog_by_value(self, weights: Floats) -> Floats:
        """Return Xᵀ · `weights`, shape (value_count,), for `weights` of shape (movie_count,)."""
        values, counts = self.gather_values(np.arange(len(self.catalog)))
        return np.asarray(np.bincount(values, np.repeat(weights, counts), self.value_count), float)

    @cached_property
    def query_terms(self) -> Mapping[str, str]:
        """The value names that queries recognize and complete, by title key."""
        names = map(self.describe_value, range(self.value_count))
        return {compute_title_key(name): name for name in names}

    def get_synonym_terms(self) -> Mapping[str, str]:
        """Return further `query_terms`, which are recognized even if the feature is unavailable."""
        return {}

    def find_values(self, text: str) -> Indices:
        """Return the indices of the values that `text` names, or raise `InputError` if none."""
        names = [self.describe_value(value) for value in range(self.value_count)]
        values = [
            value
            for value, name in enumerate(names)
            if compute_title_key(name) == compute_title_key(text)
        ]
        if not values:
            raise InputError(f"{text!r} is not a {self.name} here. There are: {', '.join(names)}.")
        return np.array(values)

    def match_query(self, tokens: list[str]) -> Iterator[tuple[Rows, Floats]]:
        """Yield the rows whose values match all of a search's `tokens`, with their relevance."""
        return iter(())

    def match_token(self, token: str) -> Rows:
        """Return the rows whose values match `token`, one word of a search that has several."""
        return np.zeros(0, np.intp)

    def derive_preference_features(self, movie_weights: Floats) -> list[Feature]:
        """Return the features in which calibration looks for preferences.

        `movie_weights`, shape (movie_count,), is the population's distribution over movies.
        """
        return [self] if self.preference_prior else []

    def build_similarity(self, popularity: Floats) -> SimilarityFunction:
        """Return min(shared value count ÷ `max_shared_values`, 1) as a function of a row.

        `popularity`, shape (movie_count,), is for overrides that weight values by their frequency.
        """

        def compute_similarities(row: int) -> Floats:
            rows, _ = self.gather_rows(self.get_values(row))
            shared_counts = np.bincount(rows, minlength=len(self.catalog))
            return np.minimum(shared_counts / self.max_shared_values, 1)

        return compute_similarities

    def compute_design_entries(self, rows: Rows) -> Floats:
        """Return the design matrix's entry for one value of each of `rows`."""
        return np.full(len(rows), self.design_scale)

    @cached_property
    def _transpose(self) -> tuple[Rows, Integers]:
        """The CSR indices and offsets of Xᵀ."""
        rows, values = self.gather_all_entries()
        offsets = compute_offsets(np.bincount(values, minlength=self.value_count))
        return rows[np.argsort(values, kind="stable")], offsets
