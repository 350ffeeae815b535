"""Download of IMDb's data set files, which are deleted after parsing."""

import shutil
from pathlib import Path

from seatmate.datasets.cache import lock_directory
from seatmate.datasets.imdb.files import (
    FILE_MEGABYTES,
    PRINCIPALS,
    InvalidImdbFileError,
    compute_download_megabytes,
    list_file_names,
)
from seatmate.datasets.imdb.store import FactsStatus, get_facts_directory, install_facts
from seatmate.io.archives import MB
from seatmate.io.http import FetchError, download_file
from seatmate.util.errors import SeatmateError
from seatmate.util.hints import format_command
from seatmate.util.progress import ProgressCallback, scale_progress

MAX_FILE_SIZE = 5_000 * MB
# The fraction of the progress bar for downloading. The remainder is for parsing.
DOWNLOAD_FRACTION = 0.8


def download_facts(base_url: str, include_cast: bool, progress: ProgressCallback) -> FactsStatus:
    """Download IMDb's files from `base_url` and install the facts, resuming a partial download."""
    directory = get_facts_directory() / "download" / "files"
    fraction_per_megabyte = DOWNLOAD_FRACTION / compute_download_megabytes(include_cast)
    with lock_directory(directory.parent, progress):
        directory.mkdir(exist_ok=True)
        if not include_cast:
            (directory / f"{PRINCIPALS}.tsv.gz").unlink(missing_ok=True)
        end = 0.0
        for name in list_file_names(include_cast):
            start, end = end, end + FILE_MEGABYTES[name] * fraction_per_megabyte
            _download_table(base_url, name, directory, scale_progress(progress, start, end))
        try:
            status = install_facts(directory, scale_progress(progress, DOWNLOAD_FRACTION, 1))
        except InvalidImdbFileError:
            shutil.rmtree(directory)  # The next call must not resume an invalid file.
            raise
        shutil.rmtree(directory)
    return status


def _download_table(base_url: str, name: str, directory: Path, progress: ProgressCallback) -> None:
    def report_size(byte_count: int) -> None:
        progress(f"Downloading {name}", min(byte_count / MB / FILE_MEGABYTES[name], 1))

    file_name = f"{name}.tsv.gz"
    url = f"{base_url.rstrip('/')}/{file_name}"
    try:
        download_file(url, directory / file_name, report_size, MAX_FILE_SIZE, resume=True)
    except FetchError as error:
        raise SeatmateError(
            f"Could not download {file_name}: {error}. The facts that you had stay in use. Try "
            "again to go on from here, or get the files another way and run: "
            + format_command("facts", "add", "FOLDER")
        ) from error
