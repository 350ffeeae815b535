"""Alternatives, minimum stars and runtimes, films only, and several seed movies."""

import pytest

from seatmate import METHODS, Filters, InputError, Recommender
from seatmate.group import Group
from seatmate.search.query import QueryParser
from support.factories import ALIEN, FARGO, TOY_STORY
from support.recommenders import THRILLER_RATINGS, create_recommender, sum_breakdown


@pytest.fixture
def recommender(starter):
    return create_recommender(starter, THRILLER_RATINGS)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("horror", Filters("Horror")),
        ("comedy or", Filters("Comedy")),
        ("comedy OR romance", Filters("Comedy or Romance")),
        ("war comedy or sci fi or western", Filters(("War", "Comedy or Sci-Fi or Western"))),
        ("french or italian", Filters(language="French or Italian")),
        (">150min", Filters(min_runtime=150)),
        ("over 2h under 3h", Filters(min_runtime=120, max_runtime=180)),
        ("stars:4", Filters(min_stars=4)),
        (">3.5 stars", Filters(min_stars=3.5)),
        ("stars:4.2 films only", Filters(min_stars=4.2, films_only=True)),
    ],
)
def test_query_syntax(starter, query, expected):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(query, Filters()) == (expected, "")


@pytest.mark.parametrize(
    "query", ['"war"', "brazil", "the war", "dead or alive", "over the top", "5 stars"]
)
def test_title_stays_a_search(starter, query):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(query, Filters()) == (Filters(), query)


def test_alternative_genres_give_the_union(starter):
    def find_ids(*genres):
        return {movie.movie_id for movie in starter.search("", 10_000, Filters(genres))}

    assert find_ids("western OR war") == find_ids("Western") | find_ids("War")
    assert find_ids("Western or War", "Comedy") == find_ids("Western or War") & find_ids("Comedy")


@pytest.mark.parametrize("method", METHODS)
def test_min_stars_applies_to_the_predictions_of_the_method(recommender, method):
    unfiltered = recommender.suggest(30, method)
    # Between two predictions, whose last bits depend on the size of the batch.
    threshold = sum(sorted(suggestion.stars for suggestion in unfiltered)[14:16]) / 2
    expected = [suggestion for suggestion in unfiltered if suggestion.stars >= threshold]
    actual = recommender.suggest(len(expected), method, filters=Filters(min_stars=threshold))
    assert [(each.movie_id, each.score, each.stars) for each in actual] == [
        (each.movie_id, each.score, pytest.approx(each.stars)) for each in expected
    ]


def test_min_stars_holds_for_every_member_of_a_group(starter, recommender):
    group = Group({"ann": recommender, "bob": create_recommender(starter, {ALIEN: 2, FARGO: 5})})
    lowest, filtered_lowest = (
        min(min(result.stars.values()) for result in group.suggest(20, filters=filters))
        for filters in (None, Filters(min_stars=4))
    )
    assert lowest < 4 <= filtered_lowest


@pytest.mark.parametrize(
    "values", [{"min_stars": 0}, {"min_stars": 6}, {"min_stars": "4"}, {"min_runtime": 0}]
)
def test_invalid_minimum(values):
    with pytest.raises(InputError, match=next(iter(values))):
        Filters(**values)


def test_dataset_alone_has_no_predictions(starter):
    with pytest.raises(InputError, match="recommender"):
        starter.search("", 5, Filters(min_stars=4))


def test_several_seeds_each_shape_the_list(starter):
    def count_genre(like, genre):
        suggestions = Recommender(starter).suggest(30, like=like)
        return sum(genre in starter.movie(each.movie_id).genres for each in suggestions)

    assert count_genre([ALIEN, TOY_STORY], "Sci-Fi") > count_genre(TOY_STORY, "Sci-Fi")
    assert count_genre([ALIEN, TOY_STORY], "Adventure") > count_genre(ALIEN, "Adventure")


def test_seeds_are_excluded_and_explained(starter):
    recommender, seed_ids = Recommender(starter), [ALIEN, TOY_STORY]
    suggestions = recommender.suggest(500, like=seed_ids)
    assert not {each.movie_id for each in suggestions} & {*seed_ids}
    explanation = recommender.explain(suggestions[0].movie_id, like=seed_ids)
    assert "Its likeness to Alien and Toy Story" in [part.label for part in explanation.parts]
    assert sum_breakdown(explanation) == pytest.approx(suggestions[0].score)
    assert recommender.suggest(5, like=[ALIEN, ALIEN]) == recommender.suggest(5, like=ALIEN)
