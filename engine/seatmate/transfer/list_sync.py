"""Synchronization of a named list with the file or directory that it is imported from."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from msgspec import structs

from seatmate.profiles.lists import assign_positions
from seatmate.profiles.preferences import LIST_PREFIX
from seatmate.profiles.profile import generate_entry_key
from seatmate.search.filters import compute_list_key
from seatmate.transfer.baselines import ListBaseline, compute_title_digest, serialize_baseline
from seatmate.transfer.list_sources import SourceIndex, decode_location, encode_location
from seatmate.transfer.merge_result import MergeResult
from seatmate.transfer.options import ImportOptions
from seatmate.transfer.records import ListSource, Record
from seatmate.util.text import sanitize_text

_TAG_SUFFIX_LENGTH = 8


@dataclass(frozen=True)
class ListSynchronizer:
    """Adds to `result` the changes that make a named list follow `source`.

    A movie leaves the list only if this source added it and has certainly dropped it.

    Attributes:
        records: The records of `source`, by the profile's entry key.
    """

    result: MergeResult
    index: SourceIndex
    source: ListSource
    records: Mapping[str, Record]
    options: ImportOptions

    def sync_list(self) -> None:
        """Update the list's members, their order, its name and the baselines of its sources."""
        digests = {
            key: compute_title_digest(record.identity) for key, record in self.records.items()
        }
        current_digests = set(digests.values())
        match = self.index.match_source(self.source, current_digests)
        predecessors = [match.baseline] if match.baseline else match.superseded
        key = compute_list_key(self.source.list_name)
        if predecessors:
            key = self.index.get_membership(predecessors[0])[0]
        known_digests = {digest for baseline in predecessors for digest in baseline.movies}
        if self.options.reapply or not self.result.has_list(key):
            known_digests = set()
        if not self._ensure_list(key, was_imported=bool(predecessors)):
            return
        baseline = match.baseline or self._create_baseline(predecessors)
        retained = self._sync_missing_movies(baseline, current_digests)
        membership = key, baseline.source_tag
        obsolete_memberships = set(map(self.index.get_membership, match.superseded))
        for entry_key, digest in digests.items():
            entry = self.result.get_entry(entry_key)
            if digest in known_digests and not entry.is_on_list(key):
                # A retained digest is on the list under another entry key.
                if digest not in retained:
                    self.result.edited_keys.add(entry_key)
                continue
            lists = (
                pair for pair in (*entry.lists, membership) if pair not in obsolete_memberships
            )
            self.result.entries[entry_key] = replace(entry, lists=tuple(dict.fromkeys(lists)))
        entries = {**self.result.profile.entries, **self.result.entries}
        member_keys = [entry_key for entry_key in digests if entries[entry_key].is_on_list(key)]
        self.result.entries |= assign_positions(entries, key, member_keys)
        for superseded in match.superseded:
            self._sync_superseded_baseline(superseded, baseline.source_tag)
        movies = {digests[key]: record.subdirectory for key, record in self.records.items()}
        self._save_baseline(
            structs.replace(
                baseline,
                location=encode_location(self.source),
                inode=self.source.inode,
                movies=retained | movies,
                successor_tag="",
            )
        )

    def _ensure_list(self, key: str, was_imported: bool) -> bool:
        """Create the list `key` if necessary, and return whether it exists afterwards.

        A list that the user has removed is recreated only by an import that asks for that list.
        """
        source, result = self.source, self.result
        if result.has_list(key):
            if key != compute_list_key(source.list_name):
                result.renamed_lists[source.list_name] = result.get_preference(LIST_PREFIX + key)
            return True
        if was_imported and not (
            source.is_explicit or source.is_standalone or self.options.reapply
        ):
            result.removed_list_names.append(source.list_name)
            return False
        result.preferences[LIST_PREFIX + key] = source.list_name
        return True

    def _create_baseline(self, predecessors: list[ListBaseline]) -> ListBaseline:
        return ListBaseline(
            list_key=predecessors[0].list_key
            if predecessors
            else compute_list_key(self.source.list_name),
            source_tag=f"{self.source.label} {generate_entry_key()[:_TAG_SUFFIX_LENGTH]}".strip(),
            source_type=self.source.source_type,
            location="",
            inode=0,
            movies={},
        )

    def _sync_missing_movies(
        self, baseline: ListBaseline, current_digests: Set[str]
    ) -> dict[str, str | None]:
        """Drop the movies that the source has lost, unless their subdirectory may be unmounted.

        Returns the part of `baseline.movies` that stays on the list.
        """
        subdirectories = {PurePosixPath(record.subdirectory) for record in self.records.values()}
        available = {path for leaf in subdirectories for path in (leaf, *leaf.parents)}
        retained: dict[str, str | None] = {}
        for entry_key in self._iter_missing_keys(baseline):
            digest = compute_title_digest(self.result.get_entry(entry_key).identity)
            subdirectory = baseline.movies.get(digest)
            if subdirectory is None:
                unavailable = next(iter(self.source.empty_directories), "")
            else:
                unavailable = "" if PurePosixPath(subdirectory) in available else subdirectory
            if digest in current_digests:
                retained[digest] = subdirectory
            elif unavailable and not self.options.prune:
                retained[digest] = subdirectory
                self.result.retained_keys[sanitize_text(unavailable)].add(entry_key)
            else:
                self._drop_movie(entry_key, baseline)
        return retained

    def _sync_superseded_baseline(self, baseline: ListBaseline, successor_tag: str) -> None:
        """Retain or prune the movies that only the source of `baseline` had."""
        missing_keys = list(self._iter_missing_keys(baseline))
        if missing_keys and not self.options.prune:
            is_moved = baseline.location != encode_location(self.source)
            location = sanitize_text(decode_location(baseline.location)) if is_moved else ""
            self.result.retained_keys[location].update(missing_keys)
            self._save_baseline(structs.replace(baseline, successor_tag=successor_tag))
            return
        for entry_key in missing_keys:
            self._drop_movie(entry_key, baseline)
        self.result.preferences[baseline.preference_name] = None

    def _iter_missing_keys(self, baseline: ListBaseline) -> Iterator[str]:
        return (key for key in self.index.get_entry_keys(baseline) if key not in self.records)

    def _drop_movie(self, entry_key: str, baseline: ListBaseline) -> None:
        entry, membership = self.result.get_entry(entry_key), self.index.get_membership(baseline)
        entry = replace(entry, lists=tuple(pair for pair in entry.lists if pair != membership))
        self.result.entries[entry_key] = entry
        if not entry.is_on_list(membership[0]):
            self.result.dropped_keys.add(entry_key)

    def _save_baseline(self, baseline: ListBaseline) -> None:
        self.result.preferences[baseline.preference_name] = serialize_baseline(baseline)
