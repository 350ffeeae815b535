"""Copying a profile's entries into the arrays of the recommender's active user."""

from collections.abc import Iterable

from seatmate.incremental.active_user import ActiveUser
from seatmate.model.attributes import to_attribute_vector
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.resolution import EntityResolver
from seatmate.search.identity import MovieIdentity
from seatmate.util.rating_scale import to_half_stars

_EMPTY_ENTRY = ProfileEntry(MovieIdentity(""))


def sync_active_user(
    user: ActiveUser, resolver: EntityResolver, changed_rows: Iterable[int], dataset_name: str
) -> None:
    """Overwrite the feedback of `user` on `changed_rows` with the entries of `resolver`.

    Every candidate match of an ambiguous entry with an interaction is flagged on `user`, because
    the user has probably seen one of them.
    """
    for row in changed_rows:
        _sync_row(user, row, resolver.get_entry(row) or _EMPTY_ENTRY)
    user.set_ambiguous_rows(
        row
        for key, rows in resolver.find_ambiguous_matches(dataset_name).items()
        if resolver.entries[key].has_interaction
        for row in rows
    )


def _sync_row(user: ActiveUser, row: int, entry: ProfileEntry) -> None:
    user.set_rating(row, to_half_stars(entry.stars) if entry.stars else 0)
    user.timestamps[row] = entry.get_valid_timestamp()
    user.set_marks(row, entry.is_seen, entry.hidden, entry.liked)
    for rows in user.lists.values():
        rows.discard(row)
    for key in [key for key, _ in entry.lists] + ["watchlist"] * entry.watchlist:
        user.lists.setdefault(key, set()).add(row)
    user.imported_facts.pop(row, None)
    if entry.facts:
        user.imported_facts[row] = entry.facts
    user.attribute_overrides.pop(row, None)
    if entry.attributes:
        user.attribute_overrides[row] = to_attribute_vector(entry.attributes)
