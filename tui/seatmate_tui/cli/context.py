"""Opening of a command's data set and session, with progress bars for slow steps."""

from collections.abc import Callable
from typing import Any

from seatmate import Dataset, Movie, open_dataset
from seatmate_tui.cli.output import print_message, show_progress
lazy from seatmate.session.lookup import find_catalog_movie
lazy from seatmate.session.readiness import NotReadyError
lazy from seatmate.session.session import Session


def load_dataset(name_or_path: str | None) -> Dataset:
    """Open the data set `name_or_path`, or the configured one. Print a new build's warnings."""
    with show_progress() as progress:
        dataset = open_dataset(name_or_path, progress)
    if dataset.is_newly_built:
        print_message("\n".join(dataset.problems))
    return dataset


def open_session(
    data: str | None,
    profile_name: str | None,
    overrides: dict[str, Any] | None = None,
    may_be_new: bool = False,
) -> Session:
    """Open a session for the values of `--data` and `--profile`, with k-NN setting `overrides`."""
    return Session(load_dataset(data), profile_name, may_be_new, overrides)


def retry_after_preparation[T](task: Callable[[], T]) -> T:
    """Return `task()`. Whenever it raises `NotReadyError`, run the preparation and retry."""
    while True:
        try:
            return task()
        except NotReadyError as error:
            with show_progress() as progress:
                error.prepare(progress)


def find_movies(session: Session, titles: list[str] | None) -> tuple[Movie, ...]:
    """Return the one catalog movie that matches each of `titles`."""
    movie_ids = dict.fromkeys(find_catalog_movie(session.dataset, title) for title in titles or ())
    return tuple(map(session.get_movie, movie_ids))
