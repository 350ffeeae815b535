"""Subjects: Wikidata's fine-grained genres and main subjects, such as heist or World War II."""

import re
from collections.abc import Iterator

import numpy as np

from seatmate.catalog.columns import LabelColumn
from seatmate.catalog.titles import compute_title_key
from seatmate.features.base import FilterField
from seatmate.features.labels import LabelFeature
from seatmate.util.types import Floats, Indices, Rows

# The relevance of a subject on the scale of title search, equal to that of a tag.
SUBJECT_RELEVANCE = -14.0
_MOVIE_SUFFIX = re.compile(r" (?:film|movie)s?$")


def shorten_subject(label: str) -> str:
    """Return `label` without a final "film": "heist film" gives "heist"."""
    return _MOVIE_SUFFIX.sub("", label)


class SubjectFeature(LabelFeature):
    """A movie's subjects, without those that repeat a genre of the catalog."""

    name = "subject"
    plural_name = "subjects"
    # A bare subject is a full-text keyword, since many movies lack the subjects that fit them.
    filter_fields = (
        FilterField("subjects", "subject", label_template="subject {}", bare_term_field="keyword"),
    )
    preference_prior = 0.05
    has_long_tail = True
    max_list_fraction = 0.7
    similarity_weight = 1.5
    shared_template = "is listed under {}"
    is_reported = True
    max_reported_values = 15

    @property
    def column(self) -> LabelColumn:
        """The subjects of each movie."""
        return self.catalog.wiki.subjects

    def find_values(self, text: str) -> Indices:
        """Return the subject that `text` names, with or without a final "film"."""
        return super().find_values(shorten_subject(text))

    def match_query(self, tokens: list[str]) -> Iterator[tuple[Rows, Floats]]:
        """Yield the rows of the frequent subject that `tokens` spell, with their relevance."""
        if name := self.query_terms.get(compute_title_key(" ".join(tokens))):
            yield self.get_rows(self.column.names.index(name)), np.array([SUBJECT_RELEVANCE])
