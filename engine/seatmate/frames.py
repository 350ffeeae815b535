"""Conversion of DataFrames to a data set, and of results to DataFrames."""

import math
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from seatmate import serialization
from seatmate.catalog.movies import Catalog, Movie
from seatmate.datasets.build import train_dataset
from seatmate.datasets.diagnostics import Diagnostics
from seatmate.datasets.movies import parse_movies
from seatmate.datasets.rating_validation import RATING_COLUMNS, RatingBlock, RatingValidator
from seatmate.datasets.source import RatingScale
from seatmate.evaluation.results import Evaluation, ExampleUser, RunResult
from seatmate.evaluation.verdict import Verdict
from seatmate.group import GroupSuggestion, MemberSimilarity
from seatmate.io.columns import map_to_movielens_columns
from seatmate.io.tables import Row
from seatmate.methods.factors import FactorAxis
from seatmate.model.dataset import Dataset
from seatmate.model.results import (
    Comparison,
    Explanation,
    Neighbor,
    Part,
    RatingPair,
    Suggestion,
    Vote,
)
from seatmate.recommender.recommender import Recommender
from seatmate.serialization import Record
from seatmate.training.baseline import sort_by_popularity
from seatmate.util.errors import InputError
from seatmate.util.progress import ProgressCallback, discard_progress
from seatmate.util.text import sanitize_text

_MOVIE_COLUMNS = ("movieid", "title", "year", "genres", "imdbid", "tmdbid")
_SUGGESTION_COLUMNS = ("movie_id", "title", "year", "score", "stars", "ratings")


def from_frames(
    ratings: pd.DataFrame,
    movies: pd.DataFrame | None = None,
    scale: float | Sequence[float] | None = None,
    name: str = "frames",
    progress: ProgressCallback = discard_progress,
) -> Dataset:
    """Train a data set in memory, with the same validation as one read from files.

    Each kind of dropped row issues a warning, and is listed in `Dataset.problems`.

    Args:
        ratings: Columns user_id, item_id or movie_id, rating, and optionally timestamp.
        movies: Columns item_id or movie_id, title, and optionally year, genres, imdb_id and
            tmdb_id. Without it, titles are generated from the ids.
        scale: The maximum rating, or (minimum, maximum), if ratings are not half stars.
        name: The name of the data set.
        progress: Receives the current stage and the completed fraction.
    """
    rating_scale = RatingScale.from_bounds(scale)
    diagnostics = Diagnostics(location_unit="position")
    ratings = _normalize_columns(ratings, "ratings", RATING_COLUMNS[:3])
    if movies is None:
        movie_ids = ratings["movieid"].dropna().unique()
        titles = [f"Film {_format_cell(movie_id)}" for movie_id in movie_ids]
        movies = pd.DataFrame({"movieid": movie_ids, "title": titles})
    catalog = _build_catalog(_normalize_columns(movies, "movies", _MOVIE_COLUMNS[:2]), diagnostics)

    has_text_user_ids = _has_text_values(ratings["userid"])
    validator = RatingValidator(
        "ratings", catalog.ids, has_text_user_ids, rating_scale, diagnostics
    )
    table = pa.table(
        {column: _to_arrow(ratings[column]) for column in RATING_COLUMNS if column in ratings}
    )
    block = validator.validate_block(RatingBlock(table, np.arange(len(ratings))))
    valid_ratings = validator.merge_blocks([block])
    for message in diagnostics.format_messages():
        warnings.warn(message, stacklevel=2)
    catalog, user_ratings = sort_by_popularity(catalog, valid_ratings)
    return train_dataset(sanitize_text(name), catalog, user_ratings, diagnostics, progress)


def _normalize_columns(
    frame: pd.DataFrame, parameter_name: str, required_columns: Sequence[str]
) -> pd.DataFrame:
    """Return `frame` with MovieLens column names, and with named index levels as columns.

    Raises:
        InputError: If `frame` is not a DataFrame or lacks one of `required_columns`.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{parameter_name} must be a DataFrame, got {type(frame).__name__}.")
    if index_names := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(index_names)
    names = map_to_movielens_columns(frame.columns, is_movie_table=parameter_name == "movies")
    if missing := [name.replace("id", "_id") for name in required_columns if name not in names]:
        raise InputError(
            f"{parameter_name} has no column {' or '.join(missing)}; "
            f"its columns are {', '.join(map(str, frame.columns))}."
        )
    frame = frame.set_axis(names, axis="columns")
    return frame.loc[:, ~frame.columns.duplicated()]


def _build_catalog(frame: pd.DataFrame, diagnostics: Diagnostics) -> Catalog:
    """Return the movies of the normalized `frame`, sorted by id."""
    columns = {name: map(_format_cell, frame[name]) for name in _MOVIE_COLUMNS if name in frame}
    rows = [
        Row(position, dict(zip(columns, cells, strict=True)), False)
        for position, cells in enumerate(zip(*columns.values(), strict=True))
    ]
    movies = parse_movies(rows, _has_text_values(frame["movieid"]), "movies", diagnostics)
    return Catalog.from_movies([movies[movie_id] for movie_id in sorted(movies)])


def _has_text_values(column: pd.Series[Any]) -> bool:
    return any(isinstance(value, str) for value in column.dropna().unique())


def _format_cell(value: Any) -> str:
    """Return `value` as a CSV cell: empty if missing, and "|"-separated if it is a collection."""
    if isinstance(value, list | tuple | set | np.ndarray):
        return "|".join(map(_format_cell, value))
    return "" if pd.isna(value) else sanitize_text(str(value))


def _to_arrow(column: pd.Series[Any]) -> Any:
    """Return `column` as a numeric Arrow array if it needs no parsing, and else as strings.

    Datetimes become Unix seconds, with 0 for a missing value.
    """
    if pd.api.types.is_datetime64_any_dtype(column):
        since_epoch = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        column = (since_epoch // pd.Timedelta(seconds=1)).fillna(0).astype("int64")
    numeric_kinds = "iuf" if column.name == "rating" else "iu"
    if column.dtype.kind in numeric_kinds and not column.hasnans:
        return pa.array(column.to_numpy())
    return pa.array(column.astype("string").fillna(""), pa.string())


def to_frame(result: object) -> pd.DataFrame:
    """Return `result` as a DataFrame.

    Args:
        result: A list of results (one row each), an `Evaluation` (one row per run and history
            size), an `Explanation` (one row per term), a `Comparison` (one row per movie), a
            `Recommender` (its user's ratings) or a `Dataset` (all ratings). An empty list gives
            the columns of a `Suggestion`.

    Raises:
        InputError: If `result` or one of its items is of another type.
    """
    match result:
        case Evaluation():
            return to_frame(result.results)
        case Explanation():
            return pd.DataFrame(serialization.flatten_explanation(result))
        case Comparison():
            groups = {"agree": result.agree, "differ": result.differ, "loved": result.loved}
            return pd.DataFrame(
                {"group": name} | _build_row(pair)
                for name, pairs in groups.items()
                for pair in pairs
            )
        case Recommender():
            movies = map(result.data.movie, result.ratings)
            rows = [
                (movie.movie_id, movie.title, movie.year, rating)
                for movie, rating in zip(movies, result.ratings.values(), strict=True)
            ]
            return pd.DataFrame(rows, columns=["movie_id", "title", "year", "stars"])
        case Dataset():
            return _build_rating_frame(result)
        case Iterable():
            records = [_build_row(item) for item in result]
            return pd.DataFrame(records, columns=None if records else list(_SUGGESTION_COLUMNS))
        case _:
            return pd.DataFrame([_build_row(result)])


def _build_row(item: object) -> Record:
    """Return the row of one item of a list of results."""
    match item:
        case Suggestion():
            return serialization.serialize_suggestion(item)
        case Neighbor():
            return serialization.serialize_neighbor(item)
        case Movie():
            return serialization.serialize_movie(item)
        case Part():
            return serialization.serialize_part(item)
        case Vote():
            return _build_row(item.neighbor) | {"stars": item.stars}
        case Explanation():
            return serialization.serialize_explanation(item)
        case RatingPair(movie=movie):
            columns = {"movie_id": movie.movie_id, "title": movie.title, "year": movie.year}
            return columns | {"yours": item.yours, "theirs": item.theirs}
        case Comparison():
            return {"agree": item.agree, "differ": item.differ, "loved": item.loved}
        case FactorAxis():
            return {"low": item.low, "high": item.high, "position": item.position}
        case GroupSuggestion():
            ratings = {f"stars_{name}": rating for name, rating in item.stars.items()}
            return _build_row(item.film) | ratings
        case MemberSimilarity():
            pair = {"names": item.names, "correlation": item.correlation}
            return pair | _build_row(item.comparison)
        case RunResult():
            return serialization.serialize_result(item, missing_value=math.nan)
        case Verdict():
            return serialization.serialize_verdict(item)
        case ExampleUser():
            return serialization.serialize_example(item)
        case _:
            raise InputError(
                f"result must be a Seatmate result or a list of them, got {type(item).__name__}."
            )


def _build_rating_frame(dataset: Dataset) -> pd.DataFrame:
    """Return one row per rating in `dataset`."""
    ratings, catalog = dataset.rating_matrix.to_columns(), dataset.catalog
    title_codes, unique_titles = pd.factorize(pd.Series(catalog.titles))
    return pd.DataFrame(
        {
            "user_id": ratings.get_external_user_ids(np.arange(len(ratings))),
            "movie_id": catalog.ids[ratings.rows],
            "title": pd.Categorical.from_codes(title_codes[ratings.rows], unique_titles),
            "rating": ratings.half_stars / 2,
            "timestamp": ratings.timestamps,
        }
    )
