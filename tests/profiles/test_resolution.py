"""Entity resolution: a rating stays with its movie across imports, edits and data sets."""

import csv
import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seatmate.profiles import registry
from seatmate.profiles.profile import Profile
from seatmate.search.identity import ORIGIN_MOVIELENS, MovieIdentity, is_same_movie
from seatmate.transfer import exporter, review
from seatmate.transfer.importer import Import
from support.factories import write_dataset

LETTERBOXD_HEADER = "Date,Name,Year,Letterboxd URI,Rating\n"
IMDB_HEADER = "Const,Your Rating,Date Rated,Title,Title Type,Year\n"
PROFILE_NAMES = (f"p{n}" for n in itertools.count())


@pytest.fixture(scope="module")
def create_dataset(open_cached_dataset, tmp_path_factory):
    """A factory of data sets with `titles`, movie ids from 1 and optional `imdb_ids`."""

    def create(*titles, imdb_ids=None):
        movies = dict(enumerate(titles, 1))
        ratings = [(user, movie_id, 4) for user in range(1, 4) for movie_id in movies]
        directory = write_dataset(tmp_path_factory.mktemp("catalog"), movies, ratings)
        if imdb_ids:
            links = "".join(f"{movie_id},{n},\n" for movie_id, n in enumerate(imdb_ids, 1))
            (directory / "links.csv").write_text(f"movieId,imdbId,tmdbId\n{links}")
        return open_cached_dataset(directory)

    return create


@pytest.fixture
def import_text(tmp_path):
    def run_import(dataset, text, name=None):
        (path := tmp_path / "export.csv").write_text(text, encoding="utf-8")
        with Profile(dataset, name) as profile:
            (importer := Import(profile, path)).commit()
        return importer

    return run_import


def rate_movies(dataset, stars_by_id, name=None):
    with Profile(dataset, name) as profile:
        for movie_id, stars in stars_by_id.items():
            profile.rate(movie_id, stars)


def list_ratings(dataset, name=None):
    """Return sorted (title, stars) pairs. The title of an unmatched entry is in brackets."""
    with Profile(dataset, name) as profile:
        return sorted(
            (
                f"[{entry.identity}]" if row is None else str(dataset.catalog.get_movie(row)),
                entry.stars,
            )
            for row, entry in profile.list_merged_entries()
            if entry.stars
        )


def test_selected_movie_is_never_matched_fuzzily(create_dataset):
    full_dataset = create_dataset("War (2007)", "Charlie Wilson's War (2007)")
    partial_dataset = create_dataset("Charlie Wilson's War (2007)")
    rate_movies(full_dataset, {1: 1, 2: 5})
    assert list_ratings(partial_dataset) == [
        ("Charlie Wilson's War (2007)", 5),
        ("[War (2007)]", 1),
    ]
    rate_movies(partial_dataset, {1: 4})
    assert list_ratings(full_dataset) == [("Charlie Wilson's War (2007)", 4), ("War (2007)", 1)]


@pytest.mark.parametrize("title", ["Toy Story 2", "Toy Story: The Outtakes (1995)"])
def test_custom_catalog_id_is_not_treated_as_movielens_id(starter, create_dataset, title):
    rate_movies(starter, {1: 5})
    rate_movies(create_dataset(title), {1: 2})
    assert list_ratings(starter) == [("Toy Story (1995)", 5), (f"[{title}]", 2)]


def test_movielens_id_matches_despite_revised_title(starter, open_cached_dataset, tmp_path):
    movies = {m: str(starter.movie(m)) for m in (1, 296, 356, 480, 608)}
    movies[745] = "Close Shave, A (1996)"
    rate_movies(open_cached_dataset(write_dataset(tmp_path / "ml", movies, [(1, 1, 4)])), {745: 4})
    assert list_ratings(starter) == [("Wallace & Gromit: A Close Shave (1995)", 4)]


@pytest.mark.parametrize("catalog_title", ["Steve Jobs", "Steve Jobs: The Man in the Machine"])
def test_distinct_rows_of_one_file_stay_distinct(create_dataset, import_text, catalog_title):
    titles = {"Steve Jobs": 5, "Steve Jobs: The Man in the Machine": 1}
    dataset = create_dataset(f"{catalog_title} (2015)")
    import_text(
        dataset, "Name,Year,Rating\n" + "".join(f"{t},2015,{s}/5\n" for t, s in titles.items())
    )
    expected = [
        (f"{t} (2015)" if t == catalog_title else f"[{t} (2015)]", s) for t, s in titles.items()
    ]
    assert list_ratings(dataset) == sorted(expected)


@pytest.mark.parametrize("title_type", ["Short", "Movie"])
def test_different_imdb_ids_are_different_movies(create_dataset, import_text, title_type):
    dataset = create_dataset("Whiplash (2014)")
    import_text(dataset, f"{IMDB_HEADER}tt2654430,2,2024-02-02,Whiplash,{title_type},2013\n")
    import_text(dataset, f"{IMDB_HEADER}tt2582802,10,2024-01-01,Whiplash,Movie,2014\n")
    assert list_ratings(dataset) == [("Whiplash (2014)", 5), ("[Whiplash (2013)]", 1)]


def test_letterboxd_movies_with_same_title_and_year_stay_distinct(create_dataset, import_text):
    dataset = create_dataset("Swan Song (2021)")
    rows = ",Swan Song,2021,https://boxd.it/a,2\n,Swan Song,2021,https://boxd.it/b,5\n"
    import_text(dataset, LETTERBOXD_HEADER + rows)
    assert import_text(dataset, LETTERBOXD_HEADER + rows).changed_count == 0
    with Profile(dataset) as profile:
        review.resolve_match(profile, review.list_ambiguous_matches(profile)[1], 1)
        assert review.list_ambiguous_matches(profile) == []
    assert list_ratings(dataset) == [("Swan Song (2021)", 5), ("[Swan Song (2021)]", 2)]


def test_match_without_year_is_reported_and_resolved_per_dataset(
    starter, create_dataset, cli, tmp_path
):
    (path := tmp_path / "mine.csv").write_text("Title,Rating\nCandyman,5/5\nTop Gun,4/5\n")
    assert "Candyman (1992)" in cli("import", path).stdout
    # Rating the fuzzily matched movie must not overwrite the imported rating.
    cli("rate", "Candyman (1992)", 1)
    assert list_ratings(starter) == [("Candyman (1992)", 1), ("Top Gun (1986)", 4)]
    assert list_ratings(create_dataset("Candyman (2021)", "Top Gun (1986)")) == [
        ("Candyman (2021)", 5),
        ("Top Gun (1986)", 4),
        ("[Candyman (1992)]", 1),
    ]


def test_fuzzy_match_can_be_marked_rerated_and_cleared(profile, tmp_path):
    (path := tmp_path / "mine.csv").write_text(
        f"{LETTERBOXD_HEADER}2020-01-01,Star Wars,1977,u,3\n"
    )
    Import(profile, path).commit()
    profile.mark(260, "watchlist", True)
    assert (profile.get_entry(260).stars, profile.get_entry(260).watchlist) == (3, True)
    profile.rate(260, 5)
    assert (profile.get_entry(260).stars, profile.get_entry(260).watchlist) == (5, False)
    profile.rate(260, None)
    assert profile.entries == {}


def test_inferred_survey_year_is_reported_and_not_stored(
    create_dataset, cli, open_cached_dataset, tmp_path
):
    (sheet := tmp_path / "club.csv").write_text("Movie 1,Movie 2\nCandyman,Fargo (1996)\n")
    message = cli("data", "add", sheet).stderr
    assert "taken for: Candyman (1992)." in message
    cli("rate", "Candyman", 5)
    assert list_ratings(create_dataset("Candyman (2021)")) == [("Candyman (2021)", 5)]


@pytest.mark.parametrize("first_index", [0, 1])
def test_unmatched_movie_from_two_sites_is_stored_once(starter, import_text, first_index):
    exports = [
        f"{LETTERBOXD_HEADER}2024-01-01,Past Lives,2023,u,4\n",
        f"{IMDB_HEADER}tt13238346,10,2025-01-01,Past Lives,Movie,2023\n",
    ]
    import_text(starter, exports[first_index])
    assert len(import_text(starter, exports[1 - first_index]).conflicts) == 1
    with Profile(starter) as profile:
        assert [(entry.identity.imdb_id, entry.stars) for entry in profile.entries.values()] == [
            (13238346, 5)
        ]


def list_suggested_titles(dataset):
    with Profile(dataset) as profile:
        return [movie.title for movie in profile.recommender.suggest(len(dataset.catalog))]


def test_candidate_under_review_is_not_suggested(starter, import_text):
    import_text(starter, f"{LETTERBOXD_HEADER},X: First Class,2011,u,4\n")
    assert "X-Men: First Class" not in list_suggested_titles(starter)
    with Profile(starter) as profile:
        review.resolve_match(profile, *review.list_ambiguous_matches(profile), None)
    assert "X-Men: First Class" in list_suggested_titles(starter)


@pytest.mark.parametrize("title", ["Titanic", "Parasite"])
def test_rated_movie_is_not_suggested_in_survey_without_years(
    create_dataset, open_cached_dataset, tmp_path, title
):
    rate_movies(create_dataset("Titanic (1997)", "Parasite (2019)"), {1: 5, 2: 5})
    (sheet := tmp_path / "club.csv").write_text(f"Movie 1,Movie 2\n{title},Fargo\n")
    assert list_suggested_titles(open_cached_dataset(sheet)) == ["Fargo"]


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_export_preserves_source_identities_and_review_decisions(
    starter, create_dataset, import_text, tmp_path, output_format
):
    import_text(starter, "Title,Rating\nParasite,5/5\nTitanic,3/5\n")
    registry.create_profile("copy")
    with Profile(starter) as profile, Profile(starter, "copy") as copy:
        for match in review.list_ambiguous_matches(profile):
            review.resolve_match(profile, match, None)
        (path := tmp_path / f"all.{output_format}").write_text(
            *exporter.export_entries(profile, "all", output_format)
        )
        Import(copy, path).commit()
        assert review.list_ambiguous_matches(copy) == []
    assert ("Parasite (2019)", 5) in list_ratings(create_dataset("Parasite (2019)"), "copy")


def test_edited_title_in_export_imports_as_different_movie(starter, profile, tmp_path):
    profile.rate(608, 4)
    (movie,) = json.loads(*exporter.export_entries(profile, "ratings", "json"))
    (path := tmp_path / "edited.json").write_text(json.dumps([movie | {"title": "Trainspotting"}]))
    Import(profile, path).commit()
    assert list_ratings(starter) == [("Fargo (1996)", 4), ("Trainspotting (1996)", 4)]


@pytest.mark.parametrize(
    "titles", [("Nine", "9"), ("The Gift", "Gift"), ("Two Friends", "2 Friends")]
)
def test_selected_movie_does_not_match_respelled_title(create_dataset, titles):
    first, second = (f"{title} (2009)" for title in titles)
    full_dataset, partial_dataset = create_dataset(first, second), create_dataset(second)
    rate_movies(full_dataset, {1: 1.5})
    assert list_ratings(partial_dataset) == [(f"[{first}]", 1.5)]
    rate_movies(partial_dataset, {1: 5})
    assert dict(list_ratings(full_dataset)) == {first: 1.5, second: 5}


@pytest.mark.parametrize(
    "text",
    [f"{LETTERBOXD_HEADER}2020-01-01,Nine,2009,u,1.5\n", "Title,Year,Rating\nNine,2009,1.5/5\n"],
)
def test_imported_number_title_does_not_merge_with_other_spelling(
    create_dataset, import_text, text
):
    dataset = create_dataset("9 (2009)")
    rate_movies(dataset, {1: 5})
    import_text(dataset, text)
    assert list_ratings(dataset) == [("9 (2009)", 5), ("[Nine (2009)]", 1.5)]
    assert list_ratings(create_dataset("Nine (2009)", "9 (2009)")) == [
        ("9 (2009)", 5),
        ("Nine (2009)", 1.5),
    ]


@pytest.mark.parametrize("imdb_id", [None, 116282, 114709, 999])
def test_identity_from_starter_without_links_matches_same_movie(starter, imdb_id):
    """`imdb_id` is absent, correct, Toy Story's, or unknown to the starter data."""
    identity = MovieIdentity("Fargo", 1996, imdb_id, movie_id=608, origin=ORIGIN_MOVIELENS)
    assert starter.matcher.match_identity(identity).row == starter.catalog.get_row(608)


def test_stored_inferred_imdb_id_requires_confirming_title(create_dataset):
    identity = MovieIdentity(
        "Copper: Fellowship", 2009, 77, None, 5000, "Fellowship", ORIGIN_MOVIELENS
    )
    assert (
        create_dataset("Fellowship (2009)", imdb_ids=[77]).matcher.match_identity(identity).row
        is None
    )
    dataset = create_dataset("Fellowship (2009)", "Copper: Fellowship (2009)", imdb_ids=[77, 78])
    assert dataset.matcher.match_identity(identity).row == dataset.catalog.get_row(2)
    assert not is_same_movie(identity, MovieIdentity("Fellowship", 2009, 77, origin="IMDb"))
    assert MovieIdentity("Copper: Fellowship", 2009).fill_missing_fields(identity).imdb_id is None


# Movies that fuzzy matching could confuse. A movie's IMDb id is its index + 1.
MOVIES = [
    ("War", 2007),
    ("Charlie Wilson's War", 2007),
    ("Steve Jobs", 2015),
    ("Steve Jobs: The Man in the Machine", 2015),
    ("Whiplash", 2013),
    ("Whiplash", 2014),
    ("Parasite", 1982),
    ("Parasite", 2019),
    ("Toy Story", 1995),
    ("Toy Story 2", 1995),
    ("Nostalgia", 1983),
    ("Nostalghia", 1983),
    ("Nine", 2009),
    ("9", 2009),
]
STARS = st.sampled_from([0.5, 2, 3.5, 5])


@pytest.fixture(scope="module")
def datasets(create_dataset):
    """Data sets with different subsets of `MOVIES` and different ids, with and without links."""
    indices = list(range(len(MOVIES)))
    subsets = indices, indices[::2], indices[1::2], indices[:2:-1], indices[::3]
    return [
        create_dataset(
            *("{} ({})".format(*MOVIES[n]) for n in subset),
            imdb_ids=[n + 1 for n in subset] if dataset_index % 2 == parity else None,
        )
        for dataset_index, subset in enumerate(subsets)
        for parity in (0, 1)
    ]


@settings(max_examples=30)
@given(
    edits=st.lists(st.tuples(st.integers(0, 9), st.integers(0, 99), st.none() | STARS), max_size=25)
)
def test_switching_datasets_preserves_every_rating(datasets, edits):
    registry.create_profile(name := next(PROFILE_NAMES))
    expected = {}
    for dataset_index, movie_index, stars in edits:
        dataset = datasets[dataset_index]
        movie = dataset.movie(1 + movie_index % len(dataset.catalog))
        rate_movies(dataset, {movie.movie_id: stars}, name)
        expected[str(movie)] = stars
    for dataset in datasets:
        catalog_titles = {
            str(dataset.catalog.get_movie(row)) for row in range(len(dataset.catalog))
        }
        assert list_ratings(dataset, name) == sorted(
            (movie if movie in catalog_titles else f"[{movie}]", stars)
            for movie, stars in expected.items()
            if stars
        )


ROWS = st.lists(st.tuples(st.integers(0, len(MOVIES) - 1), STARS, st.booleans()), max_size=8)


@settings(max_examples=30)
@given(
    exports=st.lists(st.tuples(st.sampled_from(["sheet", "imdb", "letterboxd"]), ROWS), max_size=3),
    source_index=st.integers(0, 9),
    target_index=st.integers(0, 9),
)
def test_import_result_is_independent_of_active_dataset(
    datasets, tmp_path, exports, source_index, target_index
):
    results = []
    for dataset in (datasets[source_index], datasets[target_index]):
        registry.create_profile(name := next(PROFILE_NAMES))
        for site, rows in exports:
            write_export(path := tmp_path / "export.csv", site, rows)
            with Profile(dataset, name) as profile:
                Import(profile, path).commit()
        results.append(list_ratings(datasets[target_index], name))
    assert results[0] == results[1]
    # Rows with IMDb ids are never merged with another movie.
    if all(site == "imdb" for site, _ in exports):
        assert len(results[0]) == len({n for _, rows in exports for n, _, _ in rows})


def write_export(path, site, rows):
    header = {"sheet": "Title,Year,Rating", "imdb": IMDB_HEADER, "letterboxd": LETTERBOXD_HEADER}[
        site
    ]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header.strip().split(","))
        for day, (n, stars, has_year) in enumerate(rows, 1):
            (title, year), date = MOVIES[n], f"2020-01-0{day}"
            cells = {
                "sheet": [title, year if has_year else "", f"{stars}/5"],
                "imdb": [f"tt{n + 1:07d}", int(2 * stars), date, title, "Movie", year],
                "letterboxd": [date, title, year, "u", stars],
            }
            writer.writerow(cells[site])
