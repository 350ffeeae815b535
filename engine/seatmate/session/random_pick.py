"""Random selection of one movie from the top of a list."""

import random
from collections.abc import Collection, Iterable
from itertools import islice

from seatmate.session.views import MovieSummary

CANDIDATE_COUNT = 10
# Compute budget: lists are lazy, and can cover the whole catalog.
MAX_SCANNED_MOVIES = 1_000


def pick_random_movie(
    movies: Iterable[MovieSummary], skipped: Collection[object] = ()
) -> MovieSummary | None:
    """Sample one of the first unseen `movies`, with weights that decrease linearly by rank.

    Hidden, unreleased and `skipped` movies are never chosen. Seen movies are eligible only if the
    list has no unseen one. Return None if no movie is eligible.
    """
    available = (movie for movie in movies if not (movie.hidden or movie.is_unreleased))
    scanned = list(islice(available, MAX_SCANNED_MOVIES))
    unseen = [movie for movie in scanned if not (movie.stars or movie.seen)]
    candidates = [movie for movie in unseen or scanned if movie.reference not in skipped]
    candidates = candidates[:CANDIDATE_COUNT]
    if not candidates:
        return None
    weights = [CANDIDATE_COUNT - rank for rank in range(len(candidates))]
    return random.choices(candidates, weights)[0]
