"""Record linkage of a catalog to IMDb's facts: by IMDb id, else by title and year."""

from collections import defaultdict

import numpy as np

from seatmate.catalog.movies import Catalog
from seatmate.catalog.titles import ARTICLES, compute_key_tokens
from seatmate.datasets.imdb.schema import FactsTable
from seatmate.search.identity import MovieIdentity
from seatmate.search.indexes import SearchIndexes
from seatmate.search.matching import Matcher
from seatmate.search.title_matching import (
    MAX_CANDIDATE_YEAR_GAP,
    MIN_WEIGHT_RATIO,
    MIN_WEIGHT_RATIO_WITHOUT_YEAR,
    SAME_YEAR_WEIGHT,
)
from seatmate.util.types import Indices, Integers, Mask, Rows

# Tuned against MovieLens's links.csv for the starter data. A candidate's weight is its IMDb vote
# count + 1, divided by these if the title match is fuzzy, or if the years differ by more than one.
FUZZY_TITLE_PENALTY = 30
DISTANT_YEAR_PENALTY = 4
# Minimum vote counts for candidates of those two types.
MIN_FUZZY_TITLE_VOTES = 1_000
MIN_DISTANT_YEAR_VOTES = 25_000


def link_movies(
    catalog: Catalog, table: FactsTable, titles: list[str], original_titles: list[str]
) -> tuple[Indices, Mask]:
    """Link `catalog` to `table`, whose unpacked titles are `titles` and `original_titles`.

    Return the table index of each catalog row, or -1; and, for each table record, whether it may
    be in the catalog. The best candidate of an ambiguous row is not linked, but is marked as such.
    """
    table_indices = _find_indices(catalog.imdb_ids, table.facts.imdb_ids)
    is_in_catalog = np.zeros(len(titles), bool)
    is_in_catalog[table_indices[table_indices >= 0]] = True
    unlinked_rows = np.flatnonzero(table_indices < 0)
    if not len(unlinked_rows):
        return table_indices, is_in_catalog
    candidates = _score_candidates(
        catalog, unlinked_rows, table, titles, original_titles, is_in_catalog
    )
    # Greedy assignment, in descending order of each row's best weight.
    for row, weights in sorted(candidates.items(), key=lambda item: -max(item[1].values())):
        available = [
            (weight, index) for index, weight in weights.items() if not is_in_catalog[index]
        ]
        if not available:
            continue
        (best_weight, best_index), *others = sorted(available, reverse=True)
        has_year = catalog.years[row] and not catalog.has_inferred_metadata[row]
        min_ratio = MIN_WEIGHT_RATIO if has_year else MIN_WEIGHT_RATIO_WITHOUT_YEAR
        if not others or best_weight >= min_ratio * others[0][0]:
            table_indices[row] = best_index
        is_in_catalog[best_index] = True
    return table_indices, is_in_catalog


def _find_indices(query_ids: Integers, ids: Integers) -> Indices:
    """Return the index in `ids` of each of `query_ids`, or -1."""
    order = np.argsort(ids)
    indices = order[np.searchsorted(ids, query_ids, sorter=order).clip(max=len(ids) - 1)]
    return np.where(ids[indices] == query_ids, indices, -1)


def _score_candidates(
    catalog: Catalog,
    rows: Rows,
    table: FactsTable,
    titles: list[str],
    original_titles: list[str],
    is_linked: Mask,
) -> dict[int, dict[int, float]]:
    """Return {row: {table index: weight}} for `rows` and the records that are not `is_linked`."""
    subset = catalog.select_rows(rows)
    years = np.where(subset.has_inferred_metadata, 0, subset.years).tolist()
    has_imdb_id = (subset.imdb_ids > 0).tolist()
    matcher = Matcher(subset, SearchIndexes.from_catalog(subset), np.ones(len(rows)))
    years_by_token = _index_years_by_token(subset, years)
    tokens_by_year: dict[int, dict[int, set[str]]] = defaultdict(dict)
    for subset_row, title in enumerate(subset.titles):
        tokens_by_year[years[subset_row]][subset_row] = set(_list_blocking_tokens(title)[:-1])
    candidates: dict[int, dict[int, float]] = defaultdict(dict)
    imdb_years, vote_counts = table.facts.years.tolist(), table.facts.votes.tolist()
    for index in np.flatnonzero(~is_linked).tolist():
        year, vote_count = imdb_years[index], vote_counts[index]
        identity = MovieIdentity(titles[index], year or None, original_title=original_titles[index])
        if not any(_has_token_overlap(title, year, years_by_token) for title in identity.titles):
            continue
        exact_rows = {row for title in identity.titles for row in matcher.find_title_matches(title)}
        fuzzy_rows = []
        if vote_count >= MIN_FUZZY_TITLE_VOTES:
            fuzzy_rows = matcher.find_fuzzy_matches(identity)
            fuzzy_rows += _find_one_token_variants(identity.title, tokens_by_year[year])
        max_gap = MAX_CANDIDATE_YEAR_GAP if vote_count >= MIN_DISTANT_YEAR_VOTES else 1
        for subset_row in {*exact_rows, *fuzzy_rows}:
            is_exact = subset_row in exact_rows
            gap = abs(years[subset_row] - year) if years[subset_row] else 0
            # A retired IMDb id is relinked only to a record with the same title and a close year.
            if has_imdb_id[subset_row] and not (is_exact and years[subset_row] and gap <= 1):
                continue
            if gap <= max_gap:
                weight = (vote_count + 1) / (1 if is_exact else FUZZY_TITLE_PENALTY)
                year_factor = {0: SAME_YEAR_WEIGHT, 1: 1}.get(gap, 1 / DISTANT_YEAR_PENALTY)
                candidates[int(rows[subset_row])][index] = weight * year_factor
    return candidates


def _find_one_token_variants(title: str, tokens_by_row: dict[int, set[str]]) -> list[int]:
    """Return the rows whose tokens differ from `title` by one non-numeric token, such as "3D"."""
    query_tokens = set(_list_blocking_tokens(title)[:-1])
    return [
        row
        for row, tokens in tokens_by_row.items()
        if len(difference := query_tokens ^ tokens) == 1
        and len(query_tokens & tokens) > 1
        and not min(difference).isdigit()
    ]


def _index_years_by_token(catalog: Catalog, years: list[int]) -> dict[str, set[int]]:
    """Map each title token of `catalog` to the years that a candidate may have. 0 means any."""
    years_by_token: dict[str, set[int]] = defaultdict(set)
    for row, year in enumerate(years):
        movie = catalog.get_base_movie(row)
        window = range(year - MAX_CANDIDATE_YEAR_GAP, year + MAX_CANDIDATE_YEAR_GAP + 1)
        for title in (movie.title, *movie.other_titles):
            for token in _list_blocking_tokens(title):
                years_by_token[token].update(window if year else (0,))
    return years_by_token


def _has_token_overlap(title: str, year: int, years_by_token: dict[str, set[int]]) -> bool:
    """Return whether the key, the first token or half the tokens of `title` occur near `year`.

    This blocking step excludes most IMDb records from the slower matching.
    """
    *token_hits, is_key_hit = [
        token in years_by_token and not years_by_token[token].isdisjoint((0, year))
        for token in _list_blocking_tokens(title)
    ]
    return is_key_hit or (
        any(token_hits) and (token_hits[0] or 2 * sum(token_hits) >= len(token_hits))
    )


def _list_blocking_tokens(title: str) -> list[str]:
    """Return the tokens of `title` except articles, followed by its concatenated key."""
    tokens = compute_key_tokens(title)
    return [*(token for token in tokens if token not in ARTICLES), "".join(tokens)]
