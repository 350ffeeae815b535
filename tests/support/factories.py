"""Small data sets in MovieLens's layout, and ids of movies in the starter data."""

import csv

import numpy as np

MATRIX, INCEPTION, TOY_STORY, SEVEN, ALIEN, FARGO = 2571, 79132, 1, 47, 1214, 608


def write_dataset(directory, movies, ratings):
    """Write `movies` ({movie_id: title}) and `ratings` ([(user_id, movie_id, stars)]) as CSV."""
    directory.mkdir(exist_ok=True)
    tables = {
        "movies.csv": [
            ("movieId", "title", "genres"),
            *((movie_id, title, "Drama") for movie_id, title in movies.items()),
        ],
        "ratings.csv": [("userId", "movieId", "rating"), *ratings],
    }
    for name, rows in tables.items():
        with (directory / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return directory


def generate_rating_matrix(user_count, movie_count, density, seed):
    """Return stars, shape (user_count, movie_count), with 0 for missing.

    There are few distinct values, so that many similarities are equal.
    """
    rng = np.random.default_rng(seed)
    shape = (user_count, movie_count)
    stars = rng.choice([1, 2.5, 3, 4, 4, 5, 5], shape)
    matrix = stars * (rng.random(shape) < density * np.linspace(1.6, 0.4, movie_count))
    matrix[:, 0] = np.maximum(matrix[:, 0], 3)
    return matrix


def write_rating_matrix(directory, matrix):
    """Write `matrix` as a data set whose user and movie ids are its indices plus one."""
    movies = {column + 1: f"Film{column} (2000)" for column in range(matrix.shape[1])}
    ratings = [(row + 1, column + 1, matrix[row, column]) for row, column in np.argwhere(matrix)]
    return write_dataset(directory, movies, ratings)


def list_stored_ratings(dataset):
    """Return the sorted (user_id, movie_id, stars) triples of `dataset`."""
    ratings = dataset.rating_matrix.to_columns()
    columns = ratings.user_ids, dataset.catalog.ids[ratings.rows], ratings.half_stars / 2
    return sorted(zip(*(column.tolist() for column in columns), strict=True))
