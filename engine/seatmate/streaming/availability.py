"""Lookup of the services that stream a movie, from the stored download. It works offline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np

from seatmate.catalog.movies import Catalog
from seatmate.catalog.titles import compute_title_key
from seatmate.streaming import store
from seatmate.streaming.store import Download, Service, Title
from seatmate.util.errors import InputError
from seatmate.util.hints import format_command
from seatmate.util.text import format_count
from seatmate.util.types import Mask


class IdentifiedMovie(Protocol):
    """The fields by which a movie is looked up, as in `Movie` and `MovieIdentity`."""

    @property
    def title(self) -> str: ...  # noqa: D102
    @property
    def year(self) -> int | None: ...  # noqa: D102
    @property
    def imdb_id(self) -> int | None: ...  # noqa: D102
    @property
    def tmdb_id(self) -> int | None: ...  # noqa: D102


class Availability:
    """An index of `download` by IMDb id, by TMDB id, and by title and year."""

    def __init__(self, download: Download) -> None:
        self.download = download
        self.services = [catalog.service for catalog in download.catalogs]
        self._by_imdb_id = defaultdict[int, list[str]](list)
        self._by_tmdb_id = defaultdict[int, list[tuple[Title, str]]](list)
        self._by_year = defaultdict[int, list[tuple[Title, str]]](list)
        for catalog in download.catalogs:
            for title in catalog.titles:
                if title.imdb_id:
                    self._by_imdb_id[title.imdb_id].append(catalog.service.name)
                if title.tmdb_id:
                    self._by_tmdb_id[title.tmdb_id].append((title, catalog.service.name))
                if title.year and title.title:
                    self._by_year[title.year].append((title, catalog.service.name))
        self._title_indices: dict[tuple[int, bool], dict[str, list[tuple[Title, str]]]] = {}
        self._joined: tuple[Catalog, dict[int, tuple[str, ...]], dict[str, Mask]] | None = None

    def find_services(self, movie: IdentifiedMovie) -> tuple[str, ...]:
        """Return the names of the services that stream `movie`, in the user's order.

        The strongest key that both sides have decides: IMDb id, TMDB id, then title and year.
        """
        title_keys = [compute_title_key(movie.title)]
        return self._match_movie(movie.imdb_id, movie.tmdb_id, movie.year, title_keys)

    def join_catalog(self, catalog: Catalog) -> dict[int, tuple[str, ...]]:
        """Return the service names of each streaming movie of `catalog`, by row. It is cached."""
        return self._get_join(catalog)[0]

    def build_mask(self, catalog: Catalog, service_names: set[str]) -> Mask:
        """Return whether each row of `catalog` streams on any of the non-empty `service_names`."""
        masks = self._get_join(catalog)[1]
        return np.asarray(np.any([masks[name] for name in service_names], axis=0))

    def _get_join(self, catalog: Catalog) -> tuple[dict[int, tuple[str, ...]], dict[str, Mask]]:
        """Return the service names by row, and a mask of rows by service name."""
        joined = self._joined
        if joined is None or joined[0] is not catalog:
            names_by_row = self._match_catalog(catalog)
            masks = {service.name: np.zeros(len(catalog), bool) for service in self.services}
            for row, names in names_by_row.items():
                for name in names:
                    masks[name][row] = True
            joined = self._joined = catalog, names_by_row, masks
        return joined[1:]

    def resolve_names(self, names: Sequence[str]) -> set[str]:
        """Return the names of the services that any of `names` matches, or with none of all."""
        if not names:
            return {service.name for service in self.services}
        resolved_names: set[str] = set()
        for name in names:
            if not (matches := match_services(name, self.services)):
                choices = ", ".join(service.name for service in self.services)
                raise InputError(f"You have no data for a service {name!r}, only for: {choices}.")
            resolved_names.update(service.name for service in matches)
        return resolved_names

    def describe_source(self) -> str:
        """Return the attribution that Watchmode's terms require, with the data's age."""
        age = self.download.age_in_days
        return f"{store.ATTRIBUTION}, {format_count(age, 'day') + ' old' if age else 'from today'}."

    def _match_catalog(self, catalog: Catalog) -> dict[int, tuple[str, ...]]:
        imdb_ids, tmdb_ids = catalog.imdb_ids, catalog.tmdb_ids
        years_without_imdb_id = [
            year
            for year, entries in self._by_year.items()
            if any(title.imdb_id is None for title, _ in entries)
        ]
        is_candidate = np.isin(imdb_ids, [0, *self._by_imdb_id])
        is_candidate |= np.isin(tmdb_ids, list(self._by_tmdb_id))
        is_candidate |= np.isin(catalog.years, years_without_imdb_id)
        rows = np.flatnonzero(is_candidate)
        columns = (values[rows].tolist() for values in (imdb_ids, tmdb_ids, catalog.years))
        names_by_row = {}
        for row, imdb_id, tmdb_id, year in zip(rows.tolist(), *columns, strict=True):
            if names := self._match_movie(
                imdb_id, tmdb_id, year, catalog.title_keys[row].split("|")
            ):
                names_by_row[row] = names
        return names_by_row

    def _match_movie(
        self, imdb_id: int | None, tmdb_id: int | None, year: int | None, title_keys: Iterable[str]
    ) -> tuple[str, ...]:
        names = set(self._by_imdb_id.get(imdb_id or 0, ()))
        for title, name in self._by_tmdb_id.get(tmdb_id or 0, ()):
            if not (imdb_id and title.imdb_id):
                names.add(name)
        title_index = self._get_title_index(year or 0, has_imdb_id=bool(imdb_id))
        for key in title_keys:
            for title, name in title_index.get(key, ()):
                if not (tmdb_id and title.tmdb_id):
                    names.add(name)
        if not names:
            return ()
        return tuple(
            dict.fromkeys(service.name for service in self.services if service.name in names)
        )

    def _get_title_index(self, year: int, has_imdb_id: bool) -> dict[str, list[tuple[Title, str]]]:
        """Return the titles of `year` by title key, omitting those that an IMDb id decides."""
        if (year, has_imdb_id) not in self._title_indices:
            index = defaultdict(list)
            for title, name in self._by_year.get(year, ()):
                if not (has_imdb_id and title.imdb_id):
                    index[compute_title_key(title.title)].append((title, name))
            self._title_indices[year, has_imdb_id] = index
        return self._title_indices[year, has_imdb_id]


def get_availability() -> Availability | None:
    """Return the index of the stored download, or None if there is none or it has expired.

    An unchanged download costs one `stat` call.
    """
    path = store.get_download_path()
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    availability = _load_availability(path, status.st_ino, status.st_mtime_ns)
    if availability and availability.download.age_in_days >= store.MAX_AGE_DAYS:
        store.load_download()  # This deletes it.
        return None
    return availability


@lru_cache(maxsize=1)
def _load_availability(*_cache_key: Path | int) -> Availability | None:
    download = store.load_download()
    return Availability(download) if download else None


def require_availability() -> Availability:
    """Return `get_availability()`, or raise `InputError` with the next step of the set-up."""
    if availability := get_availability():
        return availability
    raise InputError(f"There is no streaming data. {format_next_step()}")


def format_next_step() -> str:
    """Return a sentence with the command that leads to current streaming data."""
    if (account := store.load_account()) is None:
        command = format_command("streaming", "connect", "--region", "US")
        return f"To connect, with your own region: {command}"
    if not account.services:
        return f"Choose your services with: {format_command('streaming', 'services', 'NAME')}"
    command = format_command("streaming", "refresh")
    return f"A download is kept for {store.MAX_AGE_DAYS} days. Get one with: {command}"


def compute_service_key(name: str) -> str:
    """Return the case-folded letters and digits of `name`: "Disney+" gives "disneyplus"."""
    return "".join(filter(str.isalnum, name.casefold().replace("+", "plus")))


def match_services(name: str, services: Sequence[Service]) -> list[Service]:
    """Return the `services` named `name`, or else those whose name starts with or contains it."""
    key = compute_service_key(name)
    keys = {service: compute_service_key(service.name) for service in services}
    for is_match in (str.__eq__, str.startswith, str.__contains__):
        if key and (matches := [service for service in services if is_match(keys[service], key)]):
            return matches
    return []
