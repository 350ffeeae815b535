"""Decoding of text files whose encoding is not declared."""

import codecs
import logging
from typing import NamedTuple

lazy from bs4 import UnicodeDammit

from seatmate.util.errors import InputError

# Tried in order, after the encoding that a byte order mark indicates.
_FALLBACK_ENCODINGS = ("utf-8", "cp1252")
# For each supported encoding, the codec that also consumes its byte order mark.
_CODECS = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16", "cp1252": "cp1252"}

# Without a handler, the library's warning about undecodable input would be printed to stderr.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class UndecodableTextError(InputError):
    """The data is not text in the requested encoding, or in any default one."""


class DecodedText(NamedTuple):
    """`text` has no byte order mark, and `encoding` is the Python codec that decodes the file."""

    text: str
    encoding: str


def decode_text(data: bytes, file_name: str, encoding: str | None = None) -> DecodedText:
    """Decode `data` as `encoding`, or by default as UTF-8, UTF-16 or Windows-1252.

    Raises `UndecodableTextError` if that fails, and `InputError` if `encoding` is unknown.
    """
    if encoding:
        try:
            return DecodedText(
                data.decode(encoding).removeprefix("\ufeff"), codecs.lookup(encoding).name
            )
        except LookupError as error:
            raise InputError(
                f"encoding must name a text encoding, such as cp1251, got {encoding!r}."
            ) from error
        except UnicodeError as error:
            raise UndecodableTextError(f"{file_name} is not text in {encoding}.") from error
    decoded = UnicodeDammit(data, user_encodings=_FALLBACK_ENCODINGS)
    text = decoded.unicode_markup or ""
    # The library also reports replacement characters for empty text.
    if decoded.original_encoding not in _CODECS or (
        text and decoded.contains_replacement_characters
    ):
        raise UndecodableTextError(
            f"{file_name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV."
        )
    return DecodedText(text, _CODECS[decoded.original_encoding])
