"""Sanitizing, formatting and escaping text for terminals, spreadsheets and Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

_WHITESPACE_OR_CONTROL = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]+"
)
_FORMULA_PREFIX = re.compile(r"'*[=+\-@\t\r]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>#|~&$!]|^[-+]|(?<=\d)[.)](?= )")


def sanitize_text(text: str) -> str:
    """Return `text` stripped, with each run of whitespace or control characters as one space."""
    if text.isprintable() and "  " not in text:
        return text.strip()
    return _WHITESPACE_OR_CONTROL.sub(" ", text).strip()


def sanitize_multiline_text(text: str) -> str:
    """Return `text` stripped, with `sanitize_text` applied to each line."""
    return "\n".join(map(sanitize_text, text.splitlines())).strip()


def format_count(count: int, noun: str) -> str:
    """Format `count` with the singular or plural of `noun`: "1 film", "1,200 films"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_names(names: Sequence[str], separator: str = ", ", conjunction: str = " and ") -> str:
    """Join `names` with `separator`, and the last two with `conjunction`: "A, B and C"."""
    return conjunction.join(filter(None, [separator.join(names[:-1]), *names[-1:]]))


def format_stars(stars: float) -> str:
    """Format `stars` as glyphs: 3.5 is "★★★½"."""
    return "★" * int(stars) + "½" * bool(stars % 1)


def escape_formula(value: object) -> object:
    """Prefix `value` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA_PREFIX.match(value) else value


def unescape_formula(text: str) -> str:
    """Remove the apostrophe that `escape_formula` adds to `text`."""
    return text[1:] if text.startswith("'") and _FORMULA_PREFIX.match(text) else text


def escape_markdown(text: str) -> str:
    """Escape `text` so that Markdown renders it literally, as in the title M*A*S*H."""
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def to_csv(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> str:
    """Format `records` as CSV with the header `columns`, with formulas escaped."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([escape_formula(record.get(name)) for name in columns] for record in records)
    return buffer.getvalue()
