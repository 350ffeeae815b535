"""The query syntax, which mixes filters with search terms, and its autocompletion."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from seatmate.catalog.titles import compute_title_key
from seatmate.features.registry import FeatureSet, list_filter_fields
from seatmate.search.filters import ALTERNATIVE_SEPARATOR, MAX_VIEWER_AGE, Filters, compute_list_key
from seatmate.search.quantities import (
    RUNTIME_PATTERN,
    STARS_PATTERN,
    is_lower_bound,
    parse_min_stars,
    parse_runtime,
    parse_year_token,
)
from seatmate.util.arrays import select_top_k
from seatmate.util.types import Floats
lazy from seatmate.streaming.availability import compute_service_key

_FILMS_ONLY = re.compile(r"(?:film|movie)s[ -]only(?!\S)", re.IGNORECASE)
_TOKEN = re.compile(
    rf'(?:\w+:)?"[^"]*"?|{STARS_PATTERN}|{RUNTIME_PATTERN}|{_FILMS_ONLY.pattern}|\S+', re.IGNORECASE
)
_RUNTIME_PREFIX = re.compile(r"[<>]\d+m?i?")
_LIST_FIELDS_BY_KEYWORD = {"from": "from_lists", "not": "not_from"}
_FULL_TEXT_KEYWORDS = ("about", "keyword")
_UNSEEN = "unseen"
_SERVICE_KEYWORD = "on"
# Each is the name of a boolean field of `Filters`, and is a filter wherever it stands unquoted.
_FLAG_WORDS = ("streaming", "available")
_MOVIE_WORDS = frozenset({"film", "films", "movie", "movies"})
# Dropped if they are all that remains, as in "a thriller from the 70s".
_FILLER_WORDS = _MOVIE_WORDS | {"a", "an", "the", "from", "in", "of", "and", "or", "about", "set"}
# The longest term, such as "World War II", in tokens.
MAX_TERM_LENGTH = 3
# Several words that start the title of one of this many most popular movies are a title search.
PROTECTED_TITLE_COUNT = 3_000

# The name of a field of `Filters`, and a value for it.
type _Condition = tuple[str, str | bool]


class QueryParser:
    """Extracts `Filters` from queries, using the keywords and value names of `features`.

    `popularity`, shape (movie_count,), selects the titles that take precedence over filters.
    """

    def __init__(self, features: FeatureSet, popularity: Floats) -> None:
        self._catalog, self._popularity = features.catalog, popularity
        # By keyword: the field that it sets, and the feature's value names by title key.
        self._feature_keywords = {}
        # By title key: the condition that a term sets without a keyword. The first feature wins.
        self._bare_terms: dict[str, _Condition] = {_UNSEEN: ("unseen", True)}
        self._alternative_fields = {
            f.name for _, f in list_filter_fields() if f.allows_alternatives
        }
        # The fields that a query of one term sets. Other terms are often a title, as Brazil is.
        self._single_term_fields = {"genres", *(["language"] if len(self._catalog.wiki) else [])}
        for feature_class, field in list_filter_fields():
            feature = features[feature_class]
            terms = {**feature.query_terms, **feature.get_synonym_terms()}
            self._feature_keywords[field.keyword] = field.name, terms
            if field.bare_term_field:
                for key, name in terms.items():
                    self._bare_terms.setdefault(key, (field.bare_term_field, name))

    def parse_query(
        self, query: str, base_filters: Filters, *, is_description: bool = False
    ) -> tuple[Filters, str]:
        """Return `base_filters` extended by the filters in `query`, and the remaining search terms.

        A bare term, such as a genre, a language or "unseen", can be part of a title. It is a filter
        beside an explicit filter, in a query of several terms and nothing else, and always if
        `is_description`. A genre or a language is also a filter on its own. Except in a
        description, the start of a popular title stays a search, and quoted words always do.
        """
        filters, tokens, has_explicit_filter = base_filters, [], False
        for token in _TOKEN.findall(query):
            if (extended_filters := self._apply_token(filters, token)) is None:
                tokens.append(token)
            else:
                filters, has_explicit_filter = extended_filters, True
        conditions, other_tokens = self._extract_bare_terms(tokens)
        other_words = [token.lower() for token in other_tokens]
        has_only_terms = _FILLER_WORDS.issuperset(other_words) and (
            len(conditions) + sum(word in _MOVIE_WORDS for word in other_words) > 1
            or any(ALTERNATIVE_SEPARATOR in str(value) for _, value in conditions)
            or (
                set(other_words) <= {"or"}
                and any(name in self._single_term_fields for name, _ in conditions)
            )
        )
        if not is_description:
            if not (has_explicit_filter or (has_only_terms and conditions)):
                return base_filters, query
            if self._is_title_prefix(tokens):
                return filters, " ".join(tokens) if has_explicit_filter else query
        for condition in conditions:
            filters = _add_condition(filters, *condition)
        if _FILLER_WORDS.issuperset(other_words):
            return filters, ""
        if is_description:
            other_tokens = _strip_filler_words(other_tokens)
        return filters, " ".join(other_tokens)

    def has_filters(self, query: str) -> bool:
        """Return whether `query` contains a filter."""
        return bool(self.parse_query(query, Filters())[0])

    def complete_query(
        self, query: str, list_names: Iterable[str], service_names: Iterable[str] = ()
    ) -> str | None:
        """Return `query` with its last token completed, or None if it is no filter's prefix."""
        previous_text, _, prefix = query.rpartition(" ")
        if _RUNTIME_PREFIX.fullmatch(prefix):
            candidates = [f"{prefix.rstrip('mi')}min"]
        elif prefix.lower().startswith(f"{_SERVICE_KEYWORD}:"):
            candidates = [
                f"{_SERVICE_KEYWORD}:{compute_service_key(name)}" for name in service_names
            ]
        elif ":" in prefix or prefix.lower() == "from":
            candidates = self._list_keyword_tokens(list_names)
        elif self.has_filters(previous_text):
            candidates = [
                *self._completed_terms,
                *_FLAG_WORDS,
                *self._list_keyword_tokens(list_names),
            ]
        else:
            return None
        for candidate in candidates:
            if prefix and candidate.startswith(prefix.lower()):
                return query + candidate[len(prefix) :]
        return None

    @cached_property
    def _completed_terms(self) -> list[str]:
        """The bare terms as a user types them, without synonyms."""
        return [
            name.lower() if isinstance(name, str) else key
            for key, (_, name) in self._bare_terms.items()
            if name is True or key == compute_title_key(str(name))
        ]

    def _list_keyword_tokens(self, list_names: Iterable[str]) -> list[str]:
        """Return every `keyword:value` token for `list_names` and for the features' terms."""
        list_tokens = [
            f"{keyword}:{compute_list_key(name)}"
            for name in list_names
            for keyword in _LIST_FIELDS_BY_KEYWORD
        ]
        return list_tokens + [
            f"{keyword}:{name.lower().replace(' ', '-')}"
            for keyword, (_, terms) in self._feature_keywords.items()
            for name in terms.values()
        ]

    def _apply_token(self, filters: Filters, token: str) -> Filters | None:
        """Return `filters` extended by `token`, or None if `token` is not an explicit filter.

        An incomplete filter, such as "genre:" or "<", returns `filters` unchanged.
        """
        if minutes := parse_runtime(token):
            if is_lower_bound(token):
                return replace(filters, min_runtime=minutes)
            return replace(filters, max_runtime=minutes)
        if stars := parse_min_stars(token):
            return replace(filters, min_stars=stars)
        if _FILMS_ONLY.fullmatch(token):
            return replace(filters, films_only=True)
        if years := parse_year_token(token):
            return replace(filters, first_year=years[0], last_year=years[1])
        if token.lower() in _FLAG_WORDS:
            return _add_condition(filters, token.lower(), True)
        keyword, colon, value = token.partition(":")
        keyword, value = keyword.lower() if colon else "", value.strip('"')
        if keyword == "age":
            if re.fullmatch(r"[0-9]{1,3}", value) and int(value) <= MAX_VIEWER_AGE:
                return replace(filters, viewer_age=int(value))
            return None if value else filters
        if (keyword, value.lower()) == ("not", "seen"):
            return replace(filters, unseen=True)
        if keyword in _FULL_TEXT_KEYWORDS:
            field_name, name = "keyword", value
        elif keyword == _SERVICE_KEYWORD:
            field_name, name = "services", value
        elif keyword in _LIST_FIELDS_BY_KEYWORD:
            field_name, name = _LIST_FIELDS_BY_KEYWORD[keyword], compute_list_key(value)
        elif keyword in self._feature_keywords:
            field_name, terms = self._feature_keywords[keyword]
            name = terms.get(compute_title_key(value), value)
        else:
            return filters if token in ("<", ">") else None
        return _add_condition(filters, field_name, name) if value else filters

    def _extract_bare_terms(self, tokens: list[str]) -> tuple[list[_Condition], list[str]]:
        """Return the conditions of the bare terms in `tokens`, and the other tokens.

        "or" joins two terms of one field. Otherwise, a second value for a single-valued field is
        not a term.
        """
        conditions: list[_Condition] = []
        other_tokens, start = [], 0
        while start < len(tokens):
            term = self._match_term(tokens, start)
            if term and (_is_repeatable(Filters(), term[0]) or term[0] not in dict(conditions)):
                field_name, value, start = term
                while field_name in self._alternative_fields and (
                    alternative := self._match_alternative(tokens, start, field_name)
                ):
                    value, start = f"{value}{ALTERNATIVE_SEPARATOR}{alternative[0]}", alternative[1]
                conditions.append((field_name, value))
            else:
                other_tokens.append(tokens[start])
                start += 1
        return conditions, other_tokens

    def _match_term(self, tokens: list[str], start: int) -> tuple[str, str | bool, int] | None:
        """Return (field name, value, end index) for the longest unquoted term at `start`."""
        for end in range(min(start + MAX_TERM_LENGTH, len(tokens)), start, -1):
            key = "".join(map(compute_title_key, tokens[start:end]))
            if key in self._bare_terms and not tokens[start].startswith('"'):
                return *self._bare_terms[key], end
        return None

    def _match_alternative(
        self, tokens: list[str], start: int, field_name: str
    ) -> tuple[str | bool, int] | None:
        """Return (value, end index) if "or" and a term of `field_name` follow at `start`."""
        if start == len(tokens) or tokens[start].lower() != "or":
            return None
        term = self._match_term(tokens, start + 1)
        return term[1:] if term and term[0] == field_name else None

    def _is_title_prefix(self, tokens: list[str]) -> bool:
        """Return whether several `tokens` start a popular title, as "french kiss" does."""
        return len(tokens) > 1 and f"\n{compute_title_key(' '.join(tokens))}" in self._popular_keys

    @cached_property
    def _popular_keys(self) -> str:
        """The title keys of the most popular movies, each after a newline."""
        rows = select_top_k(self._popularity, PROTECTED_TITLE_COUNT).tolist()
        return "".join(f"\n{self._catalog.title_keys[row]}" for row in rows)


def _strip_filler_words(tokens: list[str]) -> list[str]:
    """Return `tokens`, which has another word, without leading and trailing filler words."""
    indices = [index for index, token in enumerate(tokens) if token.lower() not in _FILLER_WORDS]
    return tokens[indices[0] : indices[-1] + 1]


def _is_repeatable(filters: Filters, field_name: str) -> bool:
    return field_name == "keyword" or isinstance(getattr(type(filters), field_name), tuple)


def _add_condition(filters: Filters, field_name: str, value: str | bool) -> Filters:
    """Return `filters` with `value` added to a repeatable field, or assigned to another field."""
    new_value: Any = value
    if field_name == "keyword":
        phrases = filters.keyword.split(", ") if filters.keyword else []
        new_value = ", ".join(dict.fromkeys([*phrases, str(value)]))
    elif _is_repeatable(filters, field_name):
        new_value = tuple(dict.fromkeys((*getattr(filters, field_name), value)))
    return replace(filters, **{field_name: new_value})
