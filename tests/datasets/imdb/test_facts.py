"""IMDb's facts: parsing, linkage, person search, and profiles with and without them."""

import gzip
import os
import time

import pytest

import seatmate
from seatmate import Filters, InputError
from seatmate.datasets.imdb import store
from seatmate.io import blocks
from seatmate.profiles.profile import Profile
from seatmate.session.browse import list_filmography, search_catalog
from seatmate.session.session import Session
from seatmate.session.taste_report import build_taste_overview
from seatmate.session.views import PersonSummary, ViewOptions
from seatmate.transfer.importer import Import
from support.factories import FARGO, SEVEN, write_dataset
from support.imdb_files import ImdbTitle, format_imdb_files, write_imdb_files

CURRENT_YEAR = time.gmtime().tm_year
NOLAN, VARDA = ("Christopher Nolan",), ("Agnès Varda",)
IMDB_TITLES = [
    ImdbTitle(15398776, "Oppenheimer", 2023, 900_000, 8.3, NOLAN, ("Cillian Murphy",) * 2, 180),
    ImdbTitle(209144, "Memento", 2000, 1_300_000, 8.4, NOLAN, ("Guy Pearce",), 113),
    ImdbTitle(116282, "Fargo", 1996, 700_000, 8.1, ("Joel Coen", "Ethan Coen"), runtime=98),
    ImdbTitle(114369, "Se7en", 1995, 1_800_000, runtime=127),
    ImdbTitle(
        1, "Cleo from 5 to 7", 1962, 30_000, 7.8, VARDA, runtime=90, original_title="Cléo de 5 à 7"
    ),
    ImdbTitle(2, "Varda by Agnès", 2019, 3_000, 7.9, VARDA, VARDA, 115, "Documentary,Family"),
    ImdbTitle(3, '"An Open Quote', 2020, 500, runtime=None),
    ImdbTitle(4, "Coming Soon", CURRENT_YEAR + 1, 0, directors=NOLAN),
    ImdbTitle(5, "Just Out", CURRENT_YEAR - 1, 30),
    ImdbTitle(6, "Forgotten", 1975, 30),
    ImdbTitle(7, "An Episode", 2020, 90_000, title_type="tvEpisode"),
    ImdbTitle(8, "For Adults", 2020, 9_000, is_adult=True),
    ImdbTitle(9, "A Small Short", 2020, 300, title_type="short"),
    ImdbTitle(10, "Parasite", 2019, 900_000),
    ImdbTitle(11, "Parasite", 1982, 2_500),
    ImdbTitle(12, "Fargo", 1952, 200),
]


@pytest.fixture(scope="module")
def imdb_directory(tmp_path_factory):
    return write_imdb_files(tmp_path_factory.mktemp("imdb"), IMDB_TITLES)


@pytest.fixture(scope="module")
def joined_dataset(starter, shared_home, imdb_directory):
    """The starter data joined with `IMDB_TITLES`, which are installed in a separate home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(
            "SEATMATE_HOME", str(home := imdb_directory.parent / f"{imdb_directory.name}-home")
        )
        home.mkdir()
        (home / "cache").symlink_to(shared_home / "cache")
        store.install_facts(imdb_directory)
        return seatmate.open_dataset("starter")


@pytest.fixture
def create_dataset(tmp_path):
    """A factory of small data sets, joined with any installed facts. Movie ids start at 1."""

    def create(*titles, links=""):
        movies = dict(enumerate(titles, 1))
        ratings = [
            (user, movie_id, 1 + (user + movie_id) % 5) for user in range(4) for movie_id in movies
        ]
        directory = write_dataset(tmp_path / f"set{len(list(tmp_path.iterdir()))}", movies, ratings)
        (directory / "links.csv").write_text(f"movieId,imdbId\n{links}")
        return seatmate.open_dataset(directory)

    return create


def list_titles(movies):
    return [movie.title for movie in movies]


def test_movie_has_credits_runtime_and_imdb_rating(joined_dataset):
    movie = joined_dataset.by_imdb(15398776)
    assert (movie.title, movie.directors, movie.cast) == ("Oppenheimer", NOLAN, ("Cillian Murphy",))
    assert (movie.runtime, movie.imdb_rating, movie.imdb_votes) == (180, 8.3, 900_000)
    assert joined_dataset.movie(movie.movie_id) == movie
    assert joined_dataset.by_imdb(2).genres == ("Children", "Documentary")
    assert (joined_dataset.by_imdb(3).title, joined_dataset.by_imdb(3).runtime) == (
        '"An Open Quote',
        None,
    )
    assert (joined_dataset.by_imdb(4).unreleased, movie.unreleased) == (True, False)


def test_only_movies_above_vote_threshold_are_added(joined_dataset):
    assert [imdb_id for imdb_id in range(4, 10) if joined_dataset.by_imdb(imdb_id)] == [4, 5]
    assert joined_dataset.by_imdb(0) is None


def test_linked_movie_is_listed_once_with_dataset_id(starter, joined_dataset):
    assert (joined_dataset.by_imdb(116282).movie_id, joined_dataset.by_imdb(114369).movie_id) == (
        FARGO,
        SEVEN,
    )
    assert joined_dataset.movie(FARGO).directors == ("Joel Coen", "Ethan Coen")
    assert [movie.year for movie in joined_dataset.search("fargo", guesses=False)] == [1996, 1952]
    assert joined_dataset.movie_ids[: len(starter.catalog)].tolist() == starter.movie_ids.tolist()
    assert len(set(joined_dataset.movie_ids.tolist())) == len(joined_dataset.catalog)


def test_imdb_id_takes_precedence_and_retired_id_is_relinked(imdb_directory, create_dataset):
    store.install_facts(imdb_directory)
    dataset = create_dataset(
        "Wrong Name (1990)", "Fargo (1996)", "Forgotten (1975)", links="1,209144\n2,777\n"
    )
    assert dataset.movie(1).other_titles == ("Memento",)
    assert dataset.by_imdb(777) == dataset.by_imdb(116282) == dataset.movie(2)
    assert dataset.movie(3).imdb_votes == 30


def test_ambiguous_title_is_neither_linked_nor_duplicated(tmp_path, create_dataset):
    movies = [ImdbTitle(1, "Crash", 2004, 5_000), ImdbTitle(2, "Crash", 2004, 4_000)]
    movies += [ImdbTitle(3, "Kill Buljo: The Movie", 2007), ImdbTitle(4, "Waste Land", 2012)]
    movies += [ImdbTitle(5, "Sicario", 2015, directors=("Denis Villeneuve",))]
    store.install_facts(write_imdb_files(tmp_path / "imdb", movies))
    dataset = create_dataset("Crash (2004)", "Zeitgeist: The Movie (2007)", "Waste Land (2010)")
    assert [(dataset.movie(n).imdb_id, dataset.movie(n).imdb_votes) for n in (1, 2, 3)] == [
        (None, None)
    ] * 3
    assert [bool(dataset.by_imdb(n)) for n in (1, 2, 3, 4)] == [False, True, True, True]


def test_facts_override_inferred_survey_year(imdb_directory, tmp_path, cli):
    (sheet := tmp_path / "club.csv").write_text("Movie 1,Movie 2\nParasite,Oppenheimer\n")
    cli("data", "add", sheet)
    cli("rate", "Parasite", 5)
    cli("rate", "Oppenheimer", 4)
    cli("facts", "add", imdb_directory)
    assert [
        (record["title"], record["year"], record["stars"]) for record in cli.json("ratings")
    ] == [
        ("Oppenheimer", 2023, 4),
        ("Parasite", 2019, 5),
    ]
    assert len(cli.json("search", "oppenheimer")) == 1


def test_search_finds_people(joined_dataset):
    assert list_titles(joined_dataset.search("nolan", 2)) == ["Memento", "Oppenheimer"]
    for query in ("cillian murphy", "cillian mur", "nolan oppen"):
        assert list_titles(joined_dataset.search(query, 1)) == ["Oppenheimer"]
    with Session(joined_dataset) as session:
        assert search_catalog(session, "nolan", ViewOptions())[0] == PersonSummary(
            "Christopher Nolan", 3, 0
        )
        assert search_catalog(session, "memento", ViewOptions())[0].title == "Memento"
        movies = [
            (movie.title, is_director)
            for movie, is_director in list_filmography(session, "Agnès Varda")
        ]
        assert movies[0] == ("Varda by Agnès", True)
        assert len(movies) == 2


def test_filters_by_person_and_runtime(joined_dataset):
    recommender = seatmate.Recommender(joined_dataset)

    def suggest_years(**filters):
        return {movie.year for movie in recommender.suggest(10, filters=Filters(**filters))}

    assert suggest_years(person="agnes varda") == suggest_years(person="Varda") == {1962, 2019}
    assert suggest_years(person="Agnès Varda", max_runtime=100) == {1962}
    assert suggest_years(max_runtime=98) == {1962, 1996}
    for filters in ({"person": "Nobody"}, {"person": "Coen"}, {"max_runtime": 0}):
        with pytest.raises(InputError):
            suggest_years(**filters)


def test_facts_match_imported_entries_and_removal_preserves_them(
    imdb_directory, create_dataset, cli, tmp_path
):
    dataset = create_dataset("Fargo (1996)", "Seven (a.k.a. Se7en) (1994)")
    (path := tmp_path / "mine.csv").write_text(
        "Title,Year,Rating\nOppenheimer,2023,4.5\nCléo de 5 à 7,1962,4\n"
    )
    directory = tmp_path / dataset.name
    cli("import", path, "--data", directory)
    assert [movie["movie_id"] for movie in cli.json("ratings", "--data", directory)] == [None, None]
    cli("facts", "add", imdb_directory)
    cli("rate", "Memento", 5, "--data", directory)
    cli("rate", "Fargo", 3, "--data", directory)
    with_facts = cli.json("ratings", "--data", directory)
    assert None not in [movie["movie_id"] for movie in with_facts]
    assert cli.json("facts", "status")["age_in_days"] == 0
    cli("facts", "remove")
    assert cli.json("facts", "status") == {"installed": False}
    without_facts = cli.json("ratings", "--data", directory)
    assert sorted(movie["stars"] for movie in without_facts) == [3, 4, 4.5, 5]
    assert [movie["title"] for movie in without_facts if movie["movie_id"]] == ["Fargo"]
    cli("facts", "add", imdb_directory)
    assert cli.json("ratings", "--data", directory) == with_facts


def test_cast_file_and_compression_are_optional(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 300)
    for name, text in format_imdb_files(IMDB_TITLES).items():
        if name != "title.principals":
            (path := tmp_path / f"{name}.tsv").write_bytes(
                text.replace("\n", "\r\n").encode("utf-8-sig")
            )
            os.utime(path, (time.time() - 40 * 86_400,) * 2)
    status = store.install_facts(tmp_path)
    assert (status.movie_count, status.has_cast) == (12, False)
    assert "40 days old" in str(status)


def wrap_in_gzip(transform):
    return lambda compressed: gzip.compress(transform(gzip.decompress(compressed)))


@pytest.mark.parametrize("name", ["title.basics", "title.principals", "name.basics"])
@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda compressed: compressed[:-20], "cut off"),
        (lambda compressed: compressed[:-6] + b"xx" + compressed[-4:], "corrupt"),
        (
            lambda compressed: compressed[:40] + bytes(20) + compressed[60:],
            "corrupt|no column|cut off",
        ),
        (lambda _: b"<html>Sign in</html>", "not a gzip"),
        (lambda _: b"", "no column"),
        (wrap_in_gzip(lambda text: text.replace(b"const\t", b"id\t", 1)), "no column"),
        (wrap_in_gzip(lambda text: text.rpartition(b"\t")[0]), "does not fit"),
        (wrap_in_gzip(lambda text: text.partition(b"\n")[0] + b"\n"), "no rows"),
    ],
)
def test_corrupt_file_is_reported_and_preserves_facts(
    imdb_directory, tmp_path, name, corrupt, cause
):
    previous_status = store.install_facts(imdb_directory)
    path = write_imdb_files(tmp_path / "new", IMDB_TITLES) / f"{name}.tsv.gz"
    path.write_bytes(corrupt(path.read_bytes()))
    with pytest.raises(InputError, match=f"{name}.*({cause})"):
        store.install_facts(path.parent)
    assert store.load_facts()[1] == previous_status


def test_missing_file_is_reported(cli, tmp_path):
    (write_imdb_files(tmp_path / "imdb", IMDB_TITLES) / "title.crew.tsv.gz").unlink()
    assert "has no title.crew.tsv.gz" in cli("facts", "add", tmp_path / "imdb").stderr


def test_imdb_export_supplies_directors_and_runtimes_without_facts(starter, tmp_path, cli):
    assert "facts get" in cli("suggest", "--person", "Joel Coen").stderr
    (path := tmp_path / "list.csv").write_text(
        "Position,Const,Title,Title Type,Runtime (mins),Year,Directors,Your Rating\n"
        '1,tt0116282,Fargo,Movie,98,1996,"Joel Coen, Ethan Coen",\n'
        "2,tt0209144,Memento,Movie,113,2000,Christopher Nolan,8\n"
        "3,tt15398776,Oppenheimer,Movie,180,2023,Christopher Nolan,10\n"
    )
    with Profile(starter) as profile:
        Import(profile, path).commit()
    assert [record["title"] for record in cli.json("suggest", "--max-runtime", 100)] == ["Fargo"]
    assert cli.json("search", "ethan coen")[0]["directors"] == ["Joel Coen", "Ethan Coen"]
    cli("export", tmp_path / "all.csv")
    cli("import", tmp_path / "all.csv", "--profile", "copy")
    with Session(starter, "copy") as session:
        (favorite,) = build_taste_overview(session).favorites
        assert (favorite.name, favorite.rating_count, favorite.user_mean) == (
            "Christopher Nolan",
            2,
            4.5,
        )
        assert "IMDb's facts would add" in session.get_movie_details(FARGO).hints[0]


def test_manually_added_movie_matches_after_facts_are_installed(joined_dataset, cli):
    assert "--new" in cli("rate", "Just Out", 4).stderr
    assert "with its year" in cli("rate", "Just Out", 4, "--new").stderr
    for stars in (3, 4.5):
        cli("rate", f"Just Out ({CURRENT_YEAR - 1})", stars, "--new")
    # This must not match Fargo (1996).
    cli("rate", "Fargo (1997)", 2, "--new")
    assert [(record["movie_id"], record["stars"]) for record in cli.json("ratings")] == [
        (None, 2),
        (None, 4.5),
    ]
    assert cli.json("search", "just out")[0]["stars"] == 4.5
    assert [movie["year"] for movie in cli.json("search", "fargo", "-n", 2)] == [1996, 1997]
    with Profile(joined_dataset) as profile:
        assert profile.recommender.ratings == {joined_dataset.by_imdb(5).movie_id: 4.5}


def test_files_without_valid_movie_preserve_facts(imdb_directory, tmp_path):
    previous_status = store.install_facts(imdb_directory)
    with pytest.raises(InputError, match="lists no film"):
        store.install_facts(write_imdb_files(tmp_path / "blank", [ImdbTitle(1, "", 2004)]))
    assert store.load_facts()[1] == previous_status


def test_inferred_imdb_id_is_not_stored_and_overwrites_no_rating(tmp_path, create_dataset):
    store.install_facts(
        write_imdb_files(tmp_path / "imdb", [ImdbTitle(77, "Fellowship", 2009, directors=VARDA)])
    )
    inferred_dataset = create_dataset("Copper Alchemist: Fellowship (2009)")
    linked_dataset = create_dataset("Heat (1995)", "Fellowship (2009)", links="2,77\n")
    assert inferred_dataset.movie(1).imdb_votes == 5_000
    with Profile(linked_dataset) as profile:
        profile.rate(2, 1)
    with Profile(inferred_dataset) as profile:
        assert profile.recommender.ratings == {}
        profile.rate(1, 5)
        assert (
            profile.get_entry(1).identity.imdb_id,
            profile.get_entry(1).identity.original_title,
        ) == (None, "")
    with Profile(linked_dataset) as profile:
        assert profile.recommender.ratings == {2: 1}
