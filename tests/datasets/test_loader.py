"""Parsing, building, caching and registering data sets."""

import errno
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from seatmate import InputError, Recommender, StorageError, open_dataset
from seatmate.datasets import cache, ratings, registry, serialization
from seatmate.io import blocks
from seatmate.util.errors import CancelledError
from support.factories import generate_rating_matrix, list_stored_ratings, write_rating_matrix

MOVIES = 'movieId,title,genres\n1,Léon (1994),Crime|Drama\n2,"Birds, The (1963)",Horror\n'
RATINGS = "userId,movieId,rating,timestamp\n1,1,4.5,100\n1,2,3,200\n2,2,5,300\n"
EXPECTED_RATINGS = [(1, 1, 4.5), (1, 2, 3), (2, 2, 5)]


@pytest.fixture(autouse=True)
def private_cache(home):
    (home / "cache").unlink()


def write_source_files(path, encoding="utf-8", **files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name.replace("_", ".")).write_bytes(text.encode(encoding))
    return path


@pytest.fixture
def source_directory(tmp_path):
    return write_source_files(tmp_path / "set", movies_csv=MOVIES, ratings_csv=RATINGS)


def create_zip(source_directory):
    with zipfile.ZipFile(
        path := source_directory.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED
    ) as archive:
        for file in source_directory.iterdir():
            archive.write(file, f"ml-x/{file.name}")
    return path


GENRE_FLAGS = "|0" * 6 + "|1|0|1" + "|0" * 10
LAYOUTS = {
    "csv": {"movies_csv": MOVIES, "ratings_csv": RATINGS},
    "dat": {
        "movies_dat": "1::Léon (1994)::Crime|Drama\n2::Birds, The (1963)::Horror\n",
        "ratings_dat": "1::1::4.5::100\n1::2::3::200\n2::2::5::300\n",
    },
    "u.data": {
        "u_item": f"1|Léon (1994)|01-Jan-1994||url{GENRE_FLAGS}\n"
        f"2|Birds, The (1963)|||{GENRE_FLAGS}\n",
        "u_data": "2\t2\t5\t300\n1\t2\t3\t200\n1\t1\t4.5\t100\n",
    },
    "spreadsheet": {
        "movies_csv": "My films\r\n\r\nMOVIEID;Title;Genres\r\n"
        "1;Léon (1994);Crime|Drama\r\n;;\r\n2;Birds, The (1963);\r\n",
        "ratings_csv": "sep=;\r\nRating;User ID;Movie ID;Timestamp\r\n"
        "4,5;1;1;2020-01-31\r\n\r\n;;;\r\n3;1;2;\r\n5; 2;2;\r\n",
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("encoding", "package"), [("utf-8-sig", str), ("cp1252", create_zip), ("utf-16", str)]
)
def test_all_layouts_and_encodings_parse_identically(tmp_path, layout, encoding, package):
    dataset = open_dataset(
        package(write_source_files(tmp_path / "set", encoding, **LAYOUTS[layout]))
    )
    assert list_stored_ratings(dataset) == EXPECTED_RATINGS
    assert [str(dataset.movie(n)) for n in (1, 2)] == ["Léon (1994)", "The Birds (1963)"]
    assert dataset.movie(1).genres == ("Crime", "Drama")
    assert ["read as cp1252" in note for note in dataset.problems] == [True] * (
        encoding == "cp1252"
    )


def test_ids_with_thousands_separators(source_directory):
    movies_text = "movieId;title\n1;One\n1.000;Many\n"
    ratings_text = "userId;movieId;rating\n1;1.000;4,5\n"
    dataset = open_dataset(
        write_source_files(source_directory, movies_csv=movies_text, ratings_csv=ratings_text)
    )
    assert list_stored_ratings(dataset) == [(1, 1000, 4.5)]


@pytest.mark.parametrize("block_size", [20, 10_000])
def test_rejected_rows_are_reported_with_line_numbers(source_directory, monkeypatch, block_size):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", block_size)
    write_source_files(
        source_directory,
        ratings_csv=RATINGS + "\n2,1\nx,1,3,1\n2,99,3,1\n2,1,7,1\n1,1,1,50\n2,1,4.2,1\n",
    )
    dataset = open_dataset(source_directory)
    assert list_stored_ratings(dataset) == EXPECTED_RATINGS
    assert dataset.problems == (
        "ratings.csv: left out 2 malformed rows, at lines 6, 7",
        "ratings.csv: left out 2 off-scale ratings, at lines 9, 11",
        "ratings.csv: left out 1 repeated pair, at line 10",
        "ratings.csv: left out 1 unknown film, at line 8",
    )


@pytest.mark.parametrize(
    ("ratings_text", "cause"),
    [
        ("a,b,c\n1,1,4\n", "no header"),
        ("userId,movieId,rating\n", "no usable ratings"),
        (
            "userId,movieId,rating\n" + "".join(f"{n},1,{n % 10 + 1}\n" for n in range(60)),
            "another scale",
        ),
    ],
)
def test_invalid_ratings_file_reports_cause(source_directory, ratings_text, cause):
    with pytest.raises(InputError, match=cause):
        open_dataset(write_source_files(source_directory, ratings_csv=ratings_text))


def test_oversized_or_truncated_zip_is_rejected(source_directory, monkeypatch):
    path = create_zip(source_directory)
    monkeypatch.setattr(ratings, "MAX_FILE_SIZE", 10)
    with pytest.raises(InputError, match="over the limit"):
        open_dataset(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged or incomplete"):
        open_dataset(path)


def test_cache_is_rebuilt_only_if_stale_or_corrupt(source_directory, home, monkeypatch):
    assert [open_dataset(source_directory).is_newly_built for _ in range(2)] == [True, False]
    write_source_files(source_directory, ratings_csv=RATINGS + "2,1,1,400\n")
    assert len(list_stored_ratings(open_dataset(source_directory))) == 4
    (array_path,) = home.glob("cache/*/*/rating_matrix.ratings_by_user.npy")
    for corrupt_content in (array_path.read_bytes()[:-4] + b"\xff" * 4, b"junk"):
        array_path.write_bytes(corrupt_content)
        assert open_dataset(source_directory).is_newly_built
    monkeypatch.setattr(serialization, "FORMAT_REVISION", serialization.FORMAT_REVISION + 1)
    assert open_dataset(source_directory).is_newly_built


def test_failed_build_preserves_previous_cache_entry(source_directory, home, monkeypatch):
    registry.register_dataset(source_directory)
    original_entries = sorted(home.glob("cache/*/*"))
    write_source_files(source_directory, ratings_csv=RATINGS + "2,1,1,400\n")

    def cancel_halfway(stage, fraction_complete):
        if fraction_complete > 0.5:
            raise CancelledError

    def raise_disk_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(CancelledError):
        open_dataset("set", cancel_halfway)
    monkeypatch.setattr(cache.os, "fsync", raise_disk_full)
    with pytest.raises(StorageError, match="No space"):
        open_dataset("set")
    assert sorted(home.glob("cache/*/*")) == original_entries
    source_directory.rename(source_directory.with_name("gone"))
    assert list_stored_ratings(open_dataset("set")) == EXPECTED_RATINGS


def test_concurrent_opens_build_once(source_directory):
    with ThreadPoolExecutor(2) as executor:
        assert sorted(
            dataset.is_newly_built for dataset in executor.map(open_dataset, [source_directory] * 2)
        ) == [
            False,
            True,
        ]


def test_sample_is_deterministic_and_keeps_complete_users(tmp_path):
    matrix = generate_rating_matrix(30, 12, 0.6, seed=1)
    source_directory = write_rating_matrix(tmp_path / "set", matrix)
    sample = list_stored_ratings(
        registry.register_dataset(source_directory, "first", sample_size=50)
    )
    users = sorted({user - 1 for user, _, _ in sample})
    assert 50 <= len(sample) == np.count_nonzero(matrix[users]) < 62
    registry.remove_dataset("first")
    assert (
        list_stored_ratings(registry.register_dataset(source_directory, "second", sample_size=50))
        == sample
    )


def test_survey_builds_rating_matrix(tmp_path):
    sheet = tmp_path / "club.csv"
    sheet.write_text(
        "Who,Movie 1,Movie 2,Movie 3,Snack\n"
        "a,The Big Lebowski,fargo,FARGO,crisps\n"
        "b,big lebowski ,Fargo (1996),Grandpa's Wedding,\n"
        "c,,,,nuts\n"
        'd,"Big Lebowski, The",grandpas wedding,Fargo,\n'
        "e,Fargo,Alien,,\n"
    )
    dataset = registry.register_dataset(sheet)
    recommender, movie = Recommender(dataset), dataset.search("lebowski")[0]
    assert (len(dataset.catalog), movie.year) == (4, 1998)
    neighbors = recommender.similar_movies(movie.movie_id, 5, "also-liked")
    assert [(dataset.movie(n.id).title, n.shared) for n in neighbors] == [
        ("Fargo", 3),
        ("Grandpa's Wedding", 2),
    ]
    recommender.rate(movie.movie_id, 5)
    assert recommender.suggest(1)[0].title == "Fargo"
    assert "The Big Lebowski" in recommender.explain(neighbors[0].id).text


def test_text_of_dataset_has_no_control_characters(source_directory):
    escape = "\x1b]0;x\x07\x9b2J"
    write_source_files(
        source_directory,
        movies_csv=f"movieId,title,genres\nm{escape},A{escape} (1999),B{escape}\n",
        ratings_csv="userId,movieId,rating\n"
        + "".join(f"{user_id},m{escape},4\n" for user_id in (f"a{escape}", "b\x01", "b\x02")),
        tags_csv=f"userId,movieId,tag\na,m{escape},c{escape}\n",
    )
    dataset = open_dataset(source_directory)
    movie, user_ids = (
        dataset.movie(dataset.movie_ids.item()),
        dataset.rating_matrix.user_ids.tolist(),
    )
    assert (len(user_ids), len(movie.tags)) == (3, 1)
    assert "".join(
        [movie.movie_id, movie.title, *movie.genres, *movie.tags, *user_ids]
    ).isprintable()


def test_reserved_device_name_is_rejected(source_directory):
    with pytest.raises(InputError, match="con"):
        registry.register_dataset(source_directory, "con")
