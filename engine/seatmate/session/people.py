"""Directors and actors: search results, and the user's favorites."""

from collections import defaultdict
from dataclasses import dataclass
lazy from statistics import fmean

import numpy as np

from seatmate.features.credits import ActorFeature, DirectorFeature, PersonFeature, RoleFeature
from seatmate.model.dataset import Dataset
from seatmate.profiles.profile import Profile
from seatmate.search.search import tokenize_query
from seatmate.session.views import PersonSummary

MAX_PEOPLE_RESULTS = 3
# A search result needs this fraction of the first result's popularity.
MIN_POPULARITY_FRACTION = 0.05
MAX_FAVORITES_PER_ROLE = 8
MIN_RATED_MOVIES = 2
# Pseudo-count that shrinks a person's mean rating toward the user's overall mean.
FAVORITE_DAMPING = 2


@dataclass(frozen=True)
class FavoritePerson:
    """A director or actor of several movies that the user rated."""

    name: str
    is_director: bool
    rating_count: int
    user_mean: float
    population_mean: float | None  # None if no user in the dataset rated the movies


def search_people(dataset: Dataset, query: str) -> list[PersonSummary]:
    """Return the most popular people whose names match `query`, one for each distinct name."""
    feature, popularity = dataset.features[PersonFeature], dataset.catalog.credit_index.popularity
    people = [person for person, _ in feature.rank_people(tokenize_query(query))]
    summaries: dict[str, PersonSummary] = {}
    for person in people[:MAX_PEOPLE_RESULTS]:
        if popularity[person] >= MIN_POPULARITY_FRACTION * popularity[people[0]]:
            _, is_director = feature.gather_credits(np.array([person]))
            name = feature.describe_value(person)
            summary = PersonSummary(name, int(is_director.sum()), int((~is_director).sum()))
            summaries.setdefault(name, summary)
    return list(summaries.values())


def find_favorite_people(profile: Profile) -> list[FavoritePerson]:
    """Return the directors, and then the actors, with the highest damped mean rating."""
    all_stars = [entry.stars for _, entry in profile.list_merged_entries() if entry.stars]
    mean_stars = fmean(all_stars) if all_stars else 0.0
    return [
        favorite
        for role in (DirectorFeature, ActorFeature)
        for favorite in _rank_favorites(profile, profile.dataset.features[role], mean_stars)
    ]


def _rank_favorites(profile: Profile, role: RoleFeature, mean_stars: float) -> list[FavoritePerson]:
    """Return the top people in `role` by their damped deviation from `mean_stars`."""
    ratings = _group_ratings_by_person(profile, role)

    def compute_sort_key(person: int | str) -> tuple[float, int]:
        deviations = [stars - mean_stars for _, stars in ratings[person]]
        return sum(deviations) / (len(deviations) + FAVORITE_DAMPING), len(deviations)

    def build_favorite(person: int | str) -> FavoritePerson:
        rows = [row for row, _ in ratings[person] if row is not None]
        movie_means = [
            mean for row in rows if (mean := profile.dataset.rating_matrix.compute_mean_rating(row))
        ]
        return FavoritePerson(
            person if isinstance(person, str) else role.describe_value(person),
            role.is_director,
            len(ratings[person]),
            fmean(stars for _, stars in ratings[person]),
            fmean(movie_means) if movie_means else None,
        )

    people = [person for person in ratings if len(ratings[person]) >= MIN_RATED_MOVIES]
    people.sort(key=compute_sort_key, reverse=True)
    return [build_favorite(person) for person in people[:MAX_FAVORITES_PER_ROLE]]


def _group_ratings_by_person(
    profile: Profile, role: RoleFeature
) -> dict[int | str, list[tuple[int | None, float]]]:
    """Return (row, stars) of rated movies by person index, or without facts by imported name."""
    rated = [
        (row, entry.stars, entry.facts)
        for row, entry in profile.list_merged_entries()
        if entry.stars
    ]
    ratings: dict[int | str, list[tuple[int | None, float]]] = defaultdict(list)
    if role.is_available:
        matched = [(row, stars) for row, stars, _ in rated if row is not None]
        people, counts = role.gather_values(np.array([row for row, _ in matched], np.intp))
        indices = np.repeat(np.arange(len(matched)), counts)
        for person, index in zip(people.tolist(), indices.tolist(), strict=True):
            ratings[person].append(matched[index])
    elif role.is_director:
        for row, stars, imported_facts in rated:
            for name in imported_facts.directors if imported_facts else ():
                ratings[name].append((row, stars))
    return ratings
