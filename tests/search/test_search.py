import pytest
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("query", "expected_title"),
    [
        ("amélie", "Amelie"),
        ("the matrix", "The Matrix"),
        ("matrix, the", "The Matrix"),
        ("se7en", "Seven"),
        ("godfater", "The Godfather"),
        ("spiderman", "Spider-Man"),
        ("pulp ficiton", "Pulp Fiction"),
        ("shawsh", "The Shawshank Redemption"),
        ("[REC]", "[REC]"),
        ("godfather 2", "The Godfather: Part II"),
    ],
)
def test_search_tolerates_variants_and_misspellings(starter, query, expected_title):
    assert starter.search(query, 3)[0].title == expected_title


def test_search_matches_year_and_tag(starter, linked_dataset):
    years = [starter.search(query, 1)[0].year for query in ("titanic", "titanic 1953")]
    assert years == [1997, 1953]
    assert [movie.movie_id for movie in linked_dataset.search("pacino")] == [1]
    assert linked_dataset.movie(1).tags == ("al pacino", "heist")


@given(query=st.text(max_size=30))
def test_any_query_returns_distinct_movies(starter, query):
    movies = starter.search(query, 5)
    assert len(set(movies)) == len(movies) <= 5
