"""Original languages: from Wikidata, or without it inferred from titles and directors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from seatmate.catalog.columns import LabelColumn
from seatmate.catalog.language_detection import LANGUAGES, UNKNOWN
from seatmate.features.base import FilterField
from seatmate.features.grouped import GroupedFeature
from seatmate.features.labels import LabelFeature
from seatmate.util.types import Indices, Mask

# Design choices: a director's dominant language must cover this fraction and count of their movies.
MIN_DOMINANT_FRACTION = 0.45
MIN_DOMINANT_COUNT = 2
_COMMON_LANGUAGES = (
    "Arabic Bengali Cantonese Czech Danish Dutch English Finnish French German Greek Hebrew Hindi "
    "Hungarian Icelandic Italian Japanese Korean Mandarin Norwegian Persian Polish Portuguese "
    "Romanian Russian Spanish Swedish Tamil Telugu Thai Turkish"
)


class LanguageFeature(LabelFeature):
    """A movie's original languages."""

    name = "language"
    plural_name = "languages"
    filter_fields = (
        FilterField(
            "language",
            "language",
            label_template="in {}",
            bare_term_field="language",
            allows_alternatives=True,
        ),
    )
    synonyms = frozendict({name: name for name in _COMMON_LANGUAGES.split()}, Farsi="Persian")
    narrower_names = frozendict(
        Chinese=("Mandarin", "Cantonese", "Hokkien", "Taiwanese Hokkien", "Shanghainese"),
        Scandinavian=("Swedish", "Danish", "Norwegian"),
    )
    preference_prior = 0.01
    max_list_fraction = 0.9
    is_period_specific = True
    similarity_weight = 1.0
    shared_template = "is in {}"
    is_reported = True
    max_reported_values = 8

    @property
    def column(self) -> LabelColumn:
        """The main languages of each movie."""
        return self.catalog.wiki.main_languages


class DetectedLanguageFeature(GroupedFeature):
    """The language detected from the original title, overridden by the director's dominant one."""

    name = "language"
    preference_prior = 0.01
    is_period_specific = True
    max_list_fraction = 0.9

    @property
    def is_available(self) -> bool:
        """Whether the catalog lacks Wikidata's languages, which replace these estimates."""
        return not len(self.catalog.wiki)

    @cached_property
    def groups(self) -> Indices:
        """Each movie's 1-based index into `LANGUAGES`, or `UNKNOWN`, shape (movie_count,)."""
        facts, languages = self.catalog.facts, self.catalog.languages.astype(np.intp)
        rows = np.flatnonzero(facts.director_counts)
        if not len(rows):
            return languages
        # A movie's first credit is its first director.
        directors = np.unique(facts.credits[facts.credit_offsets[rows]], return_inverse=True)[1]
        counts = np.zeros((directors.max() + 1, len(self.membership)), np.int32)
        np.add.at(counts, (directors, languages[rows]), 1)
        min_counts = np.maximum(MIN_DOMINANT_FRACTION * counts.sum(axis=1), MIN_DOMINANT_COUNT)
        counts[:, UNKNOWN] = 0
        has_dominant = (counts.max(axis=1) >= min_counts)[directors]
        languages[rows[has_dominant]] = counts.argmax(axis=1)[directors[has_dominant]]
        return languages

    @cached_property
    def membership(self) -> Mask:
        """One-hot rows below a zero row for `UNKNOWN`, shape (value_count + 1, value_count)."""
        return np.eye(len(LANGUAGES) + 1, dtype=bool)[:, 1:]

    @property
    def value_names(self) -> Sequence[str]:
        """The detectable languages."""
        return LANGUAGES
