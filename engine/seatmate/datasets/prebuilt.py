"""The trained starter data, shipped so that the first launch needs no training.

Item neighbor lists are most of a build's size, so they are omitted and computed on first use.
"""

from dataclasses import replace
from pathlib import Path
from zlib import crc32

import numpy as np

from seatmate.datasets.cache import compute_digest
from seatmate.datasets.serialization import compute_format_version, from_arrays, to_arrays
from seatmate.datasets.source import Source, get_starter_source
from seatmate.model.dataset import Dataset
from seatmate.model.neighbor_lists import NeighborLists
from seatmate.training.parameters import compute_build_key


def get_path() -> Path:
    """Return the path of starter.npz, which `make starter` writes."""
    return get_starter_source().path.with_suffix(".npz")


def save_starter(dataset: Dataset) -> None:
    """Write `dataset`, a build of the starter data, to starter.npz."""
    dataset = replace(
        dataset, models=replace(dataset.models, neighbor_lists=NeighborLists.create_empty())
    )
    arrays = to_arrays(dataset) | {"key": np.array(_compute_key())}
    np.savez_compressed(get_path(), allow_pickle=False, **arrays)


def load_starter(source: Source) -> Dataset | None:
    """Return the shipped build, or None if `source` is not the starter or the build is stale."""
    if source != get_starter_source():
        return None
    with np.load(get_path()) as arrays:
        return from_arrays(source.name, arrays) if arrays["key"] == _compute_key() else None


def _compute_key() -> str:
    """Return a digest of the inputs of a build: its format, hyperparameters and source file."""
    source_bytes = get_starter_source().path.read_bytes()
    return compute_digest(compute_format_version(), compute_build_key(), crc32(source_bytes))
