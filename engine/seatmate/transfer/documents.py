"""Decoding of an imported file into a `Document`, within the limits of an import."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, ParseError

lazy import defusedxml.ElementTree

from seatmate.io.archives import MB, Member
from seatmate.io.encodings import UndecodableTextError, decode_text
from seatmate.io.workbooks import read_sheets
from seatmate.transfer.options import AmbiguousInputError, ImportOptions
from seatmate.transfer.readers.base import Document, Syntax
from seatmate.transfer.readers.table import find_table_header
from seatmate.util.errors import InputError
from seatmate.util.text import format_count, sanitize_text

MAX_IMPORT_BYTES = 50 * MB
MAX_ROW_COUNT = 200_000
# No supported format is nested more than 6 deep.
MAX_JSON_DEPTH = 20
_JSON_PREFIX = re.compile(r'\s*(\[\s*(?:[{\]"]|\[\s*[\[\]{"\d])|\{\s*["}])')
_XML_PREFIX = re.compile(r"\s*<(?:[?!]|[A-Za-z][\w:.-]*[\s>/])")
# What another encoding looks like in Windows-1252: a run of accented letters, a symbol within a
# word, or an accented capital after a lower-case letter.
_MOJIBAKE = re.compile(
    r"[ƒŠ-žÀ-ÿ¡-¬®-¿]{3}|[a-z][¡-¬¯±-³µ¶¸-¿‚„†‡ˆ‰‹›][a-z]|[a-z][À-ÖØ-ÞŠŽŒ]|\b[¿¹³][a-z]{2}"
)
_LEGACY_ENCODINGS = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1252": "Western",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Mac",
    "cp850": "DOS",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp949": "Korean",
}
_PREVIEW_LENGTH = 40


def parse_document(
    member: Member, data: bytes, path: Path | None, options: ImportOptions
) -> Document:
    """Decode `data`, the content of `member`, and parse it if it is JSON or XML.

    `path` is the value of `Document.path`. Raises `InputError` if the file exceeds a limit or is
    invalid, and `AmbiguousInputError` if its encoding is unclear.
    """
    name = str(member)
    text, encoding = _decode_document(data, name, options)
    document = Document(Syntax.TEXT, name, member.name, path, text)
    if not encoding.startswith("utf"):
        document = replace(document, encoding=encoding)
    if member.name.suffix == ".json" or _JSON_PREFIX.match(text):
        return replace(document, syntax=Syntax.JSON, json_value=_parse_json(text, name))
    if member.name.suffix == ".xml" or (_XML_PREFIX.match(text) and member.name.suffix != ".md"):
        return replace(document, syntax=Syntax.XML, xml_root=_parse_xml(text, name))
    _check_row_count(max(text.count("\n"), text.count("\r")), name)
    return document


def parse_workbook(
    member: Member, path: Path | None, options: ImportOptions
) -> tuple[Document, list[str]]:
    """Return one sheet of the workbook `member`, and a description of the others.

    The sheet is `options.sheet`, else the only one with a table of movies, else the only one.
    """
    sheets = read_sheets(member, MAX_IMPORT_BYTES)
    documents = {}
    for sheet_name, text in sheets.items():
        document = Document(Syntax.TEXT, str(member), member.name, path, text)
        if len(sheets) > 1:
            # A sheet's name can imply a list, and distinguishes the sheets as sources.
            stem = f"{member.name.stem} {sheet_name.lower().replace('/', ' ')}"
            document = replace(
                document,
                name=f"{member}, sheet {sheet_name}",
                relative_path=PurePosixPath(f"{stem}.csv"),
            )
        documents[sheet_name] = document
    if options.sheet:
        candidates = [name for name in documents if name.casefold() == options.sheet.casefold()]
        if not candidates:
            raise InputError(
                f"{member} has no sheet {options.sheet!r}. There are: {', '.join(sheets)}."
            )
    else:
        candidates = [name for name in documents if find_table_header(documents[name], options)]
        candidates = candidates or list(documents)
    if len(candidates) > 1:
        raise AmbiguousInputError(
            f"{member} has several sheets. Which do you want to import?",
            "sheet",
            {name: name for name in candidates},
            " or ".join(f'--sheet "{name}"' for name in candidates),
        )
    document = documents[candidates[0]]
    _check_row_count(document.text.count("\n"), document.name)
    return document, [format_count(len(sheets) - 1, "other sheet")] if len(sheets) > 1 else []


def _decode_document(data: bytes, file_name: str, options: ImportOptions) -> tuple[str, str]:
    """Return the text and its encoding. Text that would be garbled is not accepted silently."""
    try:
        text, encoding = decode_text(data, file_name, options.encoding)
    except UndecodableTextError as error:
        if options.encoding or b"\0" in data:
            raise
        raise _create_encoding_error(data, file_name) from error
    if encoding == "cp1252" and not options.encoding and _MOJIBAKE.search(text):
        raise _create_encoding_error(data, file_name)
    return text, encoding


def _create_encoding_error(data: bytes, file_name: str) -> AmbiguousInputError:
    """Return the error that shows the start of the first non-ASCII text in each legacy encoding."""
    match = re.search(rb"[A-Za-z ]{0,10}[\x80-\xff][^\r\n]{0,%d}" % _PREVIEW_LENGTH, data)
    sample, choices = match[0] if match else b"", {}
    for encoding, script in _LEGACY_ENCODINGS.items():
        with suppress(UnicodeDecodeError):
            data.decode(encoding)
            choices[
                f"{sanitize_text(sample.decode(encoding, 'ignore'))} ({script}, {encoding})"
            ] = encoding
    return AmbiguousInputError(
        f"{file_name} is not in UTF-8, and does not look like Windows-1252. "
        "Which encoding is it in?",
        "encoding",
        choices,
        f"--encoding NAME, such as {', '.join(choices.values())}",
    )


def _parse_json(text: str, file_name: str) -> object:
    depth_error = InputError(f"{file_name} is nested more than {MAX_JSON_DEPTH} levels deep.")
    try:
        value = json.loads(text)
    except ValueError as error:
        raise InputError(f"{file_name} is not valid JSON: {error}.") from error
    except RecursionError as error:
        raise depth_error from error
    containers = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        _check_row_count(
            max((len(item) for item in containers if type(item) is list), default=0), file_name
        )
        containers = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
            if isinstance(child, dict | list)
        ]
    if containers:
        raise depth_error
    return value


def _parse_xml(text: str, file_name: str) -> Element:
    try:
        root: Element = defusedxml.ElementTree.fromstring(text.lstrip())
    except (ParseError, defusedxml.DefusedXmlException) as error:
        raise InputError(f"{file_name} is not valid XML, or is a web page: {error}.") from error
    _check_row_count(len(root), file_name)
    return root


def _check_row_count(row_count: int, file_name: str) -> None:
    if row_count > MAX_ROW_COUNT:
        raise InputError(
            f"{file_name} has {row_count:,} rows. The limit for an import is {MAX_ROW_COUNT:,}."
        )
