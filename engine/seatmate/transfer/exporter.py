"""Export of a profile, one of its lists, or its suggestions.

The keys and columns are a stored format (see `readers.native`), and must never be renamed.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from seatmate.io.dates import format_iso_date
from seatmate.io.files import write_files
from seatmate.model.results import Suggestion
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.lists import MAX_NAME_LENGTH, build_membership_predicate
from seatmate.profiles.profile import Profile
from seatmate.profiles.serialization import serialize_identity, serialize_viewings
from seatmate.search.filters import compute_list_key
from seatmate.search.identity import MovieIdentity
from seatmate.transfer.diary_import import escape_review
from seatmate.transfer.letterboxd.remote_state import UploadRow, list_upload_rows
from seatmate.transfer.readers.native import VERSION
from seatmate.util.errors import InputError, translate_os_errors
from seatmate.util.text import escape_formula, to_csv

FORMATS = ("csv", "json", "letterboxd", "text", "markdown")
# The limit of Letterboxd's importer.
MAX_LETTERBOXD_BYTES = 1_000_000
# Excel truncates a cell at 32,767 characters.
MAX_CELL_LENGTH = 32_000
_LETTERBOXD_COLUMNS = {"imdb_id": "imdbID", "tmdb_id": "tmdbID", "title": "Title", "year": "Year"}
_LETTERBOXD_DIARY_COLUMNS = {"watched_date": "WatchedDate", "rewatch": "Rewatch", "note": "Review"}
# Letterboxd would search for an escaped title with its apostrophe. So only a title that could call
# a function or a program in a spreadsheet is escaped, and "+1" or "-30-" is not.
_EXECUTABLE_FORMULA = re.compile(r"=|[+\-@].*(?:\w\s*\(|[|!=])")
REVIEW_ADVICE = "On Letterboxd, any notes in this file become public reviews."
LETTERBOXD_LIST_ADVICE = (
    "On Letterboxd, import this on the page of your watchlist or of a list. "
    "Its main importer marks every film as watched."
)

type MovieRecord = dict[str, Any]
# Called with a movie's catalog row, if it has one, and its entry.
type EntryFilter = Callable[[int | None, ProfileEntry], bool]


def export_entries(
    profile: Profile, list_name: str, output_format: str, entry_filter: EntryFilter | None = None
) -> list[str]:
    """Return the text of each file for the movies of `list_name` that pass `entry_filter`.

    Only the "letterboxd" format can have several files.
    """
    is_member, is_letterboxd = (
        build_membership_predicate(profile, list_name),
        output_format == "letterboxd",
    )
    is_complete = list_name == "all" and not is_letterboxd and entry_filter is None
    if is_complete:
        # Entries are not merged by row, so that another catalog can match each of them again.
        movies = [(profile.resolver.get_row(key), entry) for key, entry in profile.entries.items()]
    else:
        movies = [
            (row, entry)
            for row, entry in profile.list_merged_entries()
            if is_member(entry) and (entry_filter is None or entry_filter(row, entry))
        ]
    if list_name == "all" and is_letterboxd:
        return export_upload_rows(profile, list_upload_rows(profile, movies, is_incremental=False))
    movies.sort(key=lambda movie: movie[1].get_position(compute_list_key(list_name)))
    list_names = profile.get_list_names()
    records = [
        _serialize_movie(
            entry, _get_display_identity(profile, row, entry, is_letterboxd), list_names
        )
        for row, entry in movies
    ]
    return _render_files(records, output_format, profile.preferences if is_complete else None)


def export_upload_rows(profile: Profile, rows: list[UploadRow]) -> list[str]:
    """Return the text of each file for Letterboxd's importer, with the viewings among `rows`."""
    records = []
    for row in rows:
        identity = _get_display_identity(profile, row.row, row.entry, requires_certain_match=True)
        record = _serialize_movie(ProfileEntry(identity, row.stars, seen=True), identity, {})
        if viewing := row.viewing:
            record["watched_date"] = viewing.watched_date.isoformat()
            record["rewatch"] = "true" if viewing.is_rewatch else "false"
            record["note"] = escape_review(viewing.note)
        records.append(record)
    return _render_letterboxd_files(records)


def export_suggestions(
    profile: Profile, suggestions: list[Suggestion], output_format: str
) -> list[str]:
    """Return `suggestions` as a watchlist, so that no importer reads a prediction as a rating."""
    rows = profile.dataset.catalog.get_rows(suggestion.movie_id for suggestion in suggestions)
    identities = map(profile.dataset.matcher.get_identity, rows.tolist())
    records = [
        _serialize_movie(ProfileEntry(identity, watchlist=True), identity, {})
        | {"predicted_stars": round(suggestion.stars, 2)}
        for identity, suggestion in zip(identities, suggestions, strict=True)
    ]
    return _render_files(records, output_format, has_predictions=True)


def save_files(texts: list[str], path: Path, overwrite: bool = False) -> list[Path]:
    """Write the first of `texts` to `path` and the others to numbered siblings; return the paths.

    Raises `InputError` if a path exists, unless it is a file and `overwrite` is set.
    """
    paths = [path, *(path.with_stem(f"{path.stem}-{n}") for n in range(2, len(texts) + 1))]
    with translate_os_errors(f"write {path}"):
        for output_path in paths:
            if output_path.exists() and not (overwrite and output_path.is_file()):
                raise InputError(f"{output_path} exists already. Choose another name.")
        write_files(dict(zip(paths, texts, strict=True)))
    return paths


def get_export_advice(list_name: str, output_format: str) -> str:
    """Return what the user must know before using an export of `list_name`, or ""."""
    is_history = compute_list_key(list_name) in ("all", "ratings", "seen", "liked")
    return LETTERBOXD_LIST_ADVICE if output_format == "letterboxd" and not is_history else ""


def get_review_advice(texts: list[str]) -> str:
    """Return a warning if the files `texts` for Letterboxd have a column of notes, or else ""."""
    has_notes = texts[0].partition("\n")[0].endswith(_LETTERBOXD_DIARY_COLUMNS["note"])
    return REVIEW_ADVICE if has_notes else ""


def infer_format(path: Path | None) -> str:
    """Return the format that the suffix of `path` implies, which is "csv" by default."""
    return {".json": "json", ".md": "markdown"}.get(path.suffix.lower() if path else "", "csv")


def _get_display_identity(
    profile: Profile, row: int | None, entry: ProfileEntry, requires_certain_match: bool
) -> MovieIdentity:
    """Return the catalog's identity for `row`, or the entry's own if it has no usable match."""
    resolver = profile.resolver
    if row is None or (
        requires_certain_match and not any(map(resolver.is_confident_match, resolver.get_keys(row)))
    ):
        return entry.identity
    return profile.dataset.matcher.get_identity(row).fill_missing_fields(entry.identity)


def _serialize_movie(
    entry: ProfileEntry, displayed: MovieIdentity, list_names: Mapping[str, str]
) -> MovieRecord:
    """Return the record that shows `displayed`, and has the stored identity under "said"."""
    stored = {key: value for key, value in serialize_identity(entry.identity).items() if value}
    # A reader uses the key as the list's name, which fails if case folding has lengthened it.
    lists = [
        (
            key
            if len(key) <= MAX_NAME_LENGTH and compute_list_key(key) == key
            else list_names.get(key, key),
            tag,
        )
        for key, tag in entry.lists
    ]
    return {
        "title": displayed.title,
        "year": displayed.year,
        "stars": entry.stars,
        "rated_at": format_iso_date(entry.rated_at),
        "seen": entry.seen,
        "watchlist": entry.watchlist,
        "not_interested": entry.hidden,
        "movie_id": displayed.movie_id,
        "imdb_id": displayed.imdb_id and f"tt{displayed.imdb_id:07d}",
        "tmdb_id": displayed.tmdb_id,
        "original_title": displayed.original_title,
        "attributes": entry.attributes and json.dumps(entry.attributes),
        "directors": entry.facts and ", ".join(entry.facts.directors),
        "runtime": entry.facts and entry.facts.runtime,
        "liked": entry.liked,
        "lists": json.dumps(lists, ensure_ascii=False) if lists else None,
        "absent_from": entry.absent_from_dataset,
        "said": json.dumps(stored | {"shown": str(displayed)}),
        "positions": json.dumps(dict(entry.list_positions)) if entry.list_positions else None,
        # A reader collapses the consecutive spaces in a cell.
        "viewings": json.dumps(serialize_viewings(entry.viewings)).replace("  ", r" \u0020")
        if entry.viewings
        else None,
    }


def _render_files(
    records: list[MovieRecord],
    output_format: str,
    preferences: dict[str, Any] | None = None,
    has_predictions: bool = False,
) -> list[str]:
    """Return the text of each file. Only the export of a whole profile has `preferences`."""
    match output_format:
        case "letterboxd":
            return _render_letterboxd_files(records)
        case "json":
            document = {"seatmate": VERSION, "films": records, "preferences": preferences}
            content = records if preferences is None else document
            return [json.dumps(content, indent=2, ensure_ascii=False) + "\n"]
        case "csv":
            columns = list(_serialize_movie(ProfileEntry(MovieIdentity("")), MovieIdentity(""), {}))
            if has_predictions:
                columns.insert(columns.index("stars"), "predicted_stars")
            if preferences:
                columns += ["preference", "value"]
            return [to_csv(columns, [*records, *_iter_preference_rows(preferences or {})])]
    raise InputError(
        f"There is no export format {output_format!r}. There are: {', '.join(FORMATS)}."
    )


def _iter_preference_rows(preferences: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Yield a CSV row for each preference, or several if its JSON is too long for a cell."""
    for name, value in preferences.items():
        text = json.dumps(value)
        if len(text) > MAX_CELL_LENGTH:
            # A reader strips the spaces at both ends of a cell, so none may remain.
            text = json.dumps(value, separators=(",", ":")).replace(" ", r"\u0020")
        for start in range(0, len(text), MAX_CELL_LENGTH):
            yield {"preference": name, "value": text[start : start + MAX_CELL_LENGTH]}


def _render_letterboxd_files(records: list[MovieRecord]) -> list[str]:
    """Return the files for Letterboxd's importer, without a rating column if none is watched."""
    has_watched = not records or any(record["stars"] or record["seen"] for record in records)
    columns = _LETTERBOXD_COLUMNS | ({"stars": "Rating"} if has_watched else {})
    if any("watched_date" in record for record in records):
        columns |= _LETTERBOXD_DIARY_COLUMNS
    header = ",".join(columns.values()) + "\n"
    files, byte_count = [[header]], len(header)
    for record in records:
        buffer = io.StringIO()
        has_quote = '"' in record["title"] + record.get("note", "")
        quoting: Literal[0, 1] = csv.QUOTE_ALL if has_quote else csv.QUOTE_MINIMAL
        writer = csv.writer(
            buffer, doublequote=False, escapechar="\\", quoting=quoting, lineterminator="\n"
        )
        if _EXECUTABLE_FORMULA.match(record["title"]):
            record = record | {"title": escape_formula(record["title"])}
        writer.writerow([record.get(key) for key in columns])
        line = buffer.getvalue()
        if byte_count + len(line.encode()) > MAX_LETTERBOXD_BYTES:
            files.append([header])
            byte_count = len(header)
        files[-1].append(line)
        byte_count += len(line.encode())
    return ["".join(lines) for lines in files]
