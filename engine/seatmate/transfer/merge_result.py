"""The pending change of an import, with the statistics for its summary."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.preferences import LIST_PREFIX
from seatmate.profiles.profile import Profile
from seatmate.profiles.schema import Change


@dataclass
class MergeResult:
    """An overlay of new entries and preferences on `profile`, which it does not modify.

    Attributes:
        entries: New entries by key. An empty entry is a deletion.
        preferences: New preferences by name. None is a deletion.
        profile_keys: The profile's entry key for each key of `GroupedHistory.entries`.
        edited_keys: Keys of the movies for which a later edit by the user is preserved.
        dropped_keys: Keys of the movies that leave a list, since its source lacks them.
        retained_keys: Keys of the movies that stay on a list although its source lacks them, by
            the location that is unavailable, which is empty if the source may be another one.
        removed_list_names: Imported lists that the user has removed, and that are not recreated.
        renamed_lists: The current name of each imported list that the user has renamed.
    """

    profile: Profile
    entries: dict[str, ProfileEntry] = field(default_factory=dict)
    preferences: dict[str, Any] = field(default_factory=dict)
    profile_keys: dict[str, str] = field(default_factory=dict)
    edited_keys: set[str] = field(default_factory=set)
    dropped_keys: set[str] = field(default_factory=set)
    retained_keys: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    removed_list_names: list[str] = field(default_factory=list)
    renamed_lists: dict[str, str] = field(default_factory=dict)

    def get_entry(self, key: str) -> ProfileEntry:
        """Return the entry `key`, with the pending changes."""
        return self.entries.get(key) or self.profile.entries[key]

    def get_preference(self, name: str) -> Any:
        """Return the preference `name` with the pending changes, or None if it is not set."""
        return self.preferences.get(name, self.profile.preferences.get(name))

    def has_list(self, list_key: str) -> bool:
        """Return whether the named list `list_key` exists, with the pending changes."""
        return self.get_preference(LIST_PREFIX + list_key) is not None

    def to_change(self) -> Change:
        """Return the change to commit."""
        entries = {key: entry.to_optional() for key, entry in self.entries.items()}
        return Change(entries, self.preferences)
