"""Entity matching on catalogs with duplicate and respelled titles."""

import pytest

from seatmate.search.identity import MovieIdentity
from support.factories import write_dataset


@pytest.mark.parametrize(
    ("identity", "expected_id"),
    [
        (MovieIdentity("Heat", 1995), 1),
        (MovieIdentity("Heat", 1996), 1),
        (MovieIdentity("Das Leben der Anderen", 2006), 3),
        (MovieIdentity("Ocean's 11", 2001), 4),
        (MovieIdentity("Fury Road", 2015), 8),
        (MovieIdentity("Anything", imdb_id=107), 7),
        (MovieIdentity("Anything", tmdb_id=907), 7),
        (MovieIdentity("Heat", 1995, imdb_id=555), None),
        (MovieIdentity("Roma", 2019), None),
        (MovieIdentity("Gladiator II", 2024), None),
        (MovieIdentity("Gladiator: Part Two", 2000), None),
        (MovieIdentity("The Matrix", 1999, movie_id=2571), None),
    ],
    ids=str,
)
def test_only_confident_matches_return_a_row(linked_dataset, identity, expected_id):
    match = linked_dataset.matcher.match_identity(identity)
    assert match.row == linked_dataset.catalog.find_row(expected_id)


@pytest.mark.parametrize(
    ("identity", "expected_ids"),
    [
        (MovieIdentity("Crash", 2004), {5, 6}),
        (MovieIdentity("Heat"), {1, 2}),
        (MovieIdentity("Gladiatr", 2000), {2571}),
    ],
)
def test_ambiguous_identity_returns_candidates(linked_dataset, identity, expected_ids):
    match = linked_dataset.matcher.match_identity(identity)
    assert match.row is None
    assert set(linked_dataset.catalog.ids[list(match.candidates)]) == expected_ids


@pytest.fixture(scope="module")
def respelled_dataset(open_cached_dataset, tmp_path_factory):
    titles = [
        "Avengers: Infinity War - Part I (2018)",
        "Guardians of the Galaxy 2 (2017)",
        "Ivan the Terrible, Part One (1944)",
        "Nostalghia (1983)",
        "Iron Lady, The (2011)",
        "Charlie Wilson's War (2007)",
        "Lee Daniels' The Butler (2013)",
        "Steve Jobs (2015)",
        "Nymphomaniac: Volume II (2013)",
    ]
    movies = dict(enumerate(titles, 1))
    ratings = [(user, movie_id, 4) for user in (1, 2) for movie_id in movies]
    return open_cached_dataset(write_dataset(tmp_path_factory.mktemp("respelled"), movies, ratings))


@pytest.mark.parametrize(
    ("title", "year", "expected_id", "is_ambiguous"),
    [
        ("Avengers: Infinity War", 2018, 1, False),
        ("Guardians of the Galaxy Vol. 2", 2017, 2, False),
        ("Ivan the Terrible, Part I", 1944, 3, False),
        ("Nostalgia", 1983, None, True),
        ("The Butler", 2013, 7, False),
        ("Ironclad", 2011, None, False),
        ("Guardians of the Galaxy Vol. 3", 2017, None, False),
        ("Nymphomaniac: Vol. I", 2013, None, False),
        ("War", 2007, None, True),
        ("Steve Jobs: The Man in the Machine", 2015, None, True),
    ],
)
def test_fuzzy_match_is_accepted_rejected_or_ambiguous(
    respelled_dataset, title, year, expected_id, is_ambiguous
):
    match = respelled_dataset.matcher.match_identity(MovieIdentity(title, year))
    assert match.row == respelled_dataset.catalog.find_row(expected_id)
    assert bool(match.candidates) == is_ambiguous
