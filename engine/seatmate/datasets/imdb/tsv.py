"""Streaming reader for IMDb's TSV files: unquoted, optionally gzipped, with \\N for null."""

import gzip
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from isal import igzip, isal_zlib

from seatmate.datasets.imdb.files import InvalidImdbFileError
from seatmate.io.archives import MB
from seatmate.io.blocks import BLOCK_SIZE, MAX_LINE_LENGTH, LineTooLongError, read_line_blocks
from seatmate.util.errors import translate_os_errors
from seatmate.util.parallel import map_parallel
from seatmate.util.progress import ProgressCallback
from seatmate.util.types import Integers

# Guards against a decompression bomb. The largest real file decompresses to under 5,000 MB.
MAX_DECOMPRESSED_SIZE = 20_000 * MB


def read_filtered_rows(
    path: Path, columns: list[str], predicate: Callable[[Any], Any], progress: ProgressCallback
) -> Any:
    """Return an Arrow table with the string `columns` of the selected rows of `path`.

    `predicate` maps the table of one block to a boolean mask, and runs on worker threads.
    """
    with translate_os_errors(f"read {path}"), _translate_format_errors(path), ExitStack() as stack:
        stream = file = stack.enter_context(path.open("rb"))
        if path.suffix.lower() == ".gz":  # isal decompresses several times faster than zlib.
            stream = stack.enter_context(igzip.open(file))
        header = _read_header(stream, columns, path)

        def filter_block(block: bytes) -> Any:
            table = _parse_block(block, header, columns)
            return table.filter(predicate(table))

        tables = []
        for table in map_parallel(filter_block, _read_blocks(stream, path)):
            tables.append(table)
            progress(f"Reading {path.name}", file.tell() / path.stat().st_size)
    if not tables:
        raise InvalidImdbFileError(path, "has no rows")
    return pa.concat_tables(tables).combine_chunks()


def parse_ids(column: Any) -> Integers:
    """Return the numeric part of each id in `column`, such as tt0133093 or nm0000229."""
    digits = pc.binary_slice(column.cast(pa.binary()), 2, MAX_LINE_LENGTH)
    return np.asarray(pc.cast(digits, pa.uint32()), np.int64)


def parse_numbers(column: Any) -> Any:
    """Return `column` as floats, with 0 for a value that is not a non-negative number."""
    is_numeric = pc.match_substring_regex(column, r"^\d{1,9}(\.\d+)?$")
    return np.asarray(pc.cast(pc.if_else(is_numeric, column, "0"), pa.float64()))


def _read_header(stream: IO[bytes], columns: list[str], path: Path) -> list[str]:
    """Read the header from `stream`, and check that it has each of `columns` exactly once."""
    line = stream.readline(MAX_LINE_LENGTH).decode("utf-8-sig", "replace")
    header = line.rstrip("\r\n").split("\t")
    if missing_columns := [name for name in columns if header.count(name) != 1]:
        raise InvalidImdbFileError(
            path,
            f"has no column {', '.join(missing_columns)}. If IMDb has changed it, upgrade Seatmate",
        )
    return header


@contextmanager
def _translate_format_errors(path: Path) -> Iterator[None]:
    """Raise `InvalidImdbFileError` for a decompression or parsing error in `path`."""
    try:
        yield
    except (gzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise InvalidImdbFileError(path, "is corrupt, or is not a gzip file") from error
    except EOFError as error:
        raise InvalidImdbFileError(path, "is cut off") from error
    except (pa.ArrowInvalid, LineTooLongError) as error:
        cause = "is cut off or corrupt: a row does not fit its columns"
        raise InvalidImdbFileError(path, cause) from error


def _read_blocks(stream: IO[bytes], path: Path) -> Iterator[bytes]:
    """Yield blocks of complete lines from `stream`, up to `MAX_DECOMPRESSED_SIZE` in total."""
    byte_count = 0
    for block in read_line_blocks(stream, path.name):
        byte_count += len(block)
        if byte_count > MAX_DECOMPRESSED_SIZE:
            raise InvalidImdbFileError(path, "is far larger than IMDb's")
        yield block


def _parse_block(block: bytes, header: list[str], columns: list[str]) -> Any:
    return pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(column_names=header, use_threads=False, block_size=2 * BLOCK_SIZE),
        pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
        pyarrow.csv.ConvertOptions(
            include_columns=columns, column_types=dict.fromkeys(columns, pa.string())
        ),
    )
