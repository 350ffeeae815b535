"""The keys of a profile's preferences table, and the type of each key's value."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from seatmate.profiles.corrections import (
    CORRECTION_PREFIX,
    deserialize_correction,
    serialize_correction,
)
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.resolution import MANUAL_MATCH_PREFIX
from seatmate.profiles.serialization import (
    deserialize_attributes,
    deserialize_identity,
    deserialize_settings,
    serialize_identity,
    serialize_settings,
)

# The user's own attribute vector.
ATTRIBUTES_KEY = "quiz"
SETTINGS_KEY = "settings"
# Followed by a list key. The value is the list's display name.
LIST_PREFIX = "list:"
# Followed by a source name. The value is a JSON object that the importer validates.
IMPORT_PREFIX = "import:"
# The sorted `Viewing.ids` of the viewings that the user has deleted.
DELETED_VIEWINGS_KEY = "deleted-viewings"
# A `SyncAccount`.
SYNC_KEY = "sync:letterboxd"
# Followed by a channel name. The value is a `LetterboxdLog`.
LETTERBOXD_LOG_PREFIX = "letterboxd:"

# By digest of a movie or a viewing: its stars on Letterboxd (0 if none), and the Unix time of that.
type LetterboxdLog = dict[str, tuple[float, float]]


class SyncAccount(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The Letterboxd member whose feed is synced. The field names are stored keys."""

    user: str
    base_url: str = "https://letterboxd.com"
    at_launch: bool = False


def normalize_preference(key: str, value: object) -> Any:
    """Return the JSON `value` of the preference `key` in the current format.

    Raises `msgspec.ValidationError` if `value` has the wrong type or range for `key`.
    """
    if key == ATTRIBUTES_KEY:
        return list(deserialize_attributes(value))
    if key == SETTINGS_KEY:
        return serialize_settings(deserialize_settings(value))
    if key.startswith(LIST_PREFIX):
        return msgspec.convert(value, str)
    if key.startswith(MANUAL_MATCH_PREFIX):
        return serialize_identity(deserialize_identity(value))
    if key.startswith(CORRECTION_PREFIX):
        return serialize_correction(deserialize_correction(value))
    if key == DELETED_VIEWINGS_KEY:
        return msgspec.convert(value, list[str])
    if key == SYNC_KEY:
        return msgspec.to_builtins(msgspec.convert(value, SyncAccount))
    if key.startswith(LETTERBOXD_LOG_PREFIX):
        return {
            digest: list(pair) for digest, pair in msgspec.convert(value, LetterboxdLog).items()
        }
    if key.startswith(IMPORT_PREFIX):
        return msgspec.convert(value, dict[str, Any])
    return value


def find_unnamed_lists(
    entries: Iterable[ProfileEntry | None], preferences: Mapping[str, Any]
) -> dict[str, str]:
    """Return a name preference for each list that has members in `entries` but no name.

    The name defaults to the list key. Without a name, a list and its members are not displayed.
    """
    keys = (key for entry in entries if entry for key, _ in entry.lists)
    return {LIST_PREFIX + key: key for key in keys if preferences.get(LIST_PREFIX + key) is None}
