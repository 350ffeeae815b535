"""The id, title and year comparisons against one catalog that `Matcher` is built from."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from seatmate.catalog.movies import Catalog
from seatmate.catalog.titles import compute_title_key, restore_leading_article, tokenize_text
from seatmate.search.identity import MovieIdentity, compute_exact_key, compute_lenient_key
from seatmate.util.types import Integers

# MovieLens lists some movies, without a year, up to this many years before their release.
MAX_YEARS_BEFORE_RELEASE = 3
# The year in which MovieLens added a movie is estimated from this many ids on each side.
ID_WINDOW_SIZE = 50
# A catalog uses MovieLens's ids if it has a majority of these (id, title) pairs.
_MOVIELENS_TITLES = {
    1: "Toy Story",
    296: "Pulp Fiction",
    356: "Forrest Gump",
    480: "Jurassic Park",
    608: "Fargo",
}


def compute_token_key(title: str) -> str:
    """Return the tokens of `title` joined by spaces, with any trailing article moved first."""
    return " ".join(tokenize_text(restore_leading_article(title)))


class CatalogLookup:
    """Predicates on the rows of `catalog`, and the lazily built tables behind them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def imdb_ids(self) -> Integers:
        """Each row's IMDb id from the data set, else inferred from the facts, else 0."""
        stated_ids, inferred_ids = self._catalog.imdb_ids, self._catalog.facts.imdb_ids
        if not len(inferred_ids):
            return stated_ids
        return np.where(stated_ids > 0, stated_ids, inferred_ids)

    @cached_property
    def rows_by_imdb_id(self) -> dict[int, int]:
        """The lowest row with each IMDb id. The key 0 is present if any row has no id."""
        rows: dict[int, int] = {}
        for ids in (self._catalog.facts.imdb_ids, self.imdb_ids):
            rows.pop(0, None)
            rows.update(zip(ids[::-1].tolist(), reversed(range(len(ids))), strict=True))
        return rows

    @cached_property
    def rows_by_tmdb_id(self) -> dict[int, list[int]]:
        """The rows with each TMDB id, in ascending order."""
        rows: dict[int, list[int]] = {}
        for row, tmdb_id in enumerate(self._catalog.tmdb_ids.tolist()):
            rows.setdefault(tmdb_id, []).append(row)
        return rows

    @cached_property
    def has_movielens_ids(self) -> bool:
        """Whether the catalog's movie ids are those of MovieLens."""
        match_count = sum(
            (row := self._catalog.find_row(movie_id)) is not None
            and self._catalog.titles[row] == title
            for movie_id, title in _MOVIELENS_TITLES.items()
        )
        return 2 * match_count > len(_MOVIELENS_TITLES)

    @cached_property
    def max_year(self) -> int:
        """The latest release year in the catalog."""
        return int(self._catalog.years.max())

    def has_title_key(self, row: int, identity: MovieIdentity) -> bool:
        """Return whether `row` and `identity` share a title under `compute_title_key`."""
        row_keys = set(self._catalog.title_keys[row].split("|"))
        return not row_keys.isdisjoint(map(compute_title_key, identity.titles))

    def has_title(
        self, row: int, identity: MovieIdentity, compute_key: Callable[[str], str]
    ) -> bool:
        """Return whether `row` and `identity` share a title under `compute_key`."""
        if self._catalog.titles[row] == identity.title:
            return True
        keys = set(map(compute_key, identity.titles))
        if compute_key(self._catalog.titles[row]) in keys:
            return True
        return not keys.isdisjoint(map(compute_key, self._catalog.get_base_movie(row).other_titles))

    def is_respelled_number(self, row: int, identity: MovieIdentity) -> bool:
        """Return whether the titles are one number in two spellings, such as "Nine" and "9"."""
        return (
            compute_title_key(identity.title).isdigit()
            and self.has_title_key(row, identity)
            and not self.has_title(row, identity, compute_lenient_key)
        )

    def is_respaced(self, row: int, identity: MovieIdentity) -> bool:
        """Return whether the titles differ only in spaces, as "Crime Wave" and "Crimewave" do."""
        return self.has_title(row, identity, compute_exact_key) and not self.has_title(
            row, identity, compute_token_key
        )

    def has_year(self, row: int, year: int | None) -> bool:
        """Return whether the data set or IMDb dates `row` to `year`."""
        facts = self._catalog.facts
        return bool(self._catalog.years[row] == year or (len(facts) and facts.years[row] == year))

    def has_unknown_year(self, row: int) -> bool:
        """Return whether `row` could be of any year, even one after `max_year`."""
        is_uncertain = self._catalog.has_inferred_metadata[row] or not self._catalog.years[row]
        return bool(is_uncertain and not self.has_movielens_ids)

    def compute_year_gap(self, row: int, year: int) -> int:
        """Return the distance in years between `row` and `year`.

        A row without a year is assumed to date from one year before MovieLens added it to
        `MAX_YEARS_BEFORE_RELEASE` years after.
        """
        if self.has_year(row, year):
            return 0
        if self._catalog.years[row]:
            return abs(year - int(self._catalog.years[row]))
        offset = year - int(self._added_years[row])
        return max(offset - MAX_YEARS_BEFORE_RELEASE, -offset - 1, 0)

    @cached_property
    def _added_years(self) -> Integers:
        """For rows without a year, the latest year among nearby ids, which are sequential."""
        order = np.argsort(self._catalog.ids)
        years = self._catalog.years[order]
        added_years = np.zeros(len(order), np.int16)
        for index in np.flatnonzero(years == 0).tolist() if self.has_movielens_ids else ():
            window = years[max(0, index - ID_WINDOW_SIZE) : index + ID_WINDOW_SIZE]
            added_years[order[index]] = window.max()
        return added_years
