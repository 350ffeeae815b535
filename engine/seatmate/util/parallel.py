"""Running build steps on a thread pool. numpy, scipy and numba release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from seatmate.util.progress import ProgressCallback, discard_progress
from seatmate.util.types import Floats, Integers

# Each worker holds one task's intermediate arrays, so this limit bounds peak memory.
MAX_WORKER_COUNT = 8
WORKER_COUNT = min(os.cpu_count() or 1, MAX_WORKER_COUNT)


def map_parallel[Task, Result](
    function: Callable[[Task], Result], tasks: Iterable[Task]
) -> Iterator[Result]:
    """Yield `function(task)` for each of `tasks`, in order.

    Only a few tasks are submitted ahead, which bounds memory and the latency of cancellation.
    """
    with ThreadPoolExecutor(WORKER_COUNT) as executor:
        yield from executor.map(function, tasks, buffersize=WORKER_COUNT + 1)


def run_parallel[Task](
    function: Callable[[Task], None],
    tasks: Sequence[Task],
    description: str = "",
    progress: ProgressCallback = discard_progress,
) -> None:
    """Call `function` on each of `tasks`, and report the completed fraction to `progress`."""
    for completed_count, _ in enumerate(map_parallel(function, tasks), 1):
        progress(description, completed_count / len(tasks))


def partition_by_cost(costs: Floats | Integers, target_cost: float) -> list[slice]:
    """Split `range(len(costs))` into consecutive slices whose costs sum to about `target_cost`."""
    cumulative_costs = np.cumsum(costs)
    total_cost = cumulative_costs[-1] if len(costs) else 0
    split_indices = np.searchsorted(
        cumulative_costs, np.arange(target_cost, total_cost, target_cost)
    )
    boundaries = sorted({0, *split_indices.tolist(), len(costs)})
    return [slice(start, stop) for start, stop in pairwise(boundaries)]
