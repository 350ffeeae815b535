"""A profile's record of one movie, independent of any data set."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from seatmate.profiles.viewings import Viewing, merge_viewings
from seatmate.search.filters import ImportedFacts
from seatmate.search.identity import MovieIdentity


@dataclass(frozen=True, slots=True)
class ProfileEntry:
    """The user's rating, marks and list memberships for the movie `identity`.

    Attributes:
        rated_at: Unix time of the rating, in seconds.
        attributes: The user's override of the movie's attribute vector.
        absent_from_dataset: The name of a data set whose candidate matches the user rejected.
        facts: Metadata that came with an import.
        liked: Positive feedback without a rating.
        lists: (list key, source) pairs. The source is the import that added the movie, or "" if
            the user did.
        list_positions: (list key, position) pairs, which order each named list.
        viewings: The diary's viewings of the movie.
    """

    identity: MovieIdentity
    stars: float | None = None
    rated_at: float | None = None
    seen: bool = False
    watchlist: bool = False
    hidden: bool = False
    attributes: tuple[float, ...] | None = None
    absent_from_dataset: str | None = None
    facts: ImportedFacts | None = None
    liked: bool = False
    lists: tuple[tuple[str, str], ...] = ()
    list_positions: tuple[tuple[str, int], ...] = ()
    viewings: tuple[Viewing, ...] = ()

    @property
    def is_empty(self) -> bool:
        """Whether the entry has no interaction, mark, attribute override or list membership."""
        return not (self.has_interaction or self.watchlist or self.attributes or self.lists)

    def to_optional(self) -> ProfileEntry | None:
        """Return the entry, or None if it is empty, which deletes it in a `Change`."""
        return None if self.is_empty else self

    @property
    def has_interaction(self) -> bool:
        """Whether the user has rated, seen, logged, liked or hidden the movie."""
        return bool(self.stars or self.seen or self.liked or self.hidden or self.viewings)

    @property
    def is_seen(self) -> bool:
        """Whether the movie is marked as seen, or is in the diary and unrated."""
        return self.seen or bool(self.viewings and not self.stars)

    def is_on_list(self, list_key: str) -> bool:
        """Return whether the movie is on the named list `list_key`."""
        return any(key == list_key for key, _ in self.lists)

    def remove_from_list(self, list_key: str) -> ProfileEntry:
        """Return a copy without any membership of `list_key`, whatever its source."""
        lists = tuple(pair for pair in self.lists if pair[0] != list_key)
        return replace(self.with_position(list_key, None), lists=lists)

    def get_position(self, list_key: str) -> int:
        """Return the position on the list `list_key`, or 0 if an older format stored none."""
        return dict(self.list_positions).get(list_key, 0)

    def with_position(self, list_key: str, position: int | None) -> ProfileEntry:
        """Return a copy with `position` on the list `list_key`. None removes the position."""
        positions = dict(self.list_positions) | {list_key: position}
        return replace(self, list_positions=tuple((k, p) for k, p in positions.items() if p))

    def merge(self, other: ProfileEntry) -> ProfileEntry:
        """Return the union with `other`, an entry for the same movie.

        The newer rating wins. On equal timestamps, and for other conflicting values, `self` wins.
        """
        is_newer = other.get_valid_timestamp() > self.get_valid_timestamp()
        rating = other if other.stars and (is_newer or not self.stars) else self
        return replace(
            self,
            stars=rating.stars,
            rated_at=rating.rated_at,
            seen=self.seen or other.seen,
            watchlist=self.watchlist or other.watchlist,
            hidden=self.hidden or other.hidden,
            attributes=self.attributes or other.attributes,
            absent_from_dataset=self.absent_from_dataset or other.absent_from_dataset,
            facts=self.facts or other.facts,
            liked=self.liked or other.liked,
            lists=tuple(dict.fromkeys(self.lists + other.lists)),
            list_positions=tuple(dict(other.list_positions + self.list_positions).items()),
            viewings=merge_viewings(self.viewings, other.viewings),
        )

    def clear_outdated_marks(self, others: Sequence[ProfileEntry]) -> ProfileEntry:
        """Return a copy without the marks that `others`, entries for the same movie, supersede.

        A rating supersedes `seen`, and any interaction supersedes `watchlist`.
        """
        return replace(
            self,
            seen=self.seen and not any(other.stars for other in others),
            watchlist=self.watchlist and not any(other.has_interaction for other in others),
        )

    def get_valid_timestamp(self) -> float:
        """Return `rated_at`, or 0 if it is missing or in the future, so that it loses a merge."""
        return self.rated_at if self.rated_at and self.rated_at <= time.time() else 0


# The membership predicate of each built-in list.
BUILTIN_LISTS: dict[str, Callable[[ProfileEntry], object]] = {
    "all": lambda entry: True,
    "ratings": lambda entry: entry.stars,
    "watchlist": lambda entry: entry.watchlist,
    "seen": lambda entry: entry.is_seen,
    "liked": lambda entry: entry.liked,
    "hidden": lambda entry: entry.hidden,
}


def merge_entries(entries: Sequence[ProfileEntry]) -> ProfileEntry:
    """Merge one or more `entries` for the same movie into the entry that is displayed.

    Outdated marks are cleared only on unrated, imported entries.
    """
    if len(entries) == 1:
        return entries[0]
    updated = [
        entry
        if entry.identity.is_user_selected or entry.stars
        else entry.clear_outdated_marks([*entries[:index], *entries[index + 1 :]])
        for index, entry in enumerate(entries)
    ]
    return reduce(ProfileEntry.merge, updated)
