"""Readers for Seatmate's own export in JSON and CSV, of every format version."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from seatmate.catalog.titles import has_same_tokens
from seatmate.io.columns import normalize_column_name
from seatmate.io.tables import Row, iter_rows
from seatmate.profiles.corrections import CORRECTION_PREFIX
from seatmate.profiles.lists import MAX_NAME_LENGTH, validate_list_name
from seatmate.profiles.preferences import (
    ATTRIBUTES_KEY,
    DELETED_VIEWINGS_KEY,
    IMPORT_PREFIX,
    LETTERBOXD_LOG_PREFIX,
    LIST_PREFIX,
    SETTINGS_KEY,
    SYNC_KEY,
    SyncAccount,
    normalize_preference,
)
from seatmate.profiles.resolution import MANUAL_MATCH_PREFIX
from seatmate.profiles.serialization import (
    deserialize_attributes,
    deserialize_identity,
    deserialize_settings,
    deserialize_viewings,
    serialize_identity,
    serialize_settings,
)
from seatmate.profiles.viewings import Viewing
from seatmate.search.filters import compute_list_key
from seatmate.search.identity import MovieIdentity
from seatmate.transfer.baselines import validate_baseline
from seatmate.transfer.options import ImportOptions
from seatmate.transfer.readers.base import Document, Reader, Syntax
from seatmate.transfer.readers.table import find_table_header
from seatmate.transfer.records import (
    EXTRA_CELLS_ERROR,
    NATIVE_FORMAT_NAME,
    History,
    Record,
    parse_facts,
    parse_identity,
)
from seatmate.util.errors import InputError
from seatmate.util.text import sanitize_multiline_text, sanitize_text, unescape_formula

VERSION = 3
# No other format has this key.
_MARKER_KEY = "not_interested"
# What `_parse_json`, the deserializers and the list name check raise for invalid data.
# msgspec raises UnicodeEncodeError for an unpaired surrogate, which JSON can express.
_VALIDATION_ERRORS = (msgspec.ValidationError, UnicodeEncodeError, InputError)


def _can_read_json(document: Document, _options: ImportOptions) -> bool:
    match document.json_value:
        case {"seatmate": int()}:
            return True
        case [dict() as first_movie, *_]:
            return _MARKER_KEY in first_movie
    return False


def _read_json(document: Document, _options: ImportOptions) -> History:
    """Parse a whole profile, which is an object, or one list, which is an array."""
    content = document.json_value
    if isinstance(content, list):
        content = {"seatmate": VERSION, "films": content}
    if not 1 <= content["seatmate"] <= VERSION:
        raise InputError(f"{document.name} comes from a newer Seatmate.")
    movies, preferences = content.get("films"), content.get("preferences", {})
    if not (isinstance(movies, list) and isinstance(preferences, dict)):
        raise InputError(f"{document.name} has no list of films.")
    rows = []
    for number, movie in enumerate(movies, 1):
        items = movie.items() if isinstance(movie, dict) else ()
        cells = {
            normalize_column_name(key): "" if value is None else str(value) for key, value in items
        }
        rows.append(Row(number, cells, False))
    return _build_history(rows, preferences, document.name)


def _can_read_csv(document: Document, options: ImportOptions) -> bool:
    header = find_table_header(document, options)
    return header is not None and normalize_column_name(_MARKER_KEY) in header.columns


def _read_csv(document: Document, options: ImportOptions) -> History:
    """Parse movie rows and preference rows. A long preference continues over several rows."""
    header = find_table_header(document, options)
    assert header is not None
    movie_rows, chunks = [], defaultdict[str, list[str]](list)
    for row in iter_rows(document.text, header, document.name):
        row = replace(row, cells={key: unescape_formula(text) for key, text in row.cells.items()})
        if name := row.get("preference"):
            chunks[name].append(row.get("value"))
        else:
            movie_rows.append(row)
    preferences = {}
    for name, texts in chunks.items():
        try:
            preferences[name] = _parse_json("".join(texts))
        except InputError as error:
            raise _create_preference_error(name, document.name) from error
    return _build_history(movie_rows, preferences, document.name)


def _build_history(rows: list[Row], raw_preferences: Mapping[str, Any], file_name: str) -> History:
    preferences: dict[str, Any] = {}
    for name, value in raw_preferences.items():
        preferences |= _parse_preference(name, value, file_name)
    list_names = {
        name.removeprefix(LIST_PREFIX): value
        for name, value in raw_preferences.items()
        if name.startswith(LIST_PREFIX)
    }
    records = [_parse_record(row, list_names, file_name) for row in rows]
    # The export of one list has no preferences, so its rows are the only source of list names.
    row_lists = {
        LIST_PREFIX + compute_list_key(name): validate_list_name(name)
        for name in list_names.values()
    }
    note = f"{file_name}: Seatmate's own columns"
    return History(NATIVE_FORMAT_NAME, records, row_lists | preferences, [note])


def _parse_record(row: Row, list_names: dict[str, str], file_name: str) -> Record:
    def parse_flag(column: str) -> bool:
        return row.get(column).lower() not in ("", "0", "false", "no")

    attributes, lists = None, tuple[tuple[str, str], ...]()
    error = EXTRA_CELLS_ERROR if row.has_extra_cells else ""
    if text := row.get("attributes"):
        try:
            attributes = deserialize_attributes(_parse_json(text))
        except _VALIDATION_ERRORS:
            error = "its attributes are not five numbers from -5 to 5"
    if text := row.get("lists"):
        try:
            lists = _parse_lists(text, list_names)
        except _VALIDATION_ERRORS:
            error = "its lists are not pairs of a name and a source"
    viewings, positions = tuple[Viewing, ...](), tuple[tuple[str, int], ...]()
    try:
        viewings = _parse_viewings(row.get("viewings") or "[]")
        positions = _parse_positions(row.get("positions") or "{}", lists)
    except _VALIDATION_ERRORS:
        error = "its viewings or list positions are not valid"
    return Record(
        file_name,
        row.line_number,
        _parse_row_identity(row),
        rating=row.get("stars"),
        scale=5,
        date=row.get("ratedat"),
        seen=parse_flag("seen"),
        watchlist=parse_flag("watchlist"),
        hidden=parse_flag("notinterested"),
        liked=parse_flag("liked"),
        attributes=attributes,
        error=error,
        absent_from=sanitize_text(row.get("absentfrom")) or None,
        facts=parse_facts(row.get("directors"), row.get("runtime")),
        lists=lists,
        list_positions=positions,
        viewings=viewings,
    )


def _parse_lists(text: str, list_names: dict[str, str]) -> tuple[tuple[str, str], ...]:
    """Parse a `lists` cell, and add the lists that it introduces to `list_names`, by exported key.

    Case folding can make a key longer than a name may be, so only an unknown key is used as a name.
    """
    pairs = []
    for key, source_tag in msgspec.convert(_parse_json(text), list[tuple[str, str]]):
        if key not in list_names:
            list_names[key] = validate_list_name(key[:MAX_NAME_LENGTH])
        pairs.append(
            (compute_list_key(validate_list_name(list_names[key])), sanitize_text(source_tag))
        )
    return tuple(pairs)


def _parse_viewings(text: str) -> tuple[Viewing, ...]:
    """Parse a `viewings` cell, and sanitize its text, since the file may have been edited."""
    return tuple(
        replace(
            viewing,
            note=sanitize_multiline_text(viewing.note),
            sources=tuple(map(sanitize_text, viewing.sources)),
        )
        for viewing in deserialize_viewings(_parse_json(text))
    )


def _parse_positions(text: str, lists: tuple[tuple[str, str], ...]) -> tuple[tuple[str, int], ...]:
    """Parse a `positions` cell, without the positions on lists that are not in `lists`."""
    positions = msgspec.convert(_parse_json(text), dict[str, int])
    return tuple((key, position) for key, position in positions.items() if key in dict(lists))


def _parse_row_identity(row: Row) -> MovieIdentity:
    """Return the identity in the `said` column, unless the row's title or year has been edited."""
    displayed = parse_identity(
        row.get("title"),
        row.get("year"),
        imdb_id=row.get("imdbid"),
        tmdb_id=row.get("tmdbid"),
        movie_id=row.get("movieid"),
        original_title=row.get("originaltitle"),
    )
    try:
        stored = msgspec.convert(_parse_json(row.get("said")), dict[str, Any])
        if not has_same_tokens(msgspec.convert(stored.pop("shown", None), str), str(displayed)):
            return MovieIdentity(displayed.title, displayed.year)
        return _parse_stored_identity(stored)
    except _VALIDATION_ERRORS:
        # Format 1 has no `said` column and no origin, which the deserializer infers.
        return deserialize_identity(serialize_identity(displayed) | {"origin": ""})


def _parse_stored_identity(value: object) -> MovieIdentity:
    """Deserialize `value`, and sanitize its text, since the file may have been edited."""
    stored = deserialize_identity(value)
    sanitized = parse_identity(
        stored.title,
        stored.year,
        stored.imdb_id,
        stored.tmdb_id,
        stored.movie_id,
        stored.original_title,
        origin=sanitize_text(stored.origin),
        title_type=sanitize_text(stored.title_type),
    )
    movie_id = (
        sanitize_text(stored.movie_id) if isinstance(stored.movie_id, str) else sanitized.movie_id
    )
    return replace(sanitized, movie_id=movie_id, disambiguator=sanitize_text(stored.disambiguator))


def _parse_preference(name: str, value: object, file_name: str) -> dict[str, Any]:
    """Return `{name: value}` as a profile stores it. Raises `InputError` if either is invalid."""
    try:
        if name.startswith(LIST_PREFIX):
            list_name = validate_list_name(msgspec.convert(value, str))
            key, exported_key = compute_list_key(list_name), name.removeprefix(LIST_PREFIX)
            if compute_list_key(exported_key) == compute_list_key(key):
                return {LIST_PREFIX + key: list_name}
        elif name == ATTRIBUTES_KEY:
            return {name: list(deserialize_attributes(value))}
        elif name == SETTINGS_KEY:
            return {name: serialize_settings(deserialize_settings(value))}
        elif name.startswith(MANUAL_MATCH_PREFIX):
            return {sanitize_text(name): serialize_identity(_parse_stored_identity(value))}
        elif name == SYNC_KEY:
            # Only the user may choose the address to contact, or turn on requests at launch.
            user = sanitize_text(msgspec.convert(value, SyncAccount).user)
            return {name: msgspec.to_builtins(SyncAccount(user))}
        elif name == DELETED_VIEWINGS_KEY or name.startswith(
            (CORRECTION_PREFIX, LETTERBOXD_LOG_PREFIX)
        ):
            # Encoding rejects unpaired surrogates, which could not be exported again.
            encoded = msgspec.json.encode(normalize_preference(name, value))
            return {sanitize_text(name): normalize_preference(name, msgspec.json.decode(encoded))}
        elif name.startswith(IMPORT_PREFIX):
            return {sanitize_text(name): validate_baseline(name, value)}
    except _VALIDATION_ERRORS as error:
        raise _create_preference_error(name, file_name) from error
    raise InputError(f"{file_name}: Seatmate has no preference {name!r}.")


def _create_preference_error(name: str, file_name: str) -> InputError:
    return InputError(f"{file_name}: the preference {name!r} has a value that is not valid.")


def _parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Invalid JSON: {error}.") from error


JSON_READER = Reader(
    NATIVE_FORMAT_NAME,
    Syntax.JSON,
    (".json",),
    _can_read_json,
    _read_json,
    files="Its own export, as CSV or JSON",
    content="[Everything](#exporting)",
)
CSV_READER = Reader(NATIVE_FORMAT_NAME, Syntax.TEXT, (".csv",), _can_read_csv, _read_csv)
