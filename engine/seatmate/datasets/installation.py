"""Installation of a data set as the default one, for the CLI and the app."""

from collections.abc import Sequence
from pathlib import Path

from seatmate.datasets.download import download_release
from seatmate.datasets.registry import register_dataset, set_default_dataset
from seatmate.datasets.releases import Release
from seatmate.model.dataset import Dataset
from seatmate.util.progress import ProgressCallback


def install_local_dataset(
    path: Path,
    progress: ProgressCallback,
    name: str | None = None,
    sample_size: int | None = None,
    scale: float | Sequence[float] | None = None,
    rows: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Register the files at `path` as in `register_dataset`, and make them the default data set."""
    dataset = register_dataset(path, name, sample_size, progress, scale, rows, encoding)
    set_default_dataset(dataset.name)
    return dataset


def install_release(
    release: Release, url: str | None, progress: ProgressCallback, sample_size: int | None = None
) -> Dataset:
    """Download and build `release` as in `download_release`, and make it the default data set."""
    dataset = download_release(release, url, sample_size, progress)
    set_default_dataset(dataset.name)
    return dataset
