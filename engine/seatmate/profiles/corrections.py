"""The user's corrections of matches. They are preferences, so they outlive entries and imports."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from seatmate.profiles.serialization import deserialize_identity, serialize_identity
from seatmate.search.identity import IdentityIndex, MovieIdentity, compute_exact_key

CORRECTION_PREFIX = "correction:"


@dataclass(frozen=True)
class Correction:
    """States that an identity is the catalog movie `identity` or, if `is_rejection`, is not."""

    identity: MovieIdentity
    is_rejection: bool = False


class _StoredCorrection(msgspec.Struct, forbid_unknown_fields=True):
    film: dict[str, Any]
    rejected: bool


def format_correction_key(identity: MovieIdentity) -> str:
    """Return the preference key of the correction for `identity`. The format is stored."""
    fields = (
        identity.origin,
        compute_exact_key(identity.title),
        identity.year,
        identity.disambiguator,
        identity.imdb_id,
        identity.tmdb_id,
    )
    return CORRECTION_PREFIX + "|".join(str(field or "") for field in fields)


def find_correction(preferences: Mapping[str, Any], identity: MovieIdentity) -> Correction | None:
    """Return the correction for `identity`, which may have gained ids since it was corrected."""
    for imdb_id in (identity.imdb_id, None):
        for tmdb_id in (identity.tmdb_id, None):
            key = format_correction_key(replace(identity, imdb_id=imdb_id, tmdb_id=tmdb_id))
            if value := preferences.get(key):
                return deserialize_correction(value)
    return None


class CorrectedIndex:
    """An `IdentityIndex` in which identities are the same movie only if corrected alike."""

    def __init__(self, preferences: Mapping[str, Any]) -> None:
        self._corrections = {
            k: v for k, v in preferences.items() if k.startswith(CORRECTION_PREFIX)
        }
        self._indexes = defaultdict[Correction | None, IdentityIndex](IdentityIndex)

    def add_identity(self, key: str, identity: MovieIdentity) -> None:
        """Store `identity` under `key`."""
        self._get_index(identity).add_identity(key, identity)

    def find_key(self, identity: MovieIdentity) -> str | None:
        """Return the key of the same movie as `identity`; None if absent or ambiguous."""
        return self._get_index(identity).find_key(identity)

    def _get_index(self, identity: MovieIdentity) -> IdentityIndex:
        correction = find_correction(self._corrections, identity) if self._corrections else None
        return self._indexes[correction]


def serialize_correction(correction: Correction) -> dict[str, Any]:
    """Return `correction` as a JSON object."""
    stored = _StoredCorrection(serialize_identity(correction.identity), correction.is_rejection)
    return msgspec.structs.asdict(stored)


def deserialize_correction(value: object) -> Correction:
    """Parse the JSON object `value`. Raises `msgspec.ValidationError` if it is invalid."""
    stored = msgspec.convert(value, _StoredCorrection)
    return Correction(deserialize_identity(stored.film), stored.rejected)
