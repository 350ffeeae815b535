"""Seatmate's exceptions. Front ends show their messages to the user without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

OUT_OF_MEMORY_MESSAGE = (
    "There is not enough memory. Nothing was lost. Close other programs, or build a smaller data "
    "set with --sample-ratings."
)


class SeatmateError(Exception):
    """Base class of the errors that a user can act on, as opposed to programming errors."""


class InputError(SeatmateError, ValueError):
    """An argument or the content of a file is invalid."""


class StorageError(SeatmateError):
    """A file could not be read or written."""


class CancelledError(SeatmateError):
    """Raised by a progress callback to cancel the task that called it."""


@contextmanager
def translate_os_errors(operation: str) -> Iterator[None]:
    """Re-raise an `OSError` as `StorageError("Could not <operation>: <cause>.")`."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"Could not {operation}: {error.strerror or error}.") from error
