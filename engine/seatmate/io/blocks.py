"""Reading a large line-oriented file in blocks that can be parsed independently."""

from collections.abc import Iterator
from typing import IO

from seatmate.util.errors import InputError

BLOCK_SIZE = 4_000_000
MAX_LINE_LENGTH = 100_000


class LineTooLongError(InputError):
    """A line is longer than `MAX_LINE_LENGTH`."""


def read_line_blocks[Text: (str, bytes)](stream: IO[Text], file_name: str) -> Iterator[Text]:
    """Yield the rest of `stream` in blocks of about `BLOCK_SIZE` that end at a line boundary."""
    while block := stream.read(BLOCK_SIZE):
        remainder = stream.readline(MAX_LINE_LENGTH)
        if len(remainder) == MAX_LINE_LENGTH:
            raise LineTooLongError(
                f"{file_name} has a line of more than {MAX_LINE_LENGTH:,} characters."
            )
        yield block + remainder
