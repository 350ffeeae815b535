"""Entity resolution: the mapping of a profile's entries to catalog rows. It is never stored."""

from collections import defaultdict
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

from seatmate.catalog.titles import compute_title_key
from seatmate.profiles.corrections import CORRECTION_PREFIX, find_correction
from seatmate.profiles.entries import ProfileEntry, merge_entries
from seatmate.profiles.serialization import deserialize_identity
from seatmate.search.identity import (
    ORIGIN_TYPED,
    TITLE_TYPE_TELEVISION,
    IdentityIndex,
    MovieIdentity,
    compare_ids,
    is_different_movie,
)
from seatmate.search.match import NO_MATCH, Match, MatchConfidence
from seatmate.search.matching import Matcher

MANUAL_MATCH_PREFIX = "choice:"


def format_manual_match_key(identity: MovieIdentity) -> str:
    """Return the preference key of the movie that the user matched `identity` to."""
    # The format is stored in profiles.
    fields = [compute_title_key(identity.title), identity.year or "", identity.imdb_id or ""]
    if suffix := identity.disambiguator or (identity.is_user_selected and identity.movie_id):
        fields.append(suffix)
    return MANUAL_MATCH_PREFIX + "|".join(map(str, fields))


class EntityResolver:
    """Assigns each entry, by key, to the catalog row that its identity matches.

    Entries for different movies never share a row. The higher `MatchConfidence` gets it; on a tie,
    neither does, and the user is asked.
    """

    def __init__(self, matcher: Matcher) -> None:
        self.entries: dict[str, ProfileEntry] = {}
        self._match_identity = cache(matcher.match_identity)
        self._manual_matches: dict[str, Any] = {}
        self._matches: dict[str, Match] = {}
        self._candidate_keys_by_row: defaultdict[int, list[str]] = defaultdict(list)
        self._keys_by_row: dict[int, list[str]] = {}
        self._rows_by_key: dict[str, int] = {}

    def copy_with_changes(
        self, entries: Mapping[str, ProfileEntry | None], preferences: Mapping[str, Any]
    ) -> EntityResolver:
        """Return a copy to which `apply_changes(entries, preferences)` has been applied."""
        resolver = copy(self)
        # The lists inside these dicts are replaced and never mutated, so they can be shared.
        vars(resolver).update(
            {name: value.copy() for name, value in vars(self).items() if isinstance(value, dict)}
        )
        resolver.apply_changes(entries, preferences)
        return resolver

    def apply_changes(
        self, entries: Mapping[str, ProfileEntry | None], preferences: Mapping[str, Any]
    ) -> set[int]:
        """Apply changed `entries` and `preferences`, where None deletes. Return affected rows."""
        if manual_matches := {
            name: value
            for name, value in preferences.items()
            if name.startswith((MANUAL_MATCH_PREFIX, CORRECTION_PREFIX))
        }:
            self._manual_matches |= manual_matches
            entries = {**self.entries, **entries}
        affected_rows: set[int | None] = set()
        for key, entry in entries.items():
            old_row = self._matches.get(key, NO_MATCH).row
            if entry is None:
                self.entries.pop(key, None)
                self._matches.pop(key, None)
            else:
                self.entries[key], self._matches[key] = (
                    entry,
                    self._resolve_identity(entry.identity),
                )
            new_row = self._matches.get(key, NO_MATCH).row
            if old_row is not None and old_row != new_row:
                self._candidate_keys_by_row[old_row] = [
                    other_key
                    for other_key in self._candidate_keys_by_row[old_row]
                    if other_key != key
                ]
            if new_row is not None and old_row != new_row:
                self._candidate_keys_by_row[new_row] = [*self._candidate_keys_by_row[new_row], key]
            self._rows_by_key.pop(key, None)
            affected_rows.update((old_row, new_row))
        rows = {row for row in affected_rows if row is not None}
        for row in rows:
            self._assign_row(row)
        return rows

    def precompute_match(self, identity: MovieIdentity) -> None:
        """Cache the match of `identity`, so that a long import can report progress."""
        self._match_identity(identity)

    def get_row(self, key: str) -> int | None:
        """Return the row assigned to the entry `key`, or None."""
        return self._rows_by_key.get(key)

    def list_rows(self) -> list[int]:
        """Return every row that has an entry."""
        return list(self._keys_by_row)

    def get_keys(self, row: int) -> list[str]:
        """Return the keys of the entries assigned to `row`."""
        return self._keys_by_row.get(row, [])

    def get_entry(self, row: int) -> ProfileEntry | None:
        """Return the merged entries of `row`, or None if it has none."""
        keys = self.get_keys(row)
        return self.get_merged_entry(keys) if keys else None

    def get_merged_entry(self, keys: list[str]) -> ProfileEntry:
        """Return the entries with `keys`, merged into one."""
        return merge_entries([self.entries[key] for key in keys])

    def is_confident_match(self, key: str) -> bool:
        """Return whether the entry `key` matched by id, manually, or by title and year."""
        return self._matches[key].confidence > MatchConfidence.FUZZY

    def is_manual_match(self, key: str) -> bool:
        """Return whether the user has reviewed or corrected the match of the entry `key`."""
        return self._matches[key] != self._match_identity(self.entries[key].identity)

    def group_unmatched_keys(self) -> list[list[str]]:
        """Return the keys of entries without a row, grouped by movie, except TV titles."""
        index, groups = IdentityIndex(), defaultdict(list)
        for key, entry in self.entries.items():
            if key not in self._rows_by_key and entry.identity.title_type != TITLE_TYPE_TELEVISION:
                if (group_key := index.find_key(entry.identity)) is None:
                    index.add_identity(group_key := key, entry.identity)
                groups[group_key].append(key)
        return list(groups.values())

    def find_ambiguous_matches(self, dataset_name: str) -> dict[str, list[int]]:
        """Return the candidate rows, by key, of entries that need review in `dataset_name`."""
        candidates = {
            key: self.list_candidates(key)
            for key in self.entries.keys() - self._rows_by_key.keys()
            if self.entries[key].absent_from_dataset != dataset_name
        }
        return {key: rows for key, rows in candidates.items() if rows}

    def list_candidates(self, key: str) -> list[int]:
        """Return the candidate rows of the entry `key`, except those of a different movie."""
        match, identity = self._matches[key], self.entries[key].identity
        return [
            row
            for row in (match.candidates if match.row is None else [match.row])
            if identity.year is None
            or not any(
                is_different_movie(identity, self.entries[other_key].identity)
                for other_key in self.get_keys(row)
            )
        ]

    def _resolve_identity(self, identity: MovieIdentity) -> Match:
        """Return the automatic match of `identity`, or the manual match that overrides it."""
        match = self._match_identity(identity)
        if self._manual_matches and (correction := find_correction(self._manual_matches, identity)):
            corrected = self._match_identity(correction.identity)
            if not correction.is_rejection:
                return replace(corrected, confidence=MatchConfidence.IDENTIFIED)
            return NO_MATCH if corrected.row in (match.row, *match.candidates) else match
        if not self._manual_matches or (
            match.row is not None
            and (identity.is_user_selected or match.confidence is MatchConfidence.IDENTIFIED)
        ):
            return match
        # A later import may have added an IMDb id since the manual match was stored.
        for name in (
            format_manual_match_key(identity),
            format_manual_match_key(replace(identity, imdb_id=None)),
        ):
            if stored_identity := self._manual_matches.get(name):
                selected = deserialize_identity(stored_identity)
                # A movie selected in a survey may lack a year, and is then less specific.
                if selected.year is None and match.confidence > MatchConfidence.FUZZY:
                    return match
                return replace(
                    self._match_identity(selected), confidence=MatchConfidence.IDENTIFIED
                )
        return match

    def _assign_row(self, row: int) -> None:
        """Assign `row` to each of its candidate entries that no other outranks."""
        candidate_keys, assigned_keys = self._candidate_keys_by_row[row], []
        for key in candidate_keys:
            if len(candidate_keys) > 1 and any(
                self._is_outranked(key, other_key) for other_key in candidate_keys
            ):
                self._rows_by_key.pop(key, None)
            else:
                self._rows_by_key[key] = row
                assigned_keys.append(key)
        if assigned_keys:
            self._keys_by_row[row] = assigned_keys
        else:
            self._keys_by_row.pop(row, None)

    def _is_outranked(self, key: str, other_key: str) -> bool:
        """Return whether the entry `key` loses its row to the entry `other_key`."""
        confidence, other_confidence = (
            self._matches[key].confidence,
            self._matches[other_key].confidence,
        )
        if (
            key == other_key
            or confidence is MatchConfidence.IDENTIFIED
            or other_confidence < confidence
        ):
            return False
        identity, other_identity = self.entries[key].identity, self.entries[other_key].identity
        # A user may type two titles of one movie, whereas a site always exports the same one.
        if (
            identity.origin == ORIGIN_TYPED
            and confidence >= MatchConfidence.ALTERNATIVE_TITLE
            and compare_ids(identity, other_identity) is None
        ):
            return False
        return is_different_movie(identity, other_identity)
