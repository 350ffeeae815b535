"""Download and parsing of a Letterboxd member's public RSS feed."""

import calendar
import html
import io
import re
from dataclasses import dataclass
from datetime import date
from http import HTTPStatus

lazy import feedparser

from seatmate.io.http import FetchError, HttpClient, HttpStatusError
from seatmate.profiles.preferences import SyncAccount
from seatmate.search.identity import MovieIdentity
from seatmate.transfer.diary_import import convert_review_to_text
from seatmate.transfer.letterboxd.remote_state import SITE_NAME
from seatmate.transfer.records import parse_identity
from seatmate.util.errors import InputError, SeatmateError
from seatmate.util.progress import ProgressCallback, discard_progress
from seatmate.util.rating_scale import to_half_stars

# A feed of 50 reviews and 50 lists is well under 1 MB.
MAX_FEED_BYTES = 20_000_000
_USER_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_-]{0,39}")
# The number stays the same when a review is added to a diary entry.
_ENTRY_GUID = re.compile(r"letterboxd-(?:watch|review)-(?P<number>\w+)")
# The site's own paragraphs in a description.
_BOILERPLATE = re.compile(
    r"\A(This review may contain spoilers\.[^\n]*\s*|Watched on \w+,? \w+ \d{1,2},? \d{4}\.\Z)"
)


class SyncError(SeatmateError):
    """The feed could not be used. The profile is unchanged."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Nothing was changed.")


@dataclass(frozen=True)
class FeedItem:
    """A diary entry or a review of a movie. `published_at` is a Unix time, or 0 if unknown."""

    guid: str
    identity: MovieIdentity
    published_at: float
    watched_date: date | None
    stars: float | None
    is_rewatch: bool
    is_liked: bool
    note: str


@dataclass(frozen=True)
class Feed:
    """The items of a feed, oldest first. `skipped_count` counts series and unreadable entries."""

    items: list[FeedItem]
    skipped_count: int


def fetch_feed(account: SyncAccount, progress: ProgressCallback = discard_progress) -> Feed:
    """Download and parse the feed of `account`. Raises `SyncError` if it has no usable entry."""
    if not _USER_NAME.fullmatch(account.user):
        raise InputError(
            f"A Letterboxd user name has only letters, digits and _, got {account.user!r}."
        )
    url = f"{account.base_url.rstrip('/')}/{account.user}/rss/"
    client = HttpClient(on_wait=lambda reason: progress(reason or "Reading Letterboxd", 0.0))
    try:
        content = client.fetch(url, bytes, max_size=MAX_FEED_BYTES)
    except FetchError as error:
        if isinstance(error, HttpStatusError) and error.status == HTTPStatus.NOT_FOUND:
            raise SyncError(f"Letterboxd has no member {account.user!r}.") from error
        raise SyncError(f"Could not read {url}: {error}.") from error
    feed = parse_feed(content)
    if not feed.items:
        raise SyncError(f"The Letterboxd feed of {account.user} has no diary entries for films.")
    return feed


def parse_feed(content: bytes) -> Feed:
    """Parse the RSS document `content`. Raises `SyncError` if it is anything else, or truncated."""
    try:
        # A stream, because feedparser would treat other arguments as a path or a URL.
        document = feedparser.parse(
            io.BytesIO(content), resolve_relative_uris=False, sanitize_html=False
        )
    except (ValueError, OverflowError) as error:  # a reference to an invalid code point
        raise SyncError("Letterboxd's feed has invalid characters. Try again later.") from error
    if not document.get("version", "").startswith("rss"):
        raise SyncError(
            "Letterboxd answered with a page that is not a feed, and may be down for maintenance. "
            "Try again later."
        )
    if document.bozo and not isinstance(
        document.bozo_exception, feedparser.ThingsNobodyCaresAboutButMe
    ):
        raise SyncError("Letterboxd's feed is incomplete. Try again later.")
    entries = [entry for entry in document.entries if "letterboxd_filmtitle" in entry]
    items = [item for entry in reversed(entries) if (item := _parse_entry(entry))]
    return Feed(sorted(items, key=lambda item: item.published_at), len(entries) - len(items))


def _parse_entry(entry: feedparser.FeedParserDict) -> FeedItem | None:
    """Return None for a series, and for an entry with an invalid title, date or rating."""
    title = html.unescape(entry["letterboxd_filmtitle"])
    year, tmdb_id = entry.get("letterboxd_filmyear"), entry.get("tmdb_movieid")
    identity = parse_identity(title, year, tmdb_id=tmdb_id, origin=SITE_NAME)
    if entry.get("tmdb_tvid") or not identity.title:
        return None
    day, rating = entry.get("letterboxd_watcheddate"), entry.get("letterboxd_memberrating")
    try:
        watched_date = date.fromisoformat(day) if day else None
        stars = to_half_stars(float(rating)) / 2 if rating else None
    except ValueError:
        return None
    guid, published = _ENTRY_GUID.fullmatch(entry.get("id", "")), entry.get("published_parsed")
    return FeedItem(
        guid=guid["number"] if guid else "",
        identity=identity,
        published_at=calendar.timegm(published) if published else 0,
        watched_date=watched_date,
        stars=stars,
        is_rewatch=entry.get("letterboxd_rewatch") == "Yes",
        is_liked=entry.get("letterboxd_memberlike") == "Yes",
        note=_BOILERPLATE.sub("", convert_review_to_text(entry.get("summary", ""))),
    )
