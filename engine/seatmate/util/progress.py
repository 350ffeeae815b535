"""Progress callbacks for long-running tasks."""

from collections.abc import Callable

# Receives the current stage's description and the completed fraction of the task, in [0, 1].
# It may raise `CancelledError`.
type ProgressCallback = Callable[[str, float], None]


def discard_progress(description: str, fraction_complete: float) -> None:
    """Ignore a progress report. This is the default callback."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a subtask's callback, which maps [0, 1] to [`start`, `end`] of `progress`."""
    return lambda description, fraction: progress(description, start + (end - start) * fraction)
