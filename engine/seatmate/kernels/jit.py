"""Compilation with numba into Seatmate's cache directory, and the arguments that kernels take."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

from seatmate.io.paths import get_cache_directory
from seatmate.model.rating_matrix import RatingMatrix
from seatmate.util.arrays import Array
from seatmate.util.packing import PackedRatings
from seatmate.util.types import Integers

MAX_CACHED_VERSIONS = 3

# `item_offsets`, `ratings_by_item`, `user_offsets` and `ratings_by_user` of a `RatingMatrix`.
type RatingArrays = tuple[Integers, PackedRatings, Integers, PackedRatings]


def compile_kernel[F: Callable[..., Any]](function: F) -> F:
    """Return `function` compiled in nopython mode. The compiled function releases the GIL."""
    cache_directory = prepare_cache_directory()
    # numba reads CACHE_DIR at decoration time. The host program may have set its own value.
    previous_directory = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_directory or "")
    try:
        decorate = numba.njit(nogil=True, cache=cache_directory is not None, error_model="numpy")
        return cast(F, decorate(function))
    finally:
        numba.config.CACHE_DIR = previous_directory


def compute_source_digest(package_directory: Path) -> str:
    """Return a digest of the numba version and of every Python file under `package_directory`.

    numba inlines constants from other modules, but does not invalidate its cache when they change.
    """
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(package_directory.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@cache
def prepare_cache_directory() -> Path | None:
    """Create the cache directory for the current source, and delete the oldest versions.

    Returns:
        The directory, or None if it is not writable. Every process then compiles the kernels.
    """
    directory = get_cache_directory() / "kernels" / compute_source_digest(Path(__file__).parents[1])
    try:
        directory.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=directory).close()
        versions = sorted(directory.parent.iterdir(), key=lambda path: path.stat().st_mtime)
    except OSError:
        return None
    for outdated_directory in versions[:-MAX_CACHED_VERSIONS]:
        shutil.rmtree(outdated_directory, ignore_errors=True)
    return directory


def as_read_only(array: Array) -> Array:
    """Return a read-only view of `array`.

    numba specializes on the writeable flag, so an in-memory array and a memory-mapped one would
    otherwise compile the same kernel twice.
    """
    view = array.view()
    view.flags.writeable = False
    return view


def get_rating_arrays(rating_matrix: RatingMatrix) -> RatingArrays:
    """Return read-only views of the CSC and CSR arrays of `rating_matrix`."""
    return (
        as_read_only(rating_matrix.item_offsets),
        as_read_only(rating_matrix.ratings_by_item),
        as_read_only(rating_matrix.user_offsets),
        as_read_only(rating_matrix.ratings_by_user),
    )
