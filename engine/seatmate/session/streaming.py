"""Text about streaming data: its status, and how a refresh changed the watchlist."""

from seatmate.profiles.profile import Profile
from seatmate.session.views import MovieSummary
from seatmate.streaming import store
from seatmate.streaming.availability import Availability, get_availability
from seatmate.util.text import format_count, join_names


def describe_services(summary: MovieSummary) -> str:
    """Return the services of `summary` with the data's source and age, or "" if it has none."""
    availability = get_availability() if summary.services else None
    if not (availability and summary.services):
        return ""
    return f"On {join_names(summary.services)}. {availability.describe_source()}"


def describe_status() -> list[str]:
    """Return lines with the region, each selected service, and the data's age and attribution."""
    account, availability = store.load_account(), get_availability()
    if account is None:
        return ["Streaming is not connected."]
    movie_counts = count_movies_by_service(availability)
    lines = [f"Connected to Watchmode for the region {account.region}."]
    for service in account.services:
        count = movie_counts.get(service.id)
        count_text = "not downloaded" if count is None else format_count(count, "film")
        lines.append(f"{service.name}: {count_text}")
    if availability:
        remaining_days = store.MAX_AGE_DAYS - availability.download.age_in_days
        expiry = f"It is deleted in {format_count(remaining_days, 'day')}."
        lines.append(f"{availability.describe_source()} {expiry}")
    return lines


def count_movies_by_service(availability: Availability | None) -> dict[int, int]:
    """Return the size of each downloaded catalog, by service id."""
    catalogs = availability.download.catalogs if availability else ()
    return {catalog.service.id: len(catalog.titles) for catalog in catalogs}


def describe_watchlist_changes(
    profile: Profile, previous: Availability | None, current: Availability
) -> list[str]:
    """Return a line for each arrival on, and departure from, a service on the watchlist."""
    catalog, movies = profile.dataset.catalog, []
    for row, entry in profile.list_merged_entries():
        if entry.watchlist:
            movies.append((row, entry.identity if row is None else catalog.get_base_movie(row)))

    def list_services(availability: Availability | None) -> list[tuple[str, ...]]:
        if availability is None:
            return [()] * len(movies)
        names_by_row = availability.join_catalog(catalog)
        return [
            availability.find_services(movie) if row is None else names_by_row.get(row, ())
            for row, movie in movies
        ]

    arrivals, departures = [], []
    for (_, movie), old_names, new_names in zip(
        movies, list_services(previous), list_services(current), strict=True
    ):
        if added_names := [name for name in new_names if name not in old_names]:
            arrivals.append(f"Arrived on {join_names(added_names)}: {movie}")
        if removed_names := [name for name in old_names if name not in new_names]:
            suffix = f", still on {join_names(new_names)}" if new_names else ""
            departures.append(f"Left {join_names(removed_names)}: {movie}{suffix}")
    return arrivals + departures or ["No film on your watchlist has arrived or left."]
