"""Series and their order, from Wikidata's "part of the series" and "follows" statements."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from seatmate.catalog.movies import Catalog
from seatmate.catalog.wiki import NO_PREDECESSOR, UNKNOWN_ORDER
from seatmate.datasets.wiki.records import WikiRecord
from seatmate.util.types import Indices, Integers

# Wikidata also files studio catalogs and critics' lists as series. They are recognized by their
# labels, or by having more movies than the longest franchises.
MAX_SERIES_SIZE = 30
_COLLECTION_LABEL = re.compile(
    r"\b(?:list|canon|top \d+|\d+ (?:best|greatest)|(?:best|greatest) .*(?:films|movies)|100 years"
    r"|studios?|feature films?|animated features?|filmography|productions|pixar|dreamworks"
    r"|cinematic universe|extended universe|criterion)\b",
    re.IGNORECASE,
)
_SERIES_SUFFIX = re.compile(r" (?:\(?film series\)?|in film)$")
_MAX_NUMBER_DIGITS = 3


@dataclass(frozen=True)
class SeriesColumns:
    """Arrays of shape (movie_count,). See `WikiColumns` for `numbers` and `predecessors`."""

    names: list[str]  # "" for a movie without a named series
    numbers: Integers
    predecessors: Integers
    groups: Indices  # `Catalog.series`, with the groups that Wikidata connects merged


def resolve_series(
    catalog: Catalog, records: Mapping[int, WikiRecord], row_by_id: Mapping[int, int]
) -> SeriesColumns:
    """Assign each movie with one of `records`, which are keyed by row, to at most one series.

    A movie in several series gets the smallest. Stated numbers may follow the story's chronology,
    so the order is by release year, and a number or a "follows" link only breaks a tie.
    """
    sizes = Counter(label for record in records.values() for label in dict(record.series))
    collections = {
        label
        for label in sizes
        if sizes[label] > MAX_SERIES_SIZE or _COLLECTION_LABEL.search(label)
    }
    names, numbers = [""] * len(catalog), np.zeros(len(catalog), np.int16)
    first_row_by_label: dict[str, int] = {}
    edges = []
    for row, record in records.items():
        if statements := [each for each in record.series if each[0] not in collections]:
            label, number = min(statements, key=lambda each: (sizes[each[0]], each[0]))
            names[row] = _SERIES_SUFFIX.sub("", label)
            is_number = number.isdecimal() and len(number) <= _MAX_NUMBER_DIGITS
            numbers[row] = int(number) if is_number else 0
            edges.append((row, first_row_by_label.setdefault(label, row)))

    links = [
        (row, other_row)
        for row, record in records.items()
        for other_row in map(row_by_id.get, record.follows)
        if other_row is not None and other_row != row
    ]
    for row, other_row in links:
        # A link within a collection leads to the studio's previous release, not to a prequel.
        other_labels = dict(records[other_row].series) if other_row in records else {}
        is_in_collection = any(
            label in collections and label in other_labels for label, _ in records[row].series
        )
        if not (is_in_collection or (names[row] and names[other_row])):
            edges.append((row, other_row))

    components = _find_components(len(catalog), edges)
    members = defaultdict(list)
    for row in sorted({row for edge in edges for row in edge}):
        members[components[row]].append(row)
    following_rows = {
        row for row, other_row in links if catalog.years[row] == catalog.years[other_row]
    }
    predecessors = np.full(len(catalog), UNKNOWN_ORDER, np.int32)
    stem_edges: list[tuple[int, int]] = []
    for rows in members.values():
        if len(rows) > MAX_SERIES_SIZE:
            continue
        rows.sort(
            key=lambda row: (catalog.years[row] or np.inf, numbers[row], row in following_rows)
        )
        predecessors[rows] = [NO_PREDECESSOR, *rows[:-1]]
        stem_edges += pairwise(catalog.series[rows].tolist())
    groups = _find_components(len(catalog.series_sizes), stem_edges)[catalog.series]
    return SeriesColumns(names, numbers, predecessors, groups)


def _find_components(node_count: int, edges: Iterable[tuple[int, int]]) -> Indices:
    """Return the connected component of each node of an undirected graph."""
    sources, targets = np.array(list(edges), np.intp).reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(len(sources)), (sources, targets)), (node_count, node_count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int32)
