"""Identification of a list's source among those of earlier imports.

A path does not identify a source: a directory can be moved, and another disk or download can take
its path. So a source is matched by both its location and its content.
"""

import os
import re
from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote, unquote_to_bytes

import msgspec

from seatmate.io.paths import expand_user_path
from seatmate.profiles.profile import Profile
from seatmate.search.filters import compute_list_key
from seatmate.transfer.baselines import LIST_BASELINE_PREFIX, ListBaseline, compute_title_digest
from seatmate.transfer.readers.base import strip_download_number
from seatmate.transfer.records import ListSource, SourceType

# Two versions of one source have an overlap coefficient |A ∩ B| / min(|A|, |B|) of at least this.
MIN_OVERLAP = 0.5
_LEGACY_DIRECTORY_TAG = re.compile(r"folder [0-9a-f]{8}")


@dataclass(frozen=True)
class SourceMatch:
    """The baselines that belong to a source.

    Attributes:
        baseline: That of the source's previous import, or None if there is no certain one.
        superseded: Those of sources that it has probably replaced, with the best match first.
    """

    baseline: ListBaseline | None
    superseded: list[ListBaseline]


class SourceIndex:
    """The list baselines and source tags of `profile`."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._baselines = [
            msgspec.convert(value, ListBaseline)
            for name, value in profile.preferences.items()
            if name.startswith(LIST_BASELINE_PREFIX)
        ]
        # Entry keys by source tag and list key.
        self._members = defaultdict[str, defaultdict[str, list[str]]](lambda: defaultdict(list))
        for entry_key, entry in profile.entries.items():
            for key, source_tag in entry.lists:
                if source_tag:
                    self._members[source_tag][key].append(entry_key)

    def resolve_list_key(self, original_key: str, source_tag: str) -> str:
        """Return the current key of the list `original_key`. A rename preserves `source_tag`."""
        keys = self._members.get(source_tag, ())
        return original_key if original_key in keys else min(keys, default=original_key)

    def get_membership(self, baseline: ListBaseline) -> tuple[str, str]:
        """Return the pair in `Entry.lists` of the movies that the source of `baseline` added."""
        return self.resolve_list_key(baseline.list_key, baseline.source_tag), baseline.source_tag

    def get_entry_keys(self, baseline: ListBaseline) -> list[str]:
        """Return the keys of the entries that have the membership of `baseline`."""
        key, source_tag = self.get_membership(baseline)
        return self._members.get(source_tag, dict[str, list[str]]()).get(key, [])

    def match_source(self, source: ListSource, digests: Set[str]) -> SourceMatch:
        """Return the baselines of `source`, whose movies have the title digests `digests`."""
        key = compute_list_key(source.list_name)
        candidates = [
            baseline
            for baseline in (*self._baselines, *self._infer_legacy_baselines(source))
            if baseline.source_type is source.source_type
            and (
                self.get_membership(baseline)[0] == key
                or (baseline.list_key == key and not source.is_explicit)
            )
        ]
        candidates.sort(key=lambda baseline: -len(baseline.movies.keys() & digests))
        previous = next(
            (baseline for baseline in candidates if _is_same_source(baseline, source, digests)),
            None,
        )

        def is_superseded(baseline: ListBaseline) -> bool:
            if _has_same_location(baseline, source):
                return True
            if previous:
                return baseline.successor_tag == previous.source_tag and _is_missing(baseline)
            return _is_missing(baseline) and _has_similar_content(baseline, digests)

        others = (baseline for baseline in candidates if baseline is not previous)
        return SourceMatch(previous, list(filter(is_superseded, others)))

    def _infer_legacy_baselines(self, source: ListSource) -> list[ListBaseline]:
        """Return baselines for the tags that `source` may have added before baselines existed."""
        requested_key, baselines = compute_list_key(source.list_name), []
        recorded = {self.get_membership(baseline) for baseline in self._baselines}
        is_directory = source.source_type is SourceType.DIRECTORY
        for source_tag, members in self._members.items():
            has_same_label = source_tag == source.label
            if not (
                has_same_label or (is_directory and _LEGACY_DIRECTORY_TAG.fullmatch(source_tag))
            ):
                continue
            # The label of a file is only its name, which another file may have too.
            has_same_location = has_same_label and source.source_type is not SourceType.FILE
            is_renamed = has_same_location and not (source.is_explicit or requested_key in members)
            for key, entry_keys in members.items():
                if (key, source_tag) not in recorded:
                    identities = (
                        self._profile.entries[entry_key].identity for entry_key in entry_keys
                    )
                    baseline = ListBaseline(
                        list_key=requested_key if is_renamed else key,
                        source_tag=source_tag,
                        source_type=source.source_type,
                        location=encode_location(source) if has_same_location else "",
                        inode=0,
                        movies=dict.fromkeys(map(compute_title_digest, identities)),
                    )
                    baselines.append(baseline)
        return baselines


def encode_location(source: ListSource) -> str:
    """Return `source.location` as `ListBaseline.location` stores it."""
    location, home_directory = source.location, expand_user_path("~").resolve()
    if source.source_type is not SourceType.EXPORT and Path(location).is_relative_to(
        home_directory
    ):
        location = str("~" / Path(location).relative_to(home_directory))
    return quote(os.fsencode(location), safe="/:")


def decode_location(location: str) -> str:
    """Return the path or identifier in `location`, a `ListBaseline.location`."""
    return os.fsdecode(unquote_to_bytes(location))


def _is_same_source(baseline: ListBaseline, source: ListSource, digests: Set[str]) -> bool:
    if _has_same_location(baseline, source):
        is_url = "://" in source.location
        is_empty = not (baseline.movies and digests)
        return is_url or is_empty or _has_similar_content(baseline, digests)
    is_renamed = baseline.inode == source.inode != 0 and _is_missing(baseline)
    return is_renamed and _has_similar_content(baseline, digests)


def _has_same_location(baseline: ListBaseline, source: ListSource) -> bool:
    """Return whether the locations are equal, apart from a browser's download number."""

    def normalize_location(location: str) -> object:
        if source.source_type is not SourceType.FILE:
            return location
        path = PurePath(decode_location(location))
        return path.parent, strip_download_number(path.stem), path.suffix

    return normalize_location(baseline.location) == normalize_location(encode_location(source))


def _has_similar_content(baseline: ListBaseline, digests: Set[str]) -> bool:
    shared_count = len(baseline.movies.keys() & digests)
    return shared_count >= max(1, MIN_OVERLAP * min(len(baseline.movies), len(digests)))


def _is_missing(baseline: ListBaseline) -> bool:
    """Return whether the path of `baseline` is unknown or no longer exists."""
    if baseline.source_type is SourceType.EXPORT:
        return False
    return not (baseline.location and expand_user_path(decode_location(baseline.location)).exists())
