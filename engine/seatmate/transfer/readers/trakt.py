"""Reader for Trakt's JSON: an array of items, each with a `movie` or a `show`."""

import re
from functools import cache, partial
from typing import Any

from seatmate.transfer.options import ImportOptions
from seatmate.transfer.readers import list_names
from seatmate.transfer.readers.base import Document, Reader, Syntax, to_dict
from seatmate.transfer.records import History, Record, parse_identity

_SITE_NAME = "Trakt"
_FAVORITES_FILE_NAME = re.compile(r"^(?!lists?-list-).*favou?rites")
_WATCHED_KEYS = {"rating", "rated_at", "watched_at", "last_watched_at", "plays"}


def _can_read(document: Document, _options: ImportOptions) -> bool:
    items = document.json_value
    return isinstance(items, list) and (not items or any(map(_is_trakt_item, items)))


def _is_trakt_item(item: object) -> bool:
    return any(isinstance(to_dict(item).get(key), dict) for key in ("movie", "show", "person"))


def _read_items(document: Document, options: ImportOptions) -> History:
    """Parse the array. A record's `line_number` is its 1-based index."""
    get_target = cache(partial(document.create_target_list, options=options))
    list_name = options.as_list or list_names.infer_list_from_file_name(document)
    if not list_name and _FAVORITES_FILE_NAME.search(document.stem):
        list_name = "liked"
    records = []
    for number, item in enumerate(map(to_dict, document.json_value), 1):
        media = to_dict(item.get("movie") or item.get("show"))
        ids = to_dict(media.get("ids"))
        identity = parse_identity(
            media.get("title"),
            media.get("year"),
            ids.get("imdb"),
            ids.get("tmdb"),
            origin=_SITE_NAME,
        )
        record = Record(
            document.name,
            number,
            identity,
            rating="" if item.get("rating") is None else str(item["rating"]),
            scale=10,
            date=str(item.get("rated_at") or ""),
            watched_date=str(item.get("watched_at") or ""),
            viewing_id=str(item.get("id") or "") if "watched_at" in item else "",
            is_movie="movie" in item or not _is_trakt_item(item),
        )
        records.append(get_target(list_name or _infer_list_name(item, document)).apply(record))
    list_sources = get_target(list_name).sources if records else []
    if list_sources:
        usage = f"as the list {list_name}"
    elif any(record.rating for record in records):
        usage = 'rating from "rating"'
    else:
        usage = "as your watchlist" if any(record.watchlist for record in records) else "as seen"
        usage = "as liked" if list_name == "liked" else usage
    note = f'{document.name}: film from "movie"; {usage}'
    return History(_SITE_NAME, records, column_notes=[note], list_sources=list_sources)


def _infer_list_name(item: dict[str, Any], document: Document) -> str:
    """Return the built-in list that the keys of `item` imply, or an empty string."""
    # The watchlist, the favorites and custom lists have the same keys. A collection has owned
    # movies, which may or may not have been watched.
    is_listed = "listed_at" in item
    if not (is_listed or _WATCHED_KEYS.isdisjoint(item)):
        return "seen"
    if "movie" in item and (is_listed or "collected_at" in item):
        raise list_names.create_list_error(document)
    return ""


READER = Reader(
    _SITE_NAME,
    Syntax.JSON,
    (".json",),
    _can_read,
    _read_items,
    files="The zip, with or without folders, or one JSON file",
    content="Ratings, watched films, the history of plays, the watchlist, and favorites as likes",
    export_members=re.compile(
        r"((ratings/)?ratings-movies|(watched/)?watched-movies|(watched[-/])?history"
        r"|lists[-/](watchlist|favorites))[^/]*\.json"
    ),
    ignored_members={
        "comments": re.compile(r"comments[-/].*"),
        "{count} list": re.compile(r"lists[-/]list-.*"),
        "the collection": re.compile(r"collection[-/].*"),
        "series": re.compile(r".*-(shows|seasons|episodes)[^/]*\.json"),
    },
)
