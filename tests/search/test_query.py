import pytest

from seatmate import Filters
from seatmate.search.query import QueryParser


@pytest.mark.parametrize(
    ("query", "expected_filters", "expected_terms"),
    [
        (
            "1970s thriller <100min from:owned",
            Filters(("Thriller",), (), 1970, 1979, max_runtime=100, from_lists=("owned",)),
            "",
        ),
        ('Under 90 min BY:"Agnès Varda"', Filters(person="Agnès Varda", max_runtime=90), ""),
        ("scifi crime", Filters(("Sci-Fi", "Crime")), ""),
        ("star no:war unseen", Filters(without=("War",), unseen=True), "star"),
        ('not:"Rainy days" year:1994', Filters((), (), 1994, 1994, not_from=("rainy-days",)), ""),
        ("heat from:", Filters(), "heat"),
        *(
            (title, Filters(), title)
            for title in ("war of the worlds", "heat 1995", "1917", "Alien: Covenant")
        ),
    ],
)
def test_parse_query(starter, query, expected_filters, expected_terms):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(query, Filters()) == (expected_filters, expected_terms)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("1970s Thr", "1970s Thriller"),
        ("from:r", "from:rainy-days"),
        ("<90", "<90min"),
        ("thr", None),
    ],
)
def test_only_filter_prefixes_are_completed(starter, query, expected):
    assert (
        QueryParser(starter.features, starter.popularity).complete_query(query, ["Rainy days"])
        == expected
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("korean thriller under 2h", Filters(("Thriller",), language="Korean", max_runtime=120)),
        ("french 60s", Filters(first_year=1960, last_year=1969, language="French")),
        ("british comedies", Filters(("Comedy",), country="United Kingdom")),
        ("hong kong films", Filters(country="Hong Kong")),
        ("science fiction from the eighties", Filters(("Sci-Fi",), (), 1980, 1989)),
        ("'00s not:seen", Filters(first_year=2000, last_year=2009, unseen=True)),
        ('about:"time loop" age:9', Filters(keyword="time loop", viewer_age=9)),
        ("language:farsi country:usa", Filters(language="Persian", country="United States")),
        ("under 1h30", Filters(max_runtime=90)),
        ("less than 1.5 hours", Filters(max_runtime=90)),
        ("under two hours 90s", Filters(first_year=1990, last_year=1999, max_runtime=120)),
        ("<95", Filters(max_runtime=95)),
    ],
)
def test_natural_language_query(starter, query, expected):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(query, Filters()) == (expected, "")


@pytest.mark.parametrize(
    "title", ["french kiss", "scary movie", "japanese", "the french connection", "under siege 2"]
)
def test_titles_stay_searches(starter, title):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(title, Filters()) == (Filters(), title)


def test_popular_title_beside_a_filter_stays_a_search(starter):
    parser = QueryParser(starter.features, starter.popularity)
    expected = Filters(first_year=1970, last_year=1979), "french connection"
    assert parser.parse_query("french connection 70s", Filters()) == expected


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("japanese", (Filters(language="Japanese"), "")),
        ("a comedy about time travel", (Filters(("Comedy",)), "time travel")),
        ("french italian", (Filters(language="French"), "italian")),
    ],
)
def test_description_reads_every_term_as_a_filter(starter, description, expected):
    parser = QueryParser(starter.features, starter.popularity)
    assert parser.parse_query(description, Filters(), is_description=True) == expected
