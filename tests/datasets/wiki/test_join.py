"""What the joined metadata gives the library: details, filters, search and suggestions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatmate import Filters, InputError, Recommender
from seatmate.search.query import QueryParser
from seatmate.session.taste_report import build_taste_report
from support.factories import ALIEN
from support.recommenders import create_with_likes, find_movie_ids, sum_breakdown
from support.wiki_records import (
    ALIEN_SYNOPSIS,
    HEIST_COUNT,
    JAPANESE_QUERIES,
    build_starter_records,
    join_records,
)


@pytest.fixture(scope="module")
def dataset(starter):
    return join_records(starter, build_starter_records(starter))


def find_titles(dataset, **filters):
    return {movie.title for movie in dataset.search("", 100, Filters(**filters))}


def test_movie_has_normalized_metadata(dataset):
    movie = dataset.movie(ALIEN)
    assert (movie.synopsis, movie.languages) == (ALIEN_SYNOPSIS, ("English",))
    assert (movie.countries, movie.subjects) == (("United Kingdom", "United States"), ("monster",))
    assert (movie.series, movie.series_number) == ("Alien", 1)
    assert movie.certifications == ("BBFC 18", "MPA R")
    assert movie.links["Wikipedia"] == "https://en.wikipedia.org/wiki/Alien_%28film%29"


def test_catalog_without_matching_record_is_unchanged(starter):
    assert not len(join_records(starter, {}).catalog.wiki)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"language": "korean"}, {"Old Boy"}),
        ({"language": "Chinese"}, {"Chungking Express"}),
        ({"language": "Tamil"}, set()),
        ({"country": "Germany"}, {"Das Boot"}),
        ({"country": "UK"}, {"Alien", "Dr. No"}),
        ({"language": "French"}, {"Breathless", "Rififi"}),
        ({"country": "France", "language": "French"}, {"Breathless"}),
        ({"subjects": "monster films"}, {"Alien"}),
        ({"series": "alien"}, {"Alien", "Aliens"}),
        ({"keyword": "time loops"}, {"Groundhog Day"}),
        ({"keyword": "heist, Paris"}, {"Rififi"}),
        ({"keyword": "town weatherman"}, {"Groundhog Day"}),
        ({"keyword": "*"}, set()),
        ({"viewer_age": 0}, {"Toy Story"}),
        ({"viewer_age": 9}, {"Toy Story", "Groundhog Day"}),
        ({"viewer_age": 17}, {"Toy Story", "Groundhog Day", "Back to the Future"}),
    ],
)
def test_filters(dataset, filters, expected):
    assert find_titles(dataset, **filters) == expected


def test_keyword_matches_subjects_and_tags(dataset):
    assert len(find_titles(dataset, keyword="heist")) > HEIST_COUNT
    tagged_movie = next(movie for movie in dataset.search("", 100) if movie.tags)
    assert tagged_movie.title in find_titles(dataset, keyword=tagged_movie.tags[0])


def test_unknown_language_lists_examples(dataset):
    with pytest.raises(InputError, match=r"language 'Elvish'\. Examples: English, Japanese"):
        find_titles(dataset, language="Elvish")


@pytest.mark.parametrize("age", [-1, 121, "9", float("nan")])
def test_invalid_viewer_age(age):
    with pytest.raises(InputError, match="viewer_age"):
        Filters(viewer_age=age)


@pytest.mark.parametrize(
    "field", ["language", "country", "keyword", "subjects", "series", "viewer_age"]
)
def test_filter_without_data_says_how_to_get_it(starter, field):
    with pytest.raises(InputError, match=r"^[^\n]*seatmate facts get wiki$"):
        find_titles(starter, **{field: 9 if field == "viewer_age" else "Korean"})


def test_search_matches_synopsis_and_alternate_title(dataset):
    for query in ("time loop", "un jour sans fin"):
        assert dataset.search(query, 1)[0].title == "Groundhog Day"


@given(text=st.text('ab1 2h:,"*()-<^+\x00é²OR', max_size=20))
def test_any_text_is_a_valid_keyword_and_query(dataset, text):
    assert len(dataset.search(text, 3, Filters(keyword=text))) <= 3
    parser = QueryParser(dataset.features, dataset.popularity)
    assert isinstance(parser.parse_query(text, Filters(), is_description=True)[0], Filters)


def test_frequent_subject_is_a_query_term(dataset):
    parser = QueryParser(dataset.features, dataset.popularity)
    expected = Filters(keyword="heist", unseen=True)
    assert parser.parse_query("heist not:seen", Filters()) == (expected, "")
    assert parser.parse_query("heist", Filters()) == (Filters(), "heist")


def test_language_preference_shapes_list_reason_and_report(dataset):
    recommender = create_with_likes(dataset, find_movie_ids(dataset, *JAPANESE_QUERIES[:4]))
    suggestions = [
        suggestion
        for suggestion in recommender.suggest(10)
        if "Japanese" in dataset.movie(suggestion.movie_id).languages
    ]
    assert len(suggestions) >= 5
    explanation = recommender.explain(suggestions[-1].movie_id)
    assert "Japanese films" in explanation.text
    assert sum_breakdown(explanation) == pytest.approx(suggestions[-1].score)
    summaries = build_taste_report(recommender).feature_summaries
    assert [(s.name, s.rating_count) for s in summaries[-2:]] == [("Japanese", 4), ("Japan", 4)]


def test_majority_language_is_never_a_preference(dataset):
    recommender = create_with_likes(dataset, dataset.movie_ids[:600:2].tolist())
    text = recommender.explain(recommender.suggest(1)[0].movie_id).text
    assert "English" not in text
    assert "United States" not in text


def test_similar_movies_prefer_the_same_language(starter, dataset):
    seed_id, *japanese_ids = find_movie_ids(starter, "yojimbo", *JAPANESE_QUERIES)
    count_without, count_with = (
        sum(n.id in japanese_ids for n in Recommender(each).similar_movies(seed_id, 10, "alike"))
        for each in (starter, dataset)
    )
    assert count_with > count_without


def test_sequel_without_a_sequel_title_follows_its_predecessor(starter, dataset):
    movie_ids = find_movie_ids(starter, "alien 1979", "aliens 1986")
    liked_ids = find_movie_ids(starter, "the terminator", "predator 1987", "die hard 1988")
    order_without, order_with = (
        [
            s.movie_id
            for s in create_with_likes(each, liked_ids).suggest(500)
            if s.movie_id in movie_ids
        ]
        for each in (starter, dataset)
    )
    assert order_with == movie_ids != order_without
