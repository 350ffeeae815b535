"""Seatmate's directories, and validation of the names that become file names."""

import ntpath
import os
import re
import unicodedata
from pathlib import Path

import platformdirs

from seatmate.util.errors import InputError

MAX_NAME_LENGTH = 50


def get_data_directory() -> Path:
    """Return the directory of profiles, backups and downloads: `SEATMATE_HOME`, if it is set."""
    override = os.environ.get("SEATMATE_HOME")
    return expand_user_path(override) if override else platformdirs.user_data_path("seatmate")


def get_cache_directory() -> Path:
    """Return the directory of files that can be rebuilt."""
    if os.environ.get("SEATMATE_HOME"):
        return get_data_directory() / "cache"
    return platformdirs.user_cache_path("seatmate")


def expand_user_path(path: str | os.PathLike[str]) -> Path:
    """Expand a leading `~` in `path`. An unknown `~name` is kept, whereas pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def validate_name(name: str) -> str:
    """Return the NFC form of a profile's or data set's `name`, which must be a safe file name."""
    name = unicodedata.normalize("NFC", name)
    # Combining marks, such as vowel signs, are valid although \w does not match them.
    base_characters = name[:1] + "".join(
        character for character in name[1:] if unicodedata.category(character)[0] != "M"
    )
    if len(name) > MAX_NAME_LENGTH or not re.fullmatch(r"\w([\w .-]*\w)?", base_characters):
        raise InputError(
            f"{name!r} is not a usable name: give 1 to {MAX_NAME_LENGTH} letters, digits or dashes."
        )
    return name


def validate_new_name(name: str) -> str:
    """Return the normalized `name` for a profile or data set that is about to be created.

    Windows device names such as `con` and `nul` are rejected on every platform, so that the data
    directory stays portable. A profile that already has such a name still opens.
    """
    name = validate_name(name)
    if ntpath.isreserved(name):
        raise InputError(f"{name!r} is not a usable name: Windows reserves it for a device.")
    return name
