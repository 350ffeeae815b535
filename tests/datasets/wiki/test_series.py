from seatmate.catalog.movies import Catalog, Movie
from seatmate.datasets.wiki.join import join_wiki
from seatmate.datasets.wiki.records import WikiRecord


def join_series(*movies):
    """Join (title, year, record fields) triples, whose IMDb ids count from 1."""
    catalog = Catalog.from_movies(
        [Movie(i, title, year, imdb_id=i) for i, (title, year, _) in enumerate(movies, 1)]
    )
    return join_wiki(catalog, {i: WikiRecord(**movie[2]) for i, movie in enumerate(movies, 1)})


def list_predecessors(catalog):
    rows_by_movie = map(catalog.wiki.find_predecessors, range(len(catalog)))
    return [None if rows is None else rows.tolist() for rows in rows_by_movie]


def test_order_is_by_release_and_then_by_number():
    catalog = join_series(
        ("Prequel", 1999, {"series": (("Saga film series", "1"),)}),
        ("Original", 1977, {"series": (("Saga film series", "4"),)}),
        ("Finale", 2003, {"series": (("Saga film series", "6"),)}),
        ("Bridge", 2003, {"series": (("Saga film series", "5"),)}),
        ("Unrelated", 2000, {}),
    )
    assert list_predecessors(catalog) == [[1], [], [1, 0, 3], [1, 0], None]
    assert (catalog.get_movie(1).series, catalog.get_movie(1).series_number) == ("Saga", 4)
    assert catalog.series_sizes[catalog.series].tolist() == [4, 4, 4, 4, 1]


def test_follows_links_form_an_unnamed_series_even_with_a_cycle():
    catalog = join_series(
        ("Dawn", 1995, {"follows": (2, 1, 99)}), ("Dusk", 2004, {"follows": (1,)})
    )
    assert list_predecessors(catalog) == [[], [0]]
    assert catalog.get_movie(1).series is None


def test_studio_catalog_and_its_links_are_ignored():
    label = "Acme Studios feature film"
    catalog = join_series(
        ("Toys", 1995, {"series": ((label, "1"), ("Toys", "1"))}),
        ("Bugs", 1998, {"series": ((label, "2"),), "follows": (1,)}),
        ("More Toys", 1999, {"series": ((label, "3"), ("Toys", "two")), "follows": (1, 2)}),
    )
    assert list_predecessors(catalog) == [[], None, [0]]
    assert (catalog.get_movie(2).series, catalog.get_movie(2).series_number) == ("Toys", None)


def test_very_long_series_is_ignored():
    movies = [(f"Movie {chr(300 + i)}", 1950 + i, {"series": (("Picks", ""),)}) for i in range(31)]
    assert list_predecessors(join_series(*movies)) == [None] * 31
