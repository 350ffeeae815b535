"""Queries of Wikidata's SPARQL service, in plain SPARQL 1.1 that Blazegraph and QLever both run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import batched

import msgspec

from seatmate.datasets.wiki.records import WikiKey, WikiRecord
from seatmate.io.http import FetchError, HttpClient, RateLimitError
from seatmate.util.text import sanitize_text

# The QLever service first, since the Blazegraph service is being retired.
WIKIDATA_URLS = ("https://query-next.wikidata.org/sparql", "https://query.wikidata.org/sparql")
# The service stops a query after 60 seconds. Serial queries stay within its limit of 60 seconds of
# query time per minute.
QUERY_TIMEOUT_SECONDS = 65
MAX_VALUES_PER_QUERY = 400
CERTIFICATION_PROPERTIES = {"MPA": "P1657", "BBFC": "P2629", "FSK": "P1981"}
FILM_CLASS = "Q11424"

_PREFIXES = """\
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/>
PREFIX pq: <http://www.wikidata.org/prop/qualifier/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX schema: <http://schema.org/>
PREFIX wikibase: <http://wikiba.se/ontology#>
"""
_ITEM_PATTERN = """?item wdt:{id_property} ?id .
OPTIONAL {{ ?item wdt:P31 ?class }}
OPTIONAL {{ ?page schema:about ?item ; schema:isPartOf <https://en.wikipedia.org/> ;
    schema:name ?article }}"""
_SERIES_PATTERN = """?item p:P179 ?statement . ?statement ps:P179 ?value .
OPTIONAL { ?statement pq:P1545 ?number } OPTIONAL { ?statement wikibase:rank ?rank }"""
# "Follows" and its inverse, "followed by", as statements and as qualifiers of a series statement.
_PREDECESSOR_PATTERN = """{ ?item wdt:P155 ?other } UNION { ?other wdt:P156 ?item }
UNION { ?item p:P179 ?statement . ?statement pq:P155 ?other }
UNION { ?statement pq:P156 ?item . ?other p:P179 ?statement }
OPTIONAL { ?other wdt:P345 ?imdb } OPTIONAL { ?other wdt:P4947 ?tmdb }"""
# Many items have a label for all languages ("mul") and no English one.
_NAME_PATTERN = """?item {predicate} ?value . BIND(LANG(?value) AS ?language)
FILTER(?language = "en" || ?language = "mul")"""
_ENTITY_IRI = re.compile(r"http://www\.wikidata\.org/entity/(Q[0-9]+)")
_IMDB_ID, _TMDB_ID = re.compile(r"tt([0-9]{1,10})"), re.compile(r"([0-9]{1,10})")

# One query result: the value of each bound variable.
type Binding = dict[str, str]


class _Term(msgspec.Struct):
    value: str


class _Results(msgspec.Struct):
    bindings: list[dict[str, _Term]]


class _Response(msgspec.Struct):
    results: _Results


class WikidataClient:
    """Fetches records from the first of `urls` that works. See `HttpClient` for `on_wait`."""

    def __init__(self, urls: Sequence[str], on_wait: Callable[[str], object]) -> None:
        self._urls = list(urls)
        self._http = HttpClient(on_wait=on_wait, read_timeout_seconds=QUERY_TIMEOUT_SECONDS)
        # The English label of each entity seen so far, or "" if it has none.
        self._labels: dict[str, str] = {}

    def fetch_records(self, keys: Sequence[WikiKey]) -> dict[WikiKey, WikiRecord]:
        """Return a record, without a synopsis, for each of `keys` that Wikidata has."""
        matches = self._find_items(keys)
        items = sorted({item for item, _ in matches.values()})
        languages, countries = self._fetch_labels(items, "P364"), self._fetch_labels(items, "P495")
        genres, subjects = self._fetch_labels(items, "P136"), self._fetch_labels(items, "P921")
        certifications = {
            system: self._fetch_labels(items, property_id)
            for system, property_id in CERTIFICATION_PROPERTIES.items()
        }
        titles, series = self._fetch_titles(items), self._fetch_series(items)
        predecessors = self._fetch_predecessors(items)
        return {
            key: WikiRecord(
                article_title=article_title,
                languages=tuple(sorted(languages[item])),
                countries=tuple(sorted(countries[item])),
                subjects=tuple(sorted(genres[item] | subjects[item])),
                alternate_titles=tuple(sorted(titles[item])),
                certifications=tuple(
                    (system, label)
                    for system, labels in certifications.items()
                    for label in sorted(labels[item])
                ),
                series=tuple(sorted(series[item])),
                follows=tuple(sorted(predecessors[item])),
            )
            for key, (item, article_title) in matches.items()
        }

    def _find_items(self, keys: Sequence[WikiKey]) -> dict[WikiKey, tuple[str, str]]:
        """Return the item and the article title ("" if none) of each of `keys` that has an item.

        Of several items with one id, prefer one with an article, then a film, then the oldest.
        """
        keys_by_property = {
            "P345": {f"tt{key:07d}": key for key in keys if key > 0},
            "P4947": {str(-key): key for key in keys if key < 0},
        }
        candidates = []
        for id_property, key_by_id in keys_by_property.items():
            pattern = _ITEM_PATTERN.format(id_property=id_property)
            literals = [f'"{external_id}"' for external_id in key_by_id]
            for row in self._select("?id ?item ?class ?article", "?id", literals, pattern):
                key, item = key_by_id.get(row.get("id", "")), _parse_entity(row.get("item", ""))
                article = sanitize_text(row.get("article", ""))
                is_film = _parse_entity(row.get("class", "")) == FILM_CLASS
                if key and item:
                    candidates.append(
                        ((bool(article), is_film, -int(item[1:])), key, item, article)
                    )
        return {key: (item, article) for _, key, item, article in sorted(candidates)}

    def _fetch_labels(self, items: list[str], property_id: str) -> defaultdict[str, set[str]]:
        """Return, for each of `items`, the labels of its values of the property `property_id`."""
        rows = self._select_for_items("?value", items, f"?item wdt:{property_id} ?value")
        labels = defaultdict(set)
        for item, _, label in self._resolve_labels(rows):
            labels[item].add(label)
        return labels

    def _fetch_series(self, items: list[str]) -> defaultdict[str, set[tuple[str, str]]]:
        """Return, for each of `items`, the label of each of its series and its number there."""
        rows = self._select_for_items("?value ?number ?rank", items, _SERIES_PATTERN)
        series = defaultdict(set)
        for item, row, label in self._resolve_labels(rows):
            if not row.get("rank", "").endswith("#DeprecatedRank"):
                series[item].add((label, sanitize_text(row.get("number", ""))))
        return series

    def _fetch_predecessors(self, items: list[str]) -> defaultdict[str, set[WikiKey]]:
        predecessors = defaultdict(set)
        for item, row in self._select_for_items("?imdb ?tmdb", items, _PREDECESSOR_PATTERN):
            if match := _IMDB_ID.fullmatch(row.get("imdb", "")):
                predecessors[item].add(int(match[1]))
            if match := _TMDB_ID.fullmatch(row.get("tmdb", "")):
                predecessors[item].add(-int(match[1]))
        return predecessors

    def _fetch_titles(self, items: list[str]) -> defaultdict[str, set[str]]:
        """Return the English labels and aliases of each of `items`, and its original title."""
        patterns = [
            _NAME_PATTERN.format(predicate=name) for name in ("rdfs:label", "skos:altLabel")
        ]
        titles = defaultdict(set)
        for pattern in (*patterns, "?item wdt:P1476 ?value"):
            for item, row in self._select_for_items("?value", items, pattern):
                if title := sanitize_text(row.get("value", "")):
                    titles[item].add(title)
        return titles

    def _resolve_labels(self, rows: list[tuple[str, Binding]]) -> list[tuple[str, Binding, str]]:
        """Add the label of its `?value` to each of `rows`. Drop unlabeled and unknown values."""
        entities = [_parse_entity(row.get("value", "")) for _, row in rows]
        new_entities = sorted(set(filter(None, entities)) - self._labels.keys())
        pattern = _NAME_PATTERN.format(predicate="rdfs:label")
        label_rows = self._select_for_items("?value ?language", new_entities, pattern)
        self._labels |= dict.fromkeys(new_entities, "")
        for entity, row in label_rows:
            if row.get("language") == "en" or not self._labels.get(entity):
                self._labels[entity] = sanitize_text(row.get("value", ""))
        return [
            (item, row, label)
            for (item, row), entity in zip(rows, entities, strict=True)
            if (label := self._labels.get(entity))
        ]

    def _select_for_items(
        self, variables: str, items: list[str], pattern: str
    ) -> list[tuple[str, Binding]]:
        """Return each result of `pattern` for `?item` in `items`, paired with its item."""
        rows = self._select(
            f"?item {variables}", "?item", [f"wd:{item}" for item in items], pattern
        )
        return [(_parse_entity(row.get("item", "")), row) for row in rows]

    def _select(
        self, variables: str, input_variable: str, terms: Iterable[str], pattern: str
    ) -> list[Binding]:
        """Return `variables` for each match of `pattern` with `input_variable` among `terms`."""
        rows = []
        for batch in batched(terms, MAX_VALUES_PER_QUERY, strict=False):
            values = f"VALUES {input_variable} {{ {' '.join(batch)} }}"
            rows += self._run_query(
                f"{_PREFIXES}SELECT {variables} WHERE {{ {values}\n{pattern} }}"
            )
        return rows

    def _run_query(self, query: str) -> list[Binding]:
        """Run `query`. A host that fails, other than by rate limiting, yields to the next."""
        while True:
            try:
                return self._http.fetch(
                    self._urls[0],
                    _parse_response,
                    data={"query": query},
                    accept="application/sparql-results+json",
                )
            except FetchError as error:
                if isinstance(error, RateLimitError) or len(self._urls) == 1:
                    raise
                del self._urls[0]


def _parse_response(body: bytes) -> list[Binding]:
    bindings = msgspec.json.decode(body, type=_Response).results.bindings
    return [{name: term.value for name, term in binding.items()} for binding in bindings]


def _parse_entity(iri: str) -> str:
    """Return the Q-number in `iri`, or "" for anything else, such as an "unknown value" node."""
    match = _ENTITY_IRI.fullmatch(iri)
    return match[1] if match else ""
