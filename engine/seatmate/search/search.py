"""Incremental search: each token must match a movie exactly, by prefix or by edit distance."""

import numpy as np

from seatmate.catalog.titles import ARTICLES, compute_title_key, normalize_token, tokenize_text
from seatmate.features.credits import DIRECTOR_RELEVANCE, PersonFeature
from seatmate.features.registry import FeatureSet
from seatmate.search.filters import (
    CatalogTarget,
    Filters,
    ImportedFactsByRow,
    match_imported_directors,
)
from seatmate.search.indexes import SearchIndexes
from seatmate.util.arrays import select_top_k
from seatmate.util.types import Floats, Mask, Rows, Scores

MAX_QUERY_LENGTH = 200
MAX_TOKENS = 16
# Fuzzy matching applies to this many tokens of at least this length. It and full-text matching run
# only if the query has fewer title results than fill a screen.
MAX_FUZZY_TOKENS = 3
MIN_FUZZY_LENGTH = 3
SUFFICIENT_RESULT_COUNT = 20

# score = log(1 + popularity) + relevance. The relevances were set by trying queries: a full title
# outranks a movie that is twelve times as popular, and any title match outranks any tag match.
FULL_TITLE_RELEVANCE = 2.5
TITLE_PREFIX_RELEVANCE = 1.0
WORD_PREFIX_RELEVANCE = -1.0
RELEVANCE_PER_EDIT = -5.0
METADATA_RELEVANCE = -14.0  # for one token that matches a tag or a feature's value
ALTERNATE_TITLE_RELEVANCE = 0.0
KEYWORD_RELEVANCE = -16.0  # for the whole query as a phrase in the full-text index
# Ranks every fuzzy match below every exact one.
FUZZY_OFFSET = -1_000.0
NO_MATCH = np.float32(-np.inf)


def tokenize_query(query: str) -> list[str]:
    """Return the normalized words of `query`, within `MAX_QUERY_LENGTH` and `MAX_TOKENS`."""
    return tokenize_text(query.strip()[:MAX_QUERY_LENGTH])[:MAX_TOKENS]


def is_prefix_match(query: str, text: str) -> bool:
    """Return whether each word of `query`, ignoring articles, is a prefix of a word of `text`."""
    tokens, text_words = _remove_articles(tokenize_text(query)), tokenize_text(text)
    return bool(tokens) and all(
        any(word.startswith(token) for word in text_words) for token in tokens
    )


def _remove_articles(tokens: list[str]) -> list[str]:
    """Return `tokens` without articles, unless it has nothing else."""
    return [token for token in tokens if token not in ARTICLES] or tokens


class SearchEngine:
    """Ranks a catalog's movies for a query. `popularity` has shape (movie_count,)."""

    def __init__(self, features: FeatureSet, indexes: SearchIndexes, popularity: Floats) -> None:
        self._features, self._indexes = features, indexes
        self._log_popularity = np.log1p(popularity).astype(np.float32)

    def search_rows(
        self,
        query: str,
        n: int,
        filters: Filters | None = None,
        imported_facts: ImportedFactsByRow | None = None,
    ) -> tuple[Rows, Mask]:
        """Return the best `n` rows for `query` that pass `filters`, and the fuzzy-match mask.

        The mask, shape (movie_count,), marks the movies that match only if a token is misspelled.
        """
        imported_facts = imported_facts or {}
        scores, is_fuzzy = self._score_movies(query, imported_facts)
        if filters:
            scores[~filters.apply(CatalogTarget(self._features, imported_facts))] = NO_MATCH
        return select_top_k(scores, n), is_fuzzy

    def is_title_match(self, query: str, row: int) -> bool:
        """Return whether each word of `query` is a prefix of a word in a title of `row`."""
        movie = self._features.catalog.get_base_movie(row)
        return is_prefix_match(query, " ".join((movie.title, *movie.other_titles)))

    def _score_movies(self, query: str, imported_facts: ImportedFactsByRow) -> tuple[Scores, Mask]:
        """Return each movie's score or `NO_MATCH`, and the fuzzy-match mask."""
        query = query.strip()[:MAX_QUERY_LENGTH]
        if not query:
            return self._log_popularity.copy(), np.zeros(len(self._log_popularity), bool)
        all_tokens = tokenize_query(query)
        tokens = _remove_articles(all_tokens)
        token_scores = [self._score_token(token, len(tokens) > 1) for token in tokens]
        scores = self._sum_token_scores(token_scores)

        # A title key has no spaces, so "spiderman" matches "Spider-Man".
        key = compute_title_key(query)
        rows = self._indexes.title_keys.find_by_prefix(key)
        scores[rows] = np.maximum(scores[rows], WORD_PREFIX_RELEVANCE) + TITLE_PREFIX_RELEVANCE
        scores[self._indexes.title_keys.find_exact(key)] = FULL_TITLE_RELEVANCE

        for feature in self._features:
            for rows, relevance in feature.match_query(all_tokens):
                np.maximum.at(scores, rows, relevance)
        if not self._features[PersonFeature].is_available:
            rows = match_imported_directors(tokens, imported_facts)
            np.maximum.at(scores, rows, DIRECTOR_RELEVANCE)

        wiki = self._features.catalog.wiki
        np.maximum.at(scores, wiki.alternate_title_keys.find_exact(key), ALTERNATE_TITLE_RELEVANCE)
        has_few_results = np.count_nonzero(scores > METADATA_RELEVANCE) < SUFFICIENT_RESULT_COUNT
        if has_few_results:
            np.maximum.at(scores, wiki.keyword_index.find_phrases(query), KEYWORD_RELEVANCE)
        is_unmatched = scores == NO_MATCH
        if has_few_results:
            self._add_fuzzy_matches(tokens, token_scores)
            np.maximum(scores, self._sum_token_scores(token_scores), out=scores)
        is_fuzzy = is_unmatched & (scores > NO_MATCH)
        scores += self._log_popularity
        scores[is_fuzzy] += FUZZY_OFFSET
        return scores, is_fuzzy

    def _sum_token_scores(self, token_scores: list[Scores]) -> Scores:
        total = np.full(len(self._log_popularity), 0 if token_scores else NO_MATCH, np.float32)
        for scores in token_scores:
            total += scores
        return total

    def _score_token(self, token: str, include_features: bool) -> Scores:
        """Return each movie's relevance to `token`.

        With `include_features`, "nolan batman" matches a director and a title together.
        """
        scores = np.full(len(self._log_popularity), NO_MATCH)
        if include_features:
            for feature in self._features:
                scores[feature.match_token(token)] = METADATA_RELEVANCE
        if len(token) > 1:
            scores[self._indexes.tag_words.find_by_prefix(token)] = METADATA_RELEVANCE
        scores[self._indexes.title_words.find_by_prefix(token)] = WORD_PREFIX_RELEVANCE
        scores[self._indexes.title_words.find_exact(normalize_token(token))] = 0
        return scores

    def _add_fuzzy_matches(self, tokens: list[str], token_scores: list[Scores]) -> None:
        """Update `token_scores` in place for the rarest tokens, the likeliest misspellings."""
        word_index = self._indexes.title_words
        candidates = [
            (token, scores)
            for token, scores in zip(tokens, token_scores, strict=True)
            if len(token) >= MIN_FUZZY_LENGTH and not token.isdigit()
        ]
        candidates.sort(key=lambda candidate: len(word_index.find_by_prefix(candidate[0])))
        for token, scores in candidates[:MAX_FUZZY_TOKENS]:
            for word, edit_distance in word_index.find_similar_words(token):
                rows = word_index.find_exact(word)
                scores[rows] = np.maximum(scores[rows], RELEVANCE_PER_EDIT * edit_distance)
