"""The names, sizes and license terms of IMDb's data set files."""

from pathlib import Path

from seatmate.util.errors import InputError, translate_os_errors

IMDB_BASE_URL = "https://datasets.imdbws.com"
RATINGS, BASICS, CREW = "title.ratings", "title.basics", "title.crew"
NAMES, PRINCIPALS = "name.basics", "title.principals"
# Approximate compressed sizes in November 2026. IMDb regenerates the files daily.
FILE_MEGABYTES = {RATINGS: 9, BASICS: 231, CREW: 84, NAMES: 313, PRINCIPALS: 792}
FACTS_BENEFIT_MESSAGE = "IMDb's facts would add new films, directors, cast and runtimes"
IMDB_ATTRIBUTION = "Information courtesy of IMDb (https://www.imdb.com). Used with permission."
IMDB_TERMS = (
    "IMDb allows copies for personal, non-commercial use, and forbids passing them on. "
    f"Its terms are at developer.imdb.com/non-commercial-datasets. {IMDB_ATTRIBUTION}"
)


class InvalidImdbFileError(InputError):
    """An IMDb file is truncated, corrupt or has an unexpected schema."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path.name} {cause}. The facts that you had stay in use.")


def list_file_names(include_cast: bool) -> list[str]:
    """Return the names of the files to read. `PRINCIPALS` is included if `include_cast`."""
    return [name for name in FILE_MEGABYTES if include_cast or name != PRINCIPALS]


def compute_download_megabytes(include_cast: bool) -> int:
    """Return the approximate size of `list_file_names(include_cast)` in MB."""
    return sum(FILE_MEGABYTES[name] for name in list_file_names(include_cast))


def format_download_size(include_cast: bool) -> str:
    """Return the download size for display, such as "637 MB"."""
    return f"{compute_download_megabytes(include_cast):,} MB"


def find_files(directory: Path) -> dict[str, Path]:
    """Return the .tsv.gz or .tsv paths in `directory` by name. Only `PRINCIPALS` is optional."""
    if not directory.is_dir():
        raise InputError(f"{directory} is not a folder. Give the one that holds {BASICS}.tsv.gz.")
    with translate_os_errors(f"read {directory}"):
        paths_by_file_name = {
            path.name.lower(): path for path in directory.iterdir() if path.is_file()
        }
    paths = {
        name: path
        for name in FILE_MEGABYTES
        if (
            path := paths_by_file_name.get(f"{name}.tsv.gz")
            or paths_by_file_name.get(f"{name}.tsv")
        )
    }
    if missing_names := [
        f"{name}.tsv.gz" for name in list_file_names(include_cast=False) if name not in paths
    ]:
        raise InputError(
            f"{directory} has no {', '.join(missing_names)}. They are at {IMDB_BASE_URL}."
        )
    return paths
