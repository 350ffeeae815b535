"""The incremental download of Wikidata's metadata and Wikipedia's synopses for a data set.

The requests depend only on the data set and on what is stored, and never on a profile.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from itertools import batched

import numpy as np
from msgspec import structs

from seatmate.datasets.wiki.records import WikiKey, WikiRecord
from seatmate.datasets.wiki.store import StoredRecord, lock_store, read_stored_records, save_records
from seatmate.datasets.wiki.wikidata import MAX_VALUES_PER_QUERY, WIKIDATA_URLS, WikidataClient
from seatmate.datasets.wiki.wikipedia import (
    MAX_REQUESTS_PER_MINUTE,
    MAX_TITLES_PER_REQUEST,
    WIKIPEDIA_URL,
    WikipediaClient,
)
from seatmate.io.http import FetchError
from seatmate.model.dataset import Dataset
from seatmate.util.errors import InputError, SeatmateError, StorageError
from seatmate.util.progress import ProgressCallback
from seatmate.util.text import format_count
lazy from seatmate.datasets.wiki.synopsis import extract_synopsis

WIKI_TERMS = (
    "Wikidata is CC0, and Wikipedia's text is CC BY-SA 4.0. They are asked about every film of the "
    "data set, best-known first, and learn nothing of your ratings."
)
# A record is fetched again after this many days. The articles of recent movies change faster.
MAX_AGE_DAYS, RECENT_MAX_AGE_DAYS = 90, 14
RESUME_MESSAGE = "What has arrived is kept, and the next download goes on from here."


def plan_download(dataset: Dataset) -> list[WikiKey]:
    """Return the keys that `download_wiki_facts` would fetch for `dataset`, in order."""
    return _select_keys(_list_movies(dataset), read_stored_records(), _get_today())[0]


def describe_download(movie_count: int) -> str:
    """Return `movie_count` as text, with the download time that the rate limit implies."""
    minutes = math.ceil(movie_count / (MAX_TITLES_PER_REQUEST * MAX_REQUESTS_PER_MINUTE))
    duration = format_count(minutes, "minute")
    return f"{format_count(movie_count, 'film')}, about {duration} or more"


def download_wiki_facts(dataset: Dataset, base_url: str | None, progress: ProgressCallback) -> int:
    """Fetch the missing and stale records of `dataset`, and return their number.

    `base_url` names a server with `/sparql` and `/w/api.php` to use instead of Wikimedia's. Each
    batch is saved as it arrives, so an error or a cancellation loses at most one batch.
    """
    years_by_key, today = _list_movies(dataset), _get_today()
    with lock_store(progress):
        stored_records = read_stored_records()
        keys, outdated_keys = _select_keys(years_by_key, stored_records, today)
        download = _Download(stored_records, base_url, len(keys), progress)
        for batch in batched(keys, MAX_VALUES_PER_QUERY, strict=False):
            download.fetch_metadata([key for key in batch if key in outdated_keys], today)
            download.fetch_synopses(batch)
    return len(keys)


def _get_today() -> date:
    return datetime.now(UTC).date()


def _list_movies(dataset: Dataset) -> dict[WikiKey, int]:
    """Return the release year of each key of `dataset`, in descending order of popularity."""
    catalog = dataset.catalog
    keys = np.where(catalog.imdb_ids > 0, catalog.imdb_ids, -catalog.tmdb_ids)
    if len(catalog.facts):  # These ids are current, where the data set's may be retired.
        keys = np.where(catalog.facts.imdb_ids > 0, catalog.facts.imdb_ids, keys)
    rows = np.argsort(-dataset.popularity, kind="stable")
    rows = rows[keys[rows] != 0]
    if not len(rows):
        raise InputError(
            f"The data set {dataset.name} has no IMDb or TMDB ids, by which Wikidata finds films. "
            "IMDb's facts add them: get those first."
        )
    return dict(zip(keys[rows].tolist(), catalog.years[rows].tolist(), strict=True))


def _select_keys(
    years_by_key: Mapping[WikiKey, int], stored_records: Mapping[WikiKey, StoredRecord], today: date
) -> tuple[list[WikiKey], set[WikiKey]]:
    """Return the keys to fetch, incomplete before stale, and those that need a Wikidata query."""
    incomplete_keys, stale_keys, outdated_keys = [], [], set()
    for key, year in years_by_key.items():
        stored = stored_records.get(key)
        max_age_days = RECENT_MAX_AGE_DAYS if year >= today.year - 1 else MAX_AGE_DAYS
        # The absolute value also expires a date that a wrong clock has put in the future.
        if stored is None or abs((today - stored.fetched_on).days) >= max_age_days:
            outdated_keys.add(key)
        if stored is None or stored.is_synopsis_pending:
            incomplete_keys.append(key)
        elif key in outdated_keys:
            stale_keys.append(key)
    return incomplete_keys + stale_keys, outdated_keys


class _Download:
    """One run over `movie_count` movies. It keeps `stored_records` equal to the store."""

    def __init__(
        self,
        stored_records: dict[WikiKey, StoredRecord],
        base_url: str | None,
        movie_count: int,
        progress: ProgressCallback,
    ) -> None:
        self._stored_records, self._progress = stored_records, progress
        self._movie_count, self._completed_count = movie_count, 0
        base_url = base_url and base_url.rstrip("/")
        sparql_urls = [f"{base_url}/sparql"] if base_url else WIKIDATA_URLS
        api_url = f"{base_url}/w/api.php" if base_url else WIKIPEDIA_URL
        self._wikidata = WikidataClient(sparql_urls, self._report_progress)
        self._wikipedia = WikipediaClient(api_url, self._report_progress)

    def fetch_metadata(self, keys: Sequence[WikiKey], today: date) -> None:
        """Query and save `keys`. A previous synopsis stays until its replacement arrives."""
        with _describe_failure("Wikidata"):
            records = self._wikidata.fetch_records(keys)
            updates = {}
            for key in keys:
                record = records.get(key, WikiRecord())
                if record.article_title and (previous := self._stored_records.get(key)):
                    record = structs.replace(record, synopsis=previous.record.synopsis)
                updates[key] = StoredRecord(record, today, bool(record.article_title))
            self._save(updates)

    def fetch_synopses(self, keys: Sequence[WikiKey]) -> None:
        """Fetch and save the pending synopses of `keys`, which are all stored."""
        pending_keys = [key for key in keys if self._stored_records[key].is_synopsis_pending]
        self._completed_count += len(keys) - len(pending_keys)
        for batch in batched(pending_keys, MAX_TITLES_PER_REQUEST, strict=False):
            titles = {key: self._stored_records[key].record.article_title for key in batch}
            with _describe_failure("Wikipedia"):
                articles = self._wikipedia.fetch_articles(list(dict.fromkeys(titles.values())))
                updates = {}
                for key, title in titles.items():
                    stored, article = self._stored_records[key], articles.get(title)
                    record = structs.replace(
                        stored.record,
                        synopsis=extract_synopsis(article.lead) if article else "",
                        article_title=article.title if article else "",
                    )
                    updates[key] = replace(stored, record=record, is_synopsis_pending=False)
                self._save(updates)
            self._completed_count += len(batch)

    def _save(self, updates: dict[WikiKey, StoredRecord]) -> None:
        if updates:
            save_records(updates)
            self._stored_records |= updates

    def _report_progress(self, wait_reason: str) -> None:
        stage = wait_reason or "Downloading plots and languages"
        self._progress(stage, self._completed_count / self._movie_count)


@contextmanager
def _describe_failure(service_name: str) -> Iterator[None]:
    """Reword a network or storage error to name `service_name` and say how to resume."""
    try:
        yield
    except FetchError as error:
        message = f"Could not download from {service_name}: {error}. {RESUME_MESSAGE}"
        raise SeatmateError(message) from error
    except StorageError as error:
        raise StorageError(f"{error} {RESUME_MESSAGE}") from error
