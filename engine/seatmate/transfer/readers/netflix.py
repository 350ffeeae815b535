"""Reader for Netflix's viewing history, and for the files of its personal data export.

Netflix gives no year, id or media type, so an episode is recognized by its title.
"""

import re
from collections import Counter, defaultdict

from seatmate.io.tables import Row
from seatmate.transfer.options import ImportOptions
from seatmate.transfer.readers.base import Document, Reader, Syntax
from seatmate.transfer.readers.columns import select_user_rows
from seatmate.transfer.readers.list_names import get_requested_list
from seatmate.transfer.readers.table import Table, find_table_header, read_table
from seatmate.transfer.records import EXTRA_CELLS_ERROR, History, Record, parse_identity
from seatmate.transfer.scales import parse_rating

_SITE_NAME = "Netflix"
# The stars for a thumb down, a thumb up and two thumbs up. 4 stars is the least that is a like.
_THUMB_STARS = {1.0: "1.5", 2.0: "4", 3.0: "5"}
# A title that was played for less in total was only sampled, or started by autoplay.
MIN_SEEN_MINUTES = 15
_EPISODE = re.compile(
    r"^: |: (?:(?:season|series|part|volume|book|chapter|collection|staffel|teil|saison|partie|"
    r"temporada|parte|stagione|seizoen|säsong|sezon) \w+|limited series|mini-?s[eé]ries?): "
    r"|: (?:episode|folge|épisode|episodio) \d+$|\(episode \d+\)$|_hook_|_16x9",
    re.IGNORECASE,
)
_SHORT_DATE_ROW = re.compile(r'^"[^\n]*","\d\d?[/.]\d\d?[/.]\d\d(?:\d\d)?"\r?$', re.MULTILINE)
_SAMPLE_LENGTH = 10_000
_DURATION = re.compile(r"(\d{1,3}):(\d\d):(\d\d)")


def _can_read(document: Document, options: ImportOptions) -> bool:
    header = find_table_header(document, options)
    if header is None:
        return False
    columns = set(header.columns) - {""}
    if {"title", "date"} <= columns and re.search(
        r"netflix.?viewing|^viewing.?history", document.stem
    ):
        return True
    if columns == {"title", "date"}:
        # A spreadsheet may have these columns too, but does not quote its dates.
        sample = document.text[:_SAMPLE_LENGTH]
        return "netflix" in document.stem or _SHORT_DATE_ROW.search(sample) is not None
    return "thumbsvalue" in columns or (
        "profilename" in columns and not columns.isdisjoint(("titlename", "supplementalvideotype"))
    )


def _read_netflix(document: Document, options: ImportOptions) -> History:
    table = select_user_rows(read_table(document, options), options, document.path is None)
    has_ratings = "thumbsvalue" in table.header.columns
    # MyList.csv names its column like Ratings.csv does.
    default_list = "watchlist" if "titlename" in table.header.columns else "seen"
    list_name = get_requested_list(document, options) or ("" if has_ratings else default_list)
    target = document.create_target_list(list_name, options)
    titles = {row.get("title", "titlename") for row in table.rows}
    series_names = {_get_prefix(title) for title in titles if _EPISODE.search(title)}
    prefix_counts = Counter(_get_prefix(title) for title in titles if ": " in title)
    minutes = _sum_minutes(table)
    records = []
    for row in table.rows:
        title, error = row.get("title", "titlename"), ""
        if row.has_extra_cells:
            error = EXTRA_CELLS_ERROR
        elif minutes.get(title, MIN_SEEN_MINUTES) < MIN_SEEN_MINUTES:
            error = f"played for less than {MIN_SEEN_MINUTES} minutes"
        prefix = _get_prefix(title)
        has_series_prefix = ": " in title and (prefix in series_names or prefix_counts[prefix] > 1)
        record = Record(
            document.name,
            row.line_number,
            parse_identity(title, original_title=_remove_episode_number(title), origin=_SITE_NAME),
            rating=_get_stars(row),
            scale=5,
            date=row.get("eventutcts"),
            is_movie=not (_EPISODE.search(title) or row.get("supplementalvideotype")),
            may_be_episode=has_series_prefix or title.count(": ") > 1,
            error=error,
            watched_date=row.get("date", "starttime", "starttimeutc"),
        )
        records.append(target.apply(record))
    usage = "; a thumb down as 1.5 stars, up as 4 and two up as 5" if has_ratings else ""
    note = f"{document.name}: titles without years{usage}{target.note_suffix}"
    return History(
        _SITE_NAME,
        records,
        column_notes=[note],
        ignored_content=table.ignored_content,
        list_sources=target.sources,
    )


def _remove_episode_number(title: str) -> str:
    """Return "Star Wars: The Last Jedi" for that title with "Episode VIII:", and else ""."""
    short_title = re.sub(r": Episode [IVX]+:", ":", title)
    return "" if short_title == title else short_title


def _get_prefix(title: str) -> str:
    """Return the part of `title` that would be the name of its series."""
    return title.partition(": ")[0]


def _get_stars(row: Row) -> str:
    """Return the rating out of 5. Netflix writes 0 or less in the column that does not apply."""
    thumbs, stars = parse_rating(row.get("thumbsvalue")), row.get("starvalue")
    if thumbs and thumbs[0] in _THUMB_STARS:
        return _THUMB_STARS[thumbs[0]]
    return stars if parse_rating(stars) else ""


def _sum_minutes(table: Table) -> dict[str, float]:
    """Return the total playing time of each title, if the table has durations."""
    minutes = defaultdict[str, float](float)
    for row in table.rows:
        if match := _DURATION.fullmatch(row.get("duration", "durationhmmss")):
            minutes[row.get("title")] += 60 * int(match[1]) + int(match[2]) + int(match[3]) / 60
    return minutes


READER = Reader(
    _SITE_NAME,
    Syntax.TEXT,
    (".csv",),
    _can_read,
    _read_netflix,
    files="`NetflixViewingHistory.csv`, or the zip of your personal data or one of its CSV files",
    content="Watched films, thumbs and stars, and My List as the watchlist",
    export_members=re.compile(r"(viewingactivity|ratings|mylist)\.csv"),
)
