"""Directors and actors. A value is a person's index in the catalog's `Facts`."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from seatmate.catalog.facts import encode_contributors
from seatmate.catalog.titles import tokenize_text
from seatmate.features.base import Feature, FilterField
from seatmate.util.arrays import expand_ranges, gather_short_segments
from seatmate.util.errors import InputError
from seatmate.util.types import Floats, Indices, Integers, Mask, Rows

# A partial name resolves to a person who is this many times as popular as the next match.
MIN_POPULARITY_RATIO = 3
MAX_COMPARED_NAMES = 200
MAX_SUGGESTED_NAMES = 5
# Search matches names from this many letters, and ranks the movies of this many people.
MIN_QUERY_LETTERS = 3
MAX_MATCHED_PEOPLE = 20
# Relevance on the scale of title search, set by trying queries: for a director's movie, for an
# actor's, and the offset where the last token is only a prefix of the name.
DIRECTOR_RELEVANCE = -1.0
ACTOR_RELEVANCE = -3.5
PREFIX_RELEVANCE = -4.0


class CreditFeature(Feature):
    """Base class of the features whose values are people. Xᵀ is the catalog's credit index."""

    @property
    def is_available(self) -> bool:
        """Whether IMDb's facts are joined."""
        return len(self.catalog.facts) > 0

    @property
    def value_count(self) -> int:
        """The number of credited people."""
        return self.catalog.credit_index.person_count

    def describe_value(self, value: int) -> str:
        """Return the name of the person with index `value`."""
        return self.catalog.facts.get_name(value)

    @cached_property
    def query_terms(self) -> Mapping[str, str]:
        """No terms: names are too many to complete, and `find_values` resolves partial ones."""
        return {}

    def find_values(self, text: str) -> Indices:
        """Return everyone whose full name is `text`, or else the dominant partial match."""
        tokens, index = tokenize_text(text), self.catalog.credit_index
        people = index.find_people(tokens)[:MAX_COMPARED_NAMES]
        if not len(people):
            raise InputError(f"No director or actor in this catalog is called {text!r}.")
        names = [self.describe_value(person) for person in people.tolist()]
        is_full_match = [len(tokens) > 1 and tokenize_text(name) == tokens for name in names]
        if any(is_full_match):
            return people[is_full_match]
        if (
            len(people) > 1
            and index.popularity[people[0]] < MIN_POPULARITY_RATIO * index.popularity[people[1]]
        ):
            examples = ", ".join(names[:MAX_SUGGESTED_NAMES])
            raise InputError(f"Who is {text!r}? Give a full name, such as: {examples}.")
        return people[:1]


class PersonFeature(CreditFeature):
    """Credits in either role, for filters and search."""

    name = "person"
    filter_fields = (FilterField("person", "by"),)

    def gather_values(self, rows: Rows) -> tuple[Indices, Integers]:
        """Return the concatenated people of `rows`, and the count for each row."""
        return gather_short_segments(
            self.catalog.facts.credits, self.catalog.facts.credit_offsets, rows
        )

    def gather_rows(self, values: Indices) -> tuple[Rows, Integers]:
        """Return the concatenated rows of the people `values`, and the count for each person."""
        index = self.catalog.credit_index
        return gather_short_segments(index.rows, index.person_offsets, values)

    def gather_credits(self, people: Indices) -> tuple[Rows, Mask]:
        """Return the row of every credit of `people`, and whether it is a director's credit."""
        acted, directed = (
            self.catalog.credit_index.gather_rows(encode_contributors(people, is_director))[0]
            for is_director in (False, True)
        )
        rows = np.concatenate([acted, directed])
        return rows, np.arange(len(rows)) >= len(acted)

    def rank_people(self, tokens: list[str]) -> list[tuple[int, float]]:
        """Return (person, relevance offset) for the names that match `tokens`, best first."""
        if len("".join(tokens)) < MIN_QUERY_LETTERS:
            return []
        index = self.catalog.credit_index
        prefix_matches = index.find_people(tokens, allow_prefix=True)[:MAX_MATCHED_PEOPLE]
        exact_matches = index.find_people(tokens)[:MAX_MATCHED_PEOPLE]
        offsets = dict.fromkeys(prefix_matches.tolist(), PREFIX_RELEVANCE)
        offsets |= dict.fromkeys(exact_matches.tolist(), 0.0)
        people = sorted(offsets, key=lambda p: -(np.log1p(index.popularity[p]) + offsets[p]))
        return [(person, offsets[person]) for person in people]

    def match_query(self, tokens: list[str]) -> Iterator[tuple[Rows, Floats]]:
        """Yield the rows of the people whose names match `tokens`, with their relevance."""
        if not (matches := self.rank_people(tokens)):
            return
        people, offsets = map(np.array, zip(*matches, strict=True))
        for is_director, relevance in ((True, DIRECTOR_RELEVANCE), (False, ACTOR_RELEVANCE)):
            rows, counts = self.catalog.credit_index.gather_rows(
                encode_contributors(people, is_director)
            )
            yield rows, np.repeat(offsets + relevance, counts)

    def match_token(self, token: str) -> Rows:
        """Return the rows of everyone whose name has the word `token`."""
        if len(token) < MIN_QUERY_LETTERS:
            return super().match_token(token)
        return self.gather_rows(self.catalog.credit_index.name_index.find_exact(token))[0]


class RoleFeature(CreditFeature):
    """Base class of the credits in one role."""

    is_director: ClassVar[bool]
    has_long_tail = True
    preference_template = "{}"

    def gather_values(self, rows: Rows) -> tuple[Indices, Integers]:
        """Return the concatenated people of `rows` in this role, and the count for each row."""
        facts = self.catalog.facts
        cast_starts = facts.credit_offsets[rows] + facts.director_counts[rows].astype(np.int64)
        if self.is_director:
            starts, ends = facts.credit_offsets[rows], cast_starts
        else:
            starts, ends = cast_starts, facts.credit_offsets[rows + 1]
        counts = ends - starts
        return facts.credits[expand_ranges(starts, counts)], counts

    def gather_rows(self, values: Indices) -> tuple[Rows, Integers]:
        """Return the concatenated rows of the people `values` in this role, and their counts."""
        return self.catalog.credit_index.gather_rows(encode_contributors(values, self.is_director))


class DirectorFeature(RoleFeature):
    """A movie's directors."""

    name = "director"
    is_director = True
    preference_prior = 0.1
    max_list_fraction = 0.65
    movies_template = "films by {}"
    similarity_weight = 1.2
    shared_template = "is by {}"
    design_scale = 1.5

    def compute_design_entries(self, rows: Rows) -> Floats:
        """Return `design_scale` ÷ √(director count), so co-directors have the norm of one."""
        director_counts = self.catalog.facts.director_counts[rows]
        return np.asarray(self.design_scale / np.sqrt(director_counts.astype(float)))


class ActorFeature(RoleFeature):
    """A movie's billed cast."""

    name = "actor"
    is_director = False
    preference_prior = 0.005
    max_list_fraction = 0.5
    movies_template = "films with {}"
    similarity_weight = 1.0
    max_shared_values = 3
    shared_template = "stars {}"
    design_scale = 0.25
