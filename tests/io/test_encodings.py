"""Decoding of text files."""

import pytest

from seatmate import InputError
from seatmate.io.encodings import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["8½\n", "Amadé", "Ocean’s\x07\x1b[31m", "Heat\n" * 50_000 + "é"], ids=len
)
def test_text_round_trips(text, encoding):
    decoded = decode_text(data := text.encode(encoding), "a.csv")
    assert decoded.text == data.decode(decoded.encoding) == text


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf"])
def test_empty_file_is_empty_text(data):
    assert decode_text(data, "a.csv").text == ""


def test_binary_data_is_rejected():
    with pytest.raises(InputError, match=r"a\.csv is not text"):
        decode_text(bytes(range(256)), "a.csv")
