"""The merge of a Letterboxd feed into a profile, as one undo step."""

import time
from collections import defaultdict
from dataclasses import dataclass, field, replace

import msgspec

from seatmate.profiles.corrections import CorrectedIndex
from seatmate.profiles.diary import find_latest_rated, to_date, to_timestamp
from seatmate.profiles.entries import ProfileEntry, merge_entries
from seatmate.profiles.preferences import DELETED_VIEWINGS_KEY, SYNC_KEY, SyncAccount
from seatmate.profiles.profile import Profile, generate_entry_key
from seatmate.profiles.schema import Change
from seatmate.profiles.viewings import Viewing, match_viewings, merge_viewings
from seatmate.search.identity import MovieIdentity
from seatmate.transfer.baselines import compute_digest, compute_title_digest
from seatmate.transfer.diary_import import exclude_deleted, identify_viewings, is_watched_since
from seatmate.transfer.letterboxd.feed import Feed, FeedItem
from seatmate.transfer.letterboxd.remote_state import FEED_LOG_KEY, SITE_NAME

# A feed holds about 50 entries. One with fewer than this is taken to be the whole diary.
MIN_FULL_FEED_LENGTH = 45
# The seconds by which a synced rating follows the one that it replaces, to win their merge.
_TIEBREAK_SECONDS = 0.001


@dataclass
class SyncResult:
    """What a sync changed.

    Attributes:
        new_viewings: The added viewings, each with its movie.
        updated_count: Number of other movies whose viewings, rating or like changed.
        retained_ratings: Movies whose newer local rating differs from the feed's.
        unmatched: Movies of `new_viewings` that the catalog lacks.
        may_have_gap: Whether entries may have left the feed before any sync or import read them.
    """

    new_viewings: list[tuple[MovieIdentity, Viewing]] = field(default_factory=list)
    updated_count: int = 0
    retained_ratings: list[MovieIdentity] = field(default_factory=list)
    unmatched: list[MovieIdentity] = field(default_factory=list)
    may_have_gap: bool = False


def get_account(profile: Profile) -> SyncAccount | None:
    """Return the account of the latest successful sync, if any."""
    value = profile.preferences.get(SYNC_KEY)
    return msgspec.convert(value, SyncAccount) if value else None


def save_account(profile: Profile, account: SyncAccount | None) -> None:
    """Remember `account`, or with None forget it, without an undo step."""
    profile.commit("", lambda: Change({}, {SYNC_KEY: msgspec.to_builtins(account)}))


def apply_feed(profile: Profile, feed: Feed) -> SyncResult:
    """Merge `feed` into `profile`, and return what changed."""
    mergers = []

    def create_change() -> Change:
        mergers.append(merger := _FeedMerger(profile, feed))
        return merger.create_change()

    profile.commit("Synced with Letterboxd", create_change, is_bulk=True)
    return mergers[-1].result


class _FeedMerger:
    """Computes the change that `feed` makes to `profile`, and fills in `result`."""

    def __init__(self, profile: Profile, feed: Feed) -> None:
        self._profile, self._feed, self.result = profile, feed, SyncResult()
        self._deleted_ids = set(profile.preferences.get(DELETED_VIEWINGS_KEY, ()))
        self._log = dict(profile.preferences.get(FEED_LOG_KEY, {}))
        self._entries: dict[str, ProfileEntry] = {}
        self._has_overlap = False

    def create_change(self) -> Change:
        items_by_key = self._group_items()
        resolver = self._profile.resolver.copy_with_changes(self._entries, {})
        for key, items in items_by_key.items():
            row = resolver.get_row(key)
            keys = [key] if row is None else resolver.get_keys(row)
            for other_key in keys:
                self._entries.setdefault(other_key, resolver.entries[other_key])
            previous_count = len(self.result.new_viewings)
            self._merge_movie(key, keys, items)
            if row is None and len(self.result.new_viewings) > previous_count:
                self.result.unmatched.append(items[0].identity)
        self.result.may_have_gap = not self._has_overlap and self._is_feed_truncated()
        entries = {key: entry.to_optional() for key, entry in self._entries.items()}
        return Change(entries, {FEED_LOG_KEY: self._log})

    def _group_items(self) -> dict[str, list[FeedItem]]:
        """Return the feed's items by entry key, and put those entries in `_entries`."""
        stored, groups = self._profile.entries, defaultdict(list)
        index = CorrectedIndex(self._profile.preferences)
        for key, entry in stored.items():
            index.add_identity(key, entry.identity)
        for item in self._feed.items:
            key = index.find_key(item.identity) or generate_entry_key()
            entry = self._entries.get(key) or stored.get(key) or ProfileEntry(item.identity)
            identity = entry.identity.fill_missing_fields(item.identity)
            self._entries[key] = replace(entry, identity=identity)
            index.add_identity(key, identity)
            groups[key].append(item)
        return groups

    def _merge_movie(self, key: str, keys: list[str], items: list[FeedItem]) -> None:
        """Merge `items` into the entry `key`. `keys` are all entries of the same movie."""
        identity = items[0].identity
        rows = [
            (Viewing(item.watched_date, item.stars, item.is_rewatch, item.note), item.guid)
            for item in items
            if item.watched_date
        ]
        viewings = identify_viewings(SITE_NAME, identity, rows)
        before = self._get_merged_entry(keys)
        known_ids = self._deleted_ids.union(
            *(v.ids for v in before.viewings if SITE_NAME in v.sources)
        )
        self._has_overlap |= any(not known_ids.isdisjoint(viewing.ids) for viewing in viewings)
        entry, retained = self._entries[key], exclude_deleted(viewings, self._deleted_ids)
        self._entries[key] = replace(entry, viewings=merge_viewings(entry.viewings, retained))
        merged_viewings = self._get_merged_entry(keys).viewings
        matches = match_viewings(before.viewings, merged_viewings)
        added = [viewing for index, viewing in enumerate(merged_viewings) if index not in matches]
        if is_watched_since(before, added):
            self._entries |= {k: replace(self._entries[k], watchlist=False) for k in keys}
        self._apply_viewing_rating(key, before, find_latest_rated(merged_viewings), items)
        for item in items:
            self._apply_item_values(key, keys, item)
        self.result.new_viewings += [(identity, viewing) for viewing in added]
        if not added and _get_visible_state(before) != _get_visible_state(
            self._get_merged_entry(keys)
        ):
            self.result.updated_count += 1

    def _apply_viewing_rating(
        self, key: str, before: ProfileEntry, latest: Viewing | None, items: list[FeedItem]
    ) -> None:
        """Apply the stars of `latest`, the last rated viewing, if they are new and not outdated."""
        previous = find_latest_rated(before.viewings)
        if latest is None or (previous and _get_rating(previous) == _get_rating(latest)):
            return
        day, rated_at = latest.watched_date, before.get_valid_timestamp()
        if rated_at and to_date(rated_at) == day:
            times = [item.published_at for item in items if item.watched_date == day]
            is_from_viewing = previous is not None and _get_rating(previous) == (day, before.stars)
            is_newer = is_from_viewing or rated_at <= max(times, default=0) <= time.time()
        else:
            is_newer = to_date(rated_at) < day
        if is_newer:
            self._set_rating(
                key, latest.stars, max(to_timestamp(day), rated_at + _TIEBREAK_SECONDS)
            )
        elif latest.stars != before.stars:
            self.result.retained_ratings.append(items[0].identity)

    def _apply_item_values(self, key: str, keys: list[str], item: FeedItem) -> None:
        """Apply, once, the values of `item` that no viewing holds, and log the remote rating."""
        title_digest = compute_title_digest(self._entries[key].identity)
        logged = self._log.get(title_digest)
        if logged is None or (item.stars and item.published_at >= logged[1]):
            self._log[title_digest] = [item.stars or 0, item.published_at]
        if item.is_liked and self._is_first_delivery(item, "like"):
            self._entries[key] = replace(self._entries[key], liked=True)
        if item.watched_date is None and self._is_first_delivery(item, "review", item.stars):
            merged, published_at = self._get_merged_entry(keys), min(item.published_at, time.time())
            if item.stars and published_at >= merged.get_valid_timestamp():
                self._set_rating(key, item.stars, published_at or None)
            elif not merged.stars:
                self._entries[key] = replace(self._entries[key], seen=True)

    def _is_first_delivery(self, item: FeedItem, *value: object) -> bool:
        digest = compute_digest(compute_title_digest(item.identity), *value)
        is_new = digest not in self._log
        self._log.setdefault(digest, [0, item.published_at])
        return is_new

    def _set_rating(self, key: str, stars: float | None, rated_at: float | None) -> None:
        self._entries[key] = replace(self._entries[key], stars=stars, rated_at=rated_at)

    def _get_merged_entry(self, keys: list[str]) -> ProfileEntry:
        return merge_entries([self._entries[key] for key in keys])

    def _is_feed_truncated(self) -> bool:
        """Return whether the feed is full, or lacks viewings that Letterboxd supplied earlier."""
        if len(self._feed.items) + self._feed.skipped_count >= MIN_FULL_FEED_LENGTH:
            return True
        entries = self._profile.entries.values()
        return any(SITE_NAME in viewing.sources for entry in entries for viewing in entry.viewings)


def _get_rating(viewing: Viewing) -> tuple[object, float | None]:
    return viewing.watched_date, viewing.stars


def _get_visible_state(entry: ProfileEntry) -> tuple[object, ...]:
    viewings = {viewing.values for viewing in entry.viewings}
    return entry.stars, entry.seen, entry.liked, viewings
