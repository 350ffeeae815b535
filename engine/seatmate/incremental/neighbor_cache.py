"""A cache of item neighbor lists by `Settings`. Missing lists are computed on first use."""

from typing import Protocol

from seatmate.model.dataset import Dataset
from seatmate.model.neighbor_lists import NeighborListParameters, NeighborLists
from seatmate.model.settings import Settings
from seatmate.util.progress import ProgressCallback, discard_progress
lazy from seatmate.kernels.neighbor_lists import build_neighbor_lists

MAX_CACHED_SETTINGS = 4


class DiskCache(Protocol):
    """Storage that keeps neighbor lists between processes."""

    def load(self, settings: Settings) -> NeighborLists | None:
        """Return the lists that were saved for `settings`, or None."""

    def save(self, settings: Settings, lists: NeighborLists, progress: ProgressCallback) -> None:
        """Save `lists` for `settings`. A storage failure is ignored."""


class NeighborListCache:
    """The neighbor lists of one dataset. Get the instance by `dataset.derived(NeighborListCache)`.

    It holds the lists that the build computed, and the `MAX_CACHED_SETTINGS` most recently added.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.disk_cache: DiskCache | None = None
        self._rating_matrix = dataset.rating_matrix
        self._parameters = dataset.parameters.get(NeighborListParameters)
        default_lists = dataset.models.neighbor_lists
        self._prebuilt_lists = {Settings(): default_lists} if default_lists.is_computed else {}
        self._recent_lists: dict[Settings, NeighborLists] = {}

    def has_lists(self, settings: Settings) -> bool:
        """Return whether the lists for `settings` are in memory."""
        settings = settings.with_default_predictor()
        return settings in self._prebuilt_lists or settings in self._recent_lists

    def get_lists(
        self, settings: Settings, progress: ProgressCallback = discard_progress
    ) -> NeighborLists:
        """Return the lists for `settings` from memory or from `disk_cache`, or compute them."""
        settings = settings.with_default_predictor()
        if settings in self._prebuilt_lists:
            return self._prebuilt_lists[settings]
        if (lists := self._recent_lists.get(settings)) is None:
            lists = self._load_or_build(settings, progress)
            # Other threads read the dict, so it is replaced instead of mutated.
            entries = [*self._recent_lists.items(), (settings, lists)]
            self._recent_lists = dict(entries[-MAX_CACHED_SETTINGS:])
        return lists

    def _load_or_build(self, settings: Settings, progress: ProgressCallback) -> NeighborLists:
        if self.disk_cache and (lists := self.disk_cache.load(settings)):
            return lists
        lists = build_neighbor_lists(self._rating_matrix, settings, self._parameters, progress)
        if self.disk_cache:
            self.disk_cache.save(settings, lists, progress)
        return lists
