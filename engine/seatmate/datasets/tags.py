"""Parsing of the tags file of a data set, which can have millions of rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from seatmate.catalog.movies import Movie
from seatmate.datasets.movies import MAX_FILE_SIZE, parse_movie_id
from seatmate.datasets.ratings import decode_prefix, find_table_header, read_chunks
from seatmate.io.archives import Member
from seatmate.util.errors import InputError
from seatmate.util.progress import ProgressCallback
from seatmate.util.text import sanitize_text
from seatmate.util.types import MovieId

MAX_TAGS_PER_MOVIE = 15
MAX_TAG_LENGTH = 60
TAG_COLUMNS = ["userid", "movieid", "tag", "timestamp"]


def add_tags(movies: dict[MovieId, Movie], member: Member, progress: ProgressCallback) -> None:
    """Set the tags of `movies`, in place, to their most frequent ones in the file `member`.

    Ties keep the order of first occurrence.
    """
    member.check_size(MAX_FILE_SIZE)
    if not (tables := list(_read_tables(member, progress))):
        return
    table, is_text_id = pa.concat_tables(tables), isinstance(next(iter(movies)), str)
    movie_codes, movie_ids = _factorize_column(
        table["movieid"], lambda text: parse_movie_id(sanitize_text(text), is_text_id)
    )
    tag_codes, tags = _factorize_column(
        table["tag"], lambda text: sanitize_text(text)[:MAX_TAG_LENGTH].lower() or None
    )
    is_valid = (movie_codes >= 0) & (tag_codes >= 0)
    pairs = pd.DataFrame({"movie": movie_codes, "tag": tag_codes})[is_valid]
    counts = pairs.groupby(["movie", "tag"], sort=False).size()
    counts = counts.sort_values(ascending=False, kind="stable")
    tags_by_movie: dict[MovieId, list[str]] = {}
    for movie_code, tag_code in counts.groupby("movie").head(MAX_TAGS_PER_MOVIE).index.tolist():
        tags_by_movie.setdefault(movie_ids[movie_code], []).append(tags[tag_code])
    for movie_id in tags_by_movie.keys() & movies.keys():
        movies[movie_id] = replace(movies[movie_id], tags=tuple(tags_by_movie[movie_id]))


def _factorize_column(column: Any, normalize: Callable[[str], object]) -> tuple[Any, list[Any]]:
    """Return (codes, distinct values) of `column` after `normalize`. None gets the code -1."""
    encoded = column.combine_chunks().dictionary_encode()
    values = pd.Series([normalize(text) for text in encoded.dictionary.to_pylist()], dtype=object)
    codes, distinct_values = pd.factorize(values)
    return codes[encoded.indices.to_numpy()], distinct_values.tolist()


def _read_tables(member: Member, progress: ProgressCallback) -> Iterator[Any]:
    """Yield Arrow tables with the string columns movieid and tag. Malformed rows are skipped."""
    prefix, is_csv = decode_prefix(member), member.name.suffix == ".csv"
    header = find_table_header(member, prefix.text, TAG_COLUMNS)
    column_indices = {name: str(header.columns.index(name)) for name in ("movieid", "tag")}
    options = (
        pyarrow.csv.ReadOptions(column_names=[str(index) for index in range(len(header.columns))]),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator,
            quote_char='"' if is_csv else False,
            invalid_row_handler=lambda _: "skip",
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=[*column_indices.values()],
            column_types=dict.fromkeys(column_indices.values(), pa.string()),
        ),
    )
    for content, line_number in read_chunks(
        member, header, prefix.encoding, "Reading tags", progress
    ):
        try:
            yield pyarrow.csv.read_csv(pa.py_buffer(content), *options).rename_columns(
                [*column_indices]
            )
        except pa.ArrowInvalid as error:
            raise InputError(
                f"{member} cannot be read as a table after line {line_number}."
            ) from error
