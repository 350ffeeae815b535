"""Requests for the lead sections of articles, through the English Wikipedia's Action API."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec

from seatmate.io.http import FetchError, HttpClient
from seatmate.util.text import sanitize_text

WIKIPEDIA_URL = "https://en.wikipedia.org/w/api.php"
# The API returns at most this many extracts per request.
MAX_TITLES_PER_REQUEST = 20
# Wikimedia allows about 200 requests per minute to a client with a proper User-Agent.
MAX_REQUESTS_PER_MINUTE = 190
_QUERY_PARAMETERS: dict[str, str | int] = {
    "action": "query",
    "prop": "extracts",
    "exintro": 1,
    "explaintext": 1,
    "exlimit": MAX_TITLES_PER_REQUEST,
    "redirects": 1,
    "format": "json",
    "formatversion": 2,
    "maxlag": 5,  # Asks the server to refuse, with Retry-After, while its replicas lag.
}
_FILM_DEFINITION = re.compile(
    r"\b(?:is|was) an? [^.]*\b(?:film|documentary)\b(?! series| franchise)"
)


@dataclass(frozen=True)
class Article:
    """An article's `title`, after any redirect, and its `lead` section as plain text."""

    title: str
    lead: str


class _TitleMapping(msgspec.Struct):
    source: str = msgspec.field(name="from")
    target: str = msgspec.field(name="to")
    section: str = msgspec.field(name="tofragment", default="")


class _Page(msgspec.Struct):
    title: str = ""
    extract: str = ""


class _Query(msgspec.Struct):
    pages: list[_Page] = []
    normalized: list[_TitleMapping] = []
    redirects: list[_TitleMapping] = []


class _Response(msgspec.Struct):
    """A successful response. The API reports an error with status 200 and without `query`."""

    query: _Query
    continuation: dict[str, str | int] = msgspec.field(name="continue", default={})


class WikipediaClient:
    """Fetches articles from the API at `url`. See `HttpClient` for `on_wait`."""

    def __init__(self, url: str, on_wait: Callable[[str], object]) -> None:
        self._url = url
        self._http = HttpClient(max_requests_per_minute=MAX_REQUESTS_PER_MINUTE, on_wait=on_wait)

    def fetch_articles(self, titles: Sequence[str]) -> dict[str, Article]:
        """Return the article for each of at most `MAX_TITLES_PER_REQUEST` `titles` that has one.

        A redirect to a section, or to an article that is not about a film, counts as missing.
        """
        queries = self._fetch_queries(titles)
        leads = {page.title: page.extract for q in queries for page in q.pages if page.extract}
        normalized = {each.source: each.target for query in queries for each in query.normalized}
        redirects = {each.source: each for query in queries for each in query.redirects}
        articles = {}
        for requested_title in titles:
            title = normalized.get(requested_title, requested_title)
            redirect = redirects.get(title)
            title = redirect.target if redirect else title
            lead = leads.get(title, "")
            is_other_subject = redirect and (redirect.section or not _FILM_DEFINITION.search(lead))
            if lead and not is_other_subject:
                articles[requested_title] = Article(sanitize_text(title), lead)
        return articles

    def _fetch_queries(self, titles: Sequence[str]) -> list[_Query]:
        """Return all parts of the result. Each continuation brings at least one more extract."""
        params = _QUERY_PARAMETERS | {"titles": "|".join(titles)}
        queries: list[_Query] = []
        continuation: dict[str, str | int] = {}
        for _ in range(len(titles) + 1):
            response = self._http.fetch(self._url, _parse_response, params | continuation)
            queries.append(response.query)
            if not (continuation := response.continuation):
                return queries
        raise FetchError("the server's answer never ended")


def _parse_response(body: bytes) -> _Response:
    return msgspec.json.decode(body, type=_Response)
