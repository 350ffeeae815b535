"""The client of Watchmode's API. No request names a movie, so none reveals the user's taste."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

import msgspec
from msgspec import Struct

from seatmate.io.http import FetchError, HttpClient, HttpStatusError
from seatmate.streaming.credentials import ApiKey
from seatmate.streaming.store import Service, Title
from seatmate.util.errors import SeatmateError
from seatmate.util.text import sanitize_text

BASE_URL = "https://api.watchmode.com"
TERMS = (
    "Watchmode knows what each service streams. Get a free key at https://api.watchmode.com. It is "
    "for non-commercial use, with 2,500 credits a month, on the terms at "
    "https://api.watchmode.com/tc. Seatmate downloads whole catalogs, so Watchmode learns your "
    "services and nothing of your taste. The data is deleted after 30 days."
)
# The API's maximum. A page costs one credit.
PAGE_SIZE = 250
# Other source types are rentals, purchases and TV providers' apps.
SERVICE_TYPES = ("sub", "free")
# Ids have far fewer digits. The limit keeps a malformed one within int64.
_MAX_ID = 10**12


class WatchmodeError(SeatmateError):
    """A request to Watchmode failed. The message never contains the key or the response."""


class QuotaError(WatchmodeError):
    """The account has too few credits left this month."""


class _StatusResponse(Struct, rename="camel"):
    quota: int
    quota_used: int


class _SourceResponse(Struct):
    id: int
    name: str
    type: str
    regions: list[str] | None = None


class _TitleResponse(Struct):
    title: str | None = None
    year: int | None = None
    imdb_id: str | None = None
    tmdb_id: int | None = None
    tmdb_type: str | None = None


class _PageResponse(Struct):
    titles: list[_TitleResponse]
    page: int
    total_pages: int


@dataclass(frozen=True)
class Page:
    """One page of a service's movies, out of `page_count`."""

    titles: list[Title]
    page_count: int


class WatchmodeClient:
    """Sends `key` in a header to `base_url`, and follows no redirect.

    `on_wait` is called while a request is pending, and may raise `CancelledError`.
    """

    def __init__(
        self, base_url: str, key: ApiKey, on_wait: Callable[[str], object] = lambda _: None
    ) -> None:
        self._base_url = base_url
        self._http_client = HttpClient({"X-API-Key": key.value}, on_wait=on_wait)

    def fetch_remaining_credits(self) -> int:
        """Return the credits left this month. The request itself is free."""
        status = self._fetch("status", _StatusResponse, {})
        return max(status.quota - status.quota_used, 0)

    def fetch_services(self, region: str) -> list[Service]:
        """Return the subscription and free services of `region`, sorted by name."""
        sources = self._fetch("sources", list[_SourceResponse], {"regions": region})
        services = {
            source.id: Service(source.id, sanitize_text(source.name), source.type)
            for source in sources
            if source.type in SERVICE_TYPES and (source.regions is None or region in source.regions)
        }
        return sorted(services.values(), key=lambda service: service.name.casefold())

    def fetch_page(self, service: Service, region: str, page_number: int) -> Page:
        """Return the 1-based page `page_number` of the movies on `service` in `region`."""
        parameters: dict[str, str | int] = {
            "source_ids": service.id,
            "regions": region,
            "types": "movie",
            "source_types": service.type,
            # The default order is by popularity, which can change between two pages.
            "sort_by": "title_asc",
            "limit": PAGE_SIZE,
            "page": page_number,
        }
        response = self._fetch("list-titles", _PageResponse, parameters)
        is_missing = not response.titles and page_number < response.total_pages
        if response.page != page_number or is_missing:
            raise WatchmodeError(f"Watchmode did not send page {page_number} of {service.name}.")
        return Page([_to_title(title) for title in response.titles], max(response.total_pages, 1))

    def _fetch[T](
        self, endpoint: str, response_type: type[T], parameters: Mapping[str, str | int]
    ) -> T:
        parse = partial(msgspec.json.decode, type=response_type, strict=False)
        url = f"{self._base_url}/v1/{endpoint}/"
        try:
            response: T = self._http_client.fetch(url, parse, parameters, accept="application/json")
        except FetchError as error:
            status = error.status if isinstance(error, HttpStatusError) else None
            if endpoint != "status" and self._is_out_of_credits(status):
                raise QuotaError("Your Watchmode credits for this month are used up.") from error
            if status == HTTPStatus.UNAUTHORIZED:
                raise WatchmodeError("Watchmode does not accept this key.") from error
            raise WatchmodeError(f"Could not get an answer from Watchmode: {error}.") from error
        return response

    def _is_out_of_credits(self, status: int | None) -> bool:
        """Return whether an exhausted quota caused `status`, which alone does not say so."""
        is_refusal = status in (
            HTTPStatus.UNAUTHORIZED,
            HTTPStatus.PAYMENT_REQUIRED,
            HTTPStatus.FORBIDDEN,
            HTTPStatus.TOO_MANY_REQUESTS,
        )
        return is_refusal and self.fetch_remaining_credits() == 0


def _to_title(response: _TitleResponse) -> Title:
    """Convert `response`, with None for a malformed id and for a TMDB id of a TV show."""
    imdb_match = re.fullmatch(r"tt([0-9]{1,12})", response.imdb_id or "")
    is_tmdb_movie = response.tmdb_type in (None, "movie") and 0 < (response.tmdb_id or 0) < _MAX_ID
    return Title(
        title=sanitize_text(response.title or ""),
        year=response.year or None,
        imdb_id=int(imdb_match[1]) or None if imdb_match else None,
        tmdb_id=response.tmdb_id if is_tmdb_movie else None,
    )
