"""Reader for Letterboxd's export of one list: a metadata table, then a table of movies."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace

from seatmate.io.tables import Row, find_header, iter_rows
from seatmate.profiles.lists import MAX_NAME_LENGTH, RESERVED_NAMES
from seatmate.search.filters import compute_list_key
from seatmate.transfer.options import ImportOptions
from seatmate.transfer.readers.base import Document, Reader, Syntax
from seatmate.transfer.records import History, Record, SourceType, parse_identity
from seatmate.util.errors import InputError
from seatmate.util.text import sanitize_text

_SITE_NAME = "Letterboxd"
_SIGNATURE = re.compile(r"^\W*letterboxd list export", re.I | re.M)
_SIGNATURE_SEARCH_LENGTH = 200
_MOVIE_TABLE_HEADER = re.compile(r'^(?:.*[,;\t|])? *"?position"? *(?:[,;\t|]|$)', re.I | re.M)
# Leaves room for the suffix that a reserved name gets.
_MAX_NAME_LENGTH = MAX_NAME_LENGTH - 10


def _can_read(document: Document, _options: ImportOptions) -> bool:
    return _SIGNATURE.search(document.text[:_SIGNATURE_SEARCH_LENGTH]) is not None


def _read_list(document: Document, options: ImportOptions) -> History:
    text = io.StringIO(document.text, newline=None).read()
    match = _MOVIE_TABLE_HEADER.search(text)
    preamble, table = (text[: match.start()], text[match.start() :]) if match else (text, "")
    metadata = _read_metadata(preamble, document.name)
    list_name = (metadata.get("name") or sanitize_text(document.relative_path.stem))[
        :_MAX_NAME_LENGTH
    ]
    if compute_list_key(list_name) in (*RESERVED_NAMES, ""):
        list_name += " (list)"
    target = document.create_target_list(options.as_list or list_name, options)
    if target.source:
        label = f"{_SITE_NAME} {compute_list_key(list_name)}"
        location = metadata.get("url") or label
        source = replace(
            target.source, source_type=SourceType.EXPORT, location=location, label=label, inode=0
        )
        target = replace(target, source=source)
    header = find_header(table, _has_name_column)
    if header is None:
        raise InputError(f"{document.name} is a Letterboxd list without its table of films.")
    line_offset, records = preamble.count("\n"), []
    for row in iter_rows(table, header, document.name):
        identity = parse_identity(row.get("name"), row.get("year"), origin=_SITE_NAME)
        record = Record(document.name, row.line_number + line_offset, identity, url=row.get("url"))
        records.append(target.apply(record))
    note = f'{document.name}: title from "Name" and year from "Year"{target.note_suffix}'
    return History(_SITE_NAME, records, column_notes=[note], list_sources=target.sources)


def _has_name_column(columns: Sequence[str]) -> bool:
    return "name" in columns


def _read_metadata(preamble: str, file_name: str) -> Row:
    """Return the row of `preamble` with the list's name and URL, or an empty row."""
    header = find_header(preamble, _has_name_column)
    rows = iter_rows(preamble, header, file_name) if header else iter(())
    return next(rows, Row(0, {}, False))


READER = Reader(
    _SITE_NAME,
    Syntax.TEXT,
    (".csv",),
    _can_read,
    _read_list,
    export_members=re.compile(r"lists/[^/]+\.csv"),
)
