"""The check that keeps a slow neighbor list computation off the session's thread."""

from seatmate.incremental.neighbor_cache import NeighborListCache
from seatmate.methods import get_method_type
from seatmate.model.dataset import Dataset
from seatmate.model.settings import Settings
from seatmate.util.errors import SeatmateError
from seatmate.util.progress import ProgressCallback


class NotReadyError(SeatmateError):
    """The item neighbor lists of `dataset` have not been computed for `settings`.

    Call `prepare` on any thread, and then retry the request.
    """

    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__("Finding each film's neighbors for these settings…")
        self._dataset, self._settings = dataset, settings

    def prepare(self, progress: ProgressCallback) -> None:
        """Compute and cache the neighbor lists, reporting to `progress`."""
        self._dataset.derived(NeighborListCache).get_lists(self._settings, progress)


def check_neighbor_lists(dataset: Dataset, settings: Settings, method: str) -> None:
    """Raise `NotReadyError` if `method` requires neighbor lists that are not cached."""
    is_required = get_method_type(method).requires_neighbor_lists
    if is_required and not dataset.derived(NeighborListCache).has_lists(settings):
        raise NotReadyError(dataset, settings)
