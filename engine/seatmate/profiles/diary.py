"""A profile's diary. A function that changes it commits one undo step, and describes that step."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from datetime import time as time_of_day

from seatmate.profiles.entries import ProfileEntry, merge_entries
from seatmate.profiles.preferences import DELETED_VIEWINGS_KEY
from seatmate.profiles.profile import MovieReference, Profile, generate_entry_key
from seatmate.profiles.schema import Change
from seatmate.profiles.viewings import Viewing
from seatmate.util.errors import InputError
from seatmate.util.rating_scale import to_half_stars
from seatmate.util.text import sanitize_multiline_text

# The first motion picture.
MIN_DATE = date(1888, 10, 14)
_SECONDS_PER_DAY = 86_400

type Entries = dict[str, ProfileEntry]


def get_viewings(profile: Profile, movie: MovieReference) -> list[Viewing]:
    """Return the viewings of `movie`, oldest first."""
    return sorted(profile.get_entry(movie).viewings, key=lambda viewing: viewing.watched_date)


def create_draft(profile: Profile, movie: MovieReference) -> Viewing:
    """Return an unsaved viewing of `movie` with the defaults of `log_viewing`."""
    today = date.today()
    return Viewing(today, is_rewatch=_has_seen_by(profile.get_entry(movie), today))


def log_viewing(
    profile: Profile,
    movie: MovieReference,
    stars: float | None = None,
    watched_date: date | None = None,
    note: str = "",
    is_rewatch: bool | None = None,
    allow_same_day: bool = False,
) -> str:
    """Add a viewing of `movie` on `watched_date` (default: today), and clear its watchlist mark.

    `is_rewatch` defaults to whether the movie was logged or rated on an earlier day. If that day
    has a viewing already, `stars` and `note` are added to it, unless `allow_same_day` is set.
    """
    day = watched_date or date.today()
    viewing = validate_viewing(Viewing(day, stars, note=note, ids=(generate_entry_key()[:16],)))

    def find_same_day_viewing() -> Viewing | None:
        viewings = () if allow_same_day else profile.get_entry(movie).viewings
        return next((other for other in viewings if other.watched_date == day), None)

    def build_change() -> Change:
        entries = _get_entries(profile, movie)
        if old := find_same_day_viewing():
            notes = [old.note] if viewing.note in old.note else [old.note, viewing.note]
            new = replace(
                old,
                stars=viewing.stars or old.stars,
                is_rewatch=old.is_rewatch if is_rewatch is None else is_rewatch,
                note="\n\n".join(filter(None, notes)),
            )
            entries = _replace_viewing(entries, old, new)
        else:
            is_repeat = _has_seen_by(profile.get_entry(movie), day)
            new = replace(viewing, is_rewatch=is_repeat if is_rewatch is None else is_rewatch)
            key, entry = next(iter(entries.items()))
            entries[key] = replace(entry, viewings=(*entry.viewings, new))
        entries = {key: replace(entry, watchlist=False) for key, entry in entries.items()}
        return _to_change(_update_rating(entries) if stars else entries)

    profile.refresh()
    verb = "Updated the viewing of" if find_same_day_viewing() else "Logged"
    return profile.commit(f"{verb} {profile.format_title(movie)} on {day}", build_change)


def edit_viewing(profile: Profile, movie: MovieReference, old: Viewing, new: Viewing) -> str:
    """Replace `old`, a viewing from `get_viewings`, with `new`, an edited copy of it."""
    new = validate_viewing(new, old)
    description = f"Edited the viewing of {profile.format_title(movie)} on {new.watched_date}"
    return profile.commit(description, lambda: _build_edit(profile, movie, old, new))


def delete_viewing(profile: Profile, movie: MovieReference, viewing: Viewing) -> str:
    """Delete `viewing`, a viewing from `get_viewings`, so that no import adds it again.

    The movie keeps its rating, unless that came from `viewing` and another viewing is rated.
    """

    def build_change() -> Change:
        deleted_ids = sorted({*profile.preferences.get(DELETED_VIEWINGS_KEY, ()), *viewing.ids})
        entries = _build_edit(profile, movie, viewing, None).entries
        return Change(entries, {DELETED_VIEWINGS_KEY: deleted_ids})

    description = f"Deleted the viewing of {profile.format_title(movie)} on {viewing.watched_date}"
    return profile.commit(description, build_change)


def find_latest_rated(viewings: Iterable[Viewing]) -> Viewing | None:
    """Return the rated viewing with the latest date. On one day, the last one wins."""
    rated = [viewing for viewing in viewings if viewing.stars]
    return max(reversed(rated), key=lambda viewing: viewing.watched_date, default=None)


def to_date(timestamp: float) -> date:
    """Return the local day of a rating's Unix `timestamp`. Imports store a date as midnight UTC."""
    zone = None if timestamp % _SECONDS_PER_DAY else UTC
    return datetime.fromtimestamp(max(timestamp, 0), zone).date()


def to_timestamp(day: date) -> float:
    """Return the Unix time for a rating given on `day`: now if that is today, else local noon."""
    if day >= date.today():
        return time.time()
    # Windows cannot convert a local time before 1970.
    zone = UTC if day.year <= 1970 else None
    return datetime.combine(day, time_of_day(12), zone).timestamp()


def validate_viewing(viewing: Viewing, previous: Viewing | None = None) -> Viewing:
    """Return `viewing` with a sanitized note. Raises `InputError` for an invalid date or rating.

    The date of `previous` is always valid, since a site's time zone can be a day ahead.
    """
    day = viewing.watched_date
    is_unchanged = previous is not None and day == previous.watched_date
    if not (is_unchanged or MIN_DATE <= day <= date.today()):
        raise InputError(f"The date must be from {MIN_DATE.year} to today, got {day}.")
    stars = None if viewing.stars is None else to_half_stars(viewing.stars) / 2
    return replace(viewing, stars=stars, note=sanitize_multiline_text(viewing.note))


def _has_seen_by(entry: ProfileEntry, day: date) -> bool:
    """Return whether `entry` has a viewing up to `day`, or a rating from before it."""
    is_rated_earlier = entry.rated_at is not None and to_date(entry.rated_at) < day
    return is_rated_earlier or any(viewing.watched_date <= day for viewing in entry.viewings)


def _get_entries(profile: Profile, movie: MovieReference) -> Entries:
    """Return the entries of `movie` by key. The first one, which may be new, takes new values."""
    key, entry = profile.get_writable_entry(movie)
    return {key: entry} | {key: profile.entries[key] for key in profile.find_entry_keys(movie)}


def _build_edit(
    profile: Profile, movie: MovieReference, old: Viewing, new: Viewing | None
) -> Change:
    merged = profile.get_entry(movie)
    if old not in merged.viewings:
        raise InputError(f"The viewing of {old.watched_date} has been changed or deleted since.")
    entries = _replace_viewing(_get_entries(profile, movie), old, new)
    if new is None or (new.stars, new.watched_date) != (old.stars, old.watched_date):
        is_rating_source = (
            old.stars == merged.stars and to_date(merged.rated_at or 0) == old.watched_date
        )
        if is_rating_source or (new and new.stars):
            entries = _update_rating(entries, ignore_current=is_rating_source)
    return _to_change(entries)


def _replace_viewing(entries: Entries, old: Viewing, new: Viewing | None) -> Entries:
    """Replace every entry's record of the merged viewing `old` with `new`, or delete it."""

    def replace_in_entry(entry: ProfileEntry) -> ProfileEntry:
        viewings = (new if set(v.ids) <= set(old.ids) else v for v in entry.viewings)
        return replace(entry, viewings=tuple(filter(None, viewings)))

    return {key: replace_in_entry(entry) for key, entry in entries.items()}


def _update_rating(entries: Entries, ignore_current: bool = False) -> Entries:
    """Rate the movie as its latest rated viewing does, unless it was rated on a later day.

    With `ignore_current`, the current rating came from a viewing that has changed, and is void.
    """
    merged = merge_entries(list(entries.values()))
    if (latest := find_latest_rated(merged.viewings)) is None:
        return entries
    current_time = 0 if ignore_current else merged.get_valid_timestamp()
    if current_time and to_date(current_time) > latest.watched_date:
        return entries
    rated_at = max(to_timestamp(latest.watched_date), current_time)
    updated = dict(entries)
    for key, entry in entries.items():
        if entry.get_valid_timestamp() >= rated_at:  # it would win the merge
            updated[key] = replace(entry, stars=None, rated_at=None)
    key, entry = next(iter(entries.items()))
    return updated | {key: replace(entry, stars=latest.stars, rated_at=rated_at, hidden=False)}


def _to_change(entries: Mapping[str, ProfileEntry]) -> Change:
    return Change({key: entry.to_optional() for key, entry in entries.items()}, {})
