"""What Letterboxd is known to have, and the rows that it lacks.

Three preferences log the ratings that came in its exports, came in its feed, and were sent to it.
They are separate so that a sync's undo step does not hold the large log of the exports.
"""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from seatmate.profiles.diary import find_latest_rated
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.preferences import LETTERBOXD_LOG_PREFIX
from seatmate.profiles.profile import Profile
from seatmate.profiles.schema import Change
from seatmate.profiles.viewings import Viewing
from seatmate.transfer.baselines import compute_title_digest
from seatmate.transfer.normalization import SECONDS_PER_DAY
from seatmate.util.text import format_count

SITE_NAME = "Letterboxd"
EXPORT_LOG_KEY = f"{LETTERBOXD_LOG_PREFIX}export"
FEED_LOG_KEY = f"{LETTERBOXD_LOG_PREFIX}feed"
SENT_LOG_KEY = f"{LETTERBOXD_LOG_PREFIX}sent"


@dataclass(frozen=True)
class UploadRow:
    """A row for Letterboxd's importer: a `viewing`, or else the rating of the merged `entry`.

    `row` is the movie's catalog row, if it has one.
    """

    row: int | None
    entry: ProfileEntry
    viewing: Viewing | None = None

    @property
    def stars(self) -> float | None:
        """The value of the Rating column."""
        return self.viewing.stars if self.viewing else self.entry.stars


def log_export(
    log: Mapping[str, Any] | None, pairs: Iterable[tuple[ProfileEntry, ProfileEntry]]
) -> dict[str, Any] | None:
    """Return the export `log` extended by (stored, imported) entry `pairs`; None if it is empty."""
    updated = dict(log or {})
    for stored, imported in pairs:
        digest, timestamp = compute_title_digest(stored.identity), imported.rated_at or 0
        if (imported.stars or imported.seen) and timestamp >= updated.get(digest, (0, 0))[1]:
            updated[digest] = [imported.stars or 0, timestamp]
    return updated or None


def list_upload_rows(
    profile: Profile, movies: Iterable[tuple[int | None, ProfileEntry]], is_incremental: bool
) -> list[UploadRow]:
    """Return the rows for `movies`, which are (catalog row, merged entry) pairs.

    Each viewing has a row. A row without a date follows if the movie's rating is not the one that
    those leave. If `is_incremental`, what Letterboxd has supplied or been sent is omitted.
    """
    sent_log, rows = profile.preferences.get(SENT_LOG_KEY, {}), []
    for row, entry in movies:
        # Letterboxd marks every movie that it imports as watched.
        if not (entry.stars or entry.is_seen):
            continue
        viewings = sorted(entry.viewings, key=lambda viewing: viewing.watched_date)
        remote_stars = _find_remote_stars(profile, row, entry) if is_incremental else None
        if is_incremental:
            viewings = [
                viewing
                for viewing in viewings
                if SITE_NAME not in viewing.sources and sent_log.keys().isdisjoint(viewing.ids)
            ]
        rows += [UploadRow(row, entry, viewing) for viewing in viewings]
        if latest := find_latest_rated(viewings):
            remote_stars = latest.stars
        is_unknown = remote_stars is None and not viewings
        if is_unknown or (entry.stars and entry.stars != remote_stars):
            rows.append(UploadRow(row, entry))
    return rows


def record_upload(profile: Profile, rows: list[UploadRow]) -> str:
    """Log `rows` as sent, in one undo step, and return its description."""

    def create_change() -> Change:
        log, now = dict(profile.preferences.get(SENT_LOG_KEY, {})), time.time()
        for row in rows:
            log[compute_title_digest(row.entry.identity)] = [row.entry.stars or 0, now]
            if row.viewing:
                log[row.viewing.ids[0]] = [row.stars or 0, now]
        return Change({}, {SENT_LOG_KEY: log or None})

    description = f"Recorded {format_count(len(rows), 'row')} as sent to Letterboxd"
    return profile.commit(description, create_change)


def _find_remote_stars(profile: Profile, row: int | None, merged: ProfileEntry) -> float | None:
    """Return the movie's last known stars on Letterboxd: 0 if it is unrated, None if unwatched."""
    keys = [] if row is None else profile.resolver.get_keys(row)
    entries = [profile.entries[key] for key in keys] or [merged]
    logs = [profile.preferences.get(k, {}) for k in (EXPORT_LOG_KEY, FEED_LOG_KEY, SENT_LOG_KEY)]
    digests = [compute_title_digest(entry.identity) for entry in entries]
    if logged := [log[digest] for log in logs for digest in digests if digest in log]:
        return float(max(logged, key=lambda pair: (bool(pair[0]), pair[1]))[0])
    if EXPORT_LOG_KEY in profile.preferences:
        return None
    # An import into format 2 left no log. Only its ratings are dated midnight UTC.
    for entry in entries:
        is_imported = entry.identity.origin == SITE_NAME and (entry.stars or entry.seen)
        if is_imported and not (entry.rated_at or 0) % SECONDS_PER_DAY:
            return entry.stars or 0
    return None
