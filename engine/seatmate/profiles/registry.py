"""The named profiles on disk: listing, creation, removal and restoration."""

import glob
import time
import unicodedata
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
lazy import shutil

from seatmate.io.config import edit_config, read_config
from seatmate.io.files import write_atomically
from seatmate.io.paths import get_data_directory, validate_name, validate_new_name
from seatmate.profiles import backups, database, schema
from seatmate.profiles.backups import SUFFIX, Backup
from seatmate.profiles.database import UnreadableProfileError
from seatmate.profiles.schema import Change
from seatmate.profiles.store import (
    FileStore,
    MissingProfileError,
    create_empty_profile,
    lock_for_creation,
)
from seatmate.util.errors import InputError, StorageError, translate_os_errors
from seatmate.util.hints import format_command

DEFAULT_PROFILE = "default"


@dataclass(frozen=True)
class ProfileSummary:
    """A row of the profile list. `rating_count` is None if the profile cannot be read."""

    name: str
    rating_count: int | None
    is_active: bool


def list_profiles() -> list[ProfileSummary]:
    """Return a summary of every profile, sorted by name."""
    active_name = get_active_profile_name()
    return [ProfileSummary(n, count_ratings(n), n == active_name) for n in list_profile_names()]


def list_profile_names() -> list[str]:
    """Return the sorted profile names, including those of lost files that have backups."""
    return sorted(_map_names_to_stems().keys() | {DEFAULT_PROFILE}, key=str.casefold)


def get_active_profile_name() -> str:
    """Return the name of the profile that opens by default."""
    return read_config().profile


def create_profile(name: str) -> None:
    """Create the empty profile `name`. Raises `InputError` if the name is invalid or taken."""
    _check_name_available(name)
    create_empty_profile(_get_profile_path(name))


def activate_profile(name: str) -> None:
    """Make the existing profile `name` the one that opens by default."""
    name = _resolve_name(name)
    with edit_config() as config:
        config.profile = name


def open_store(name: str, create_if_missing: bool = False) -> FileStore:
    """Open the profile `name`. If `create_if_missing`, its first write may create it."""
    if create_if_missing and validate_name(name) not in list_profile_names():
        _check_name_available(name)
        return FileStore(_get_profile_path(name), is_new=True)
    path = _get_profile_path(_resolve_name(name))
    if not path.exists() and _is_lost(path.stem):
        command = format_command("profile", "remove", path.stem)
        raise MissingProfileError(path, f"\nTo start afresh, run: {command}")
    return FileStore(path, is_new=not path.exists())


def iter_backups(name: str) -> Iterator[Backup]:
    """Yield the valid backups of `name`, newest first, and then its archived files."""
    stem = _get_profile_path(name).stem
    archived = _get_archive_directory().glob(f"{glob.escape(stem)}-{'[0-9]' * 19}{SUFFIX}")
    paths = [*backups.list_backup_paths(stem), *sorted(archived, reverse=True)]
    if backups.get_removal_marker(stem).exists():
        # The removed file is newer than its backups if the disk was too full for the last one.
        paths.sort(key=lambda path: -path.stat().st_mtime_ns)
    return filter(None, map(backups.read_backup, paths))


def restore_profile(name: str, backup_name: str | None = None) -> tuple[Backup, Path | None]:
    """Atomically replace the contents of the profile `name` with a backup.

    `backup_name` defaults to the newest backup that differs from the profile. Returns the backup,
    and the path of an archived copy of the previous file, or None if there was no file.
    """
    path = _get_profile_path(name)
    with translate_os_errors(f"restore {path}"):
        if path.exists():
            with suppress(UnreadableProfileError):
                return _restore_in_transaction(path, backup_name)
        backup = _select_backup(name, backup_name)
        with lock_for_creation(path), closing(database.load_into_memory(backup.path)) as source:
            archive_path = _archive_unreadable_file(path)
            database.save_database(source, path)
    return backup, archive_path


def _restore_in_transaction(path: Path, backup_name: str | None) -> tuple[Backup, Path]:
    """Restore a readable profile under its write lock, so that no concurrent write is lost."""
    with (
        closing(FileStore(path)) as store,
        store.begin_transaction(),
        closing(database.load_into_memory(path)) as previous,
    ):
        backup = _select_backup(path.stem, backup_name, schema.read_contents(previous))
        database.save_database(previous, archive_path := _allocate_archive_path(path))
        with closing(database.load_into_memory(backup.path)) as source:
            store.replace_contents(source)
    return backup, archive_path


def _select_backup(name: str, backup_name: str | None, contents: Change | None = None) -> Backup:
    """Return the newest backup that matches `backup_name` and differs from `contents`."""
    message = f"The profile {name} has no backup{f' named {backup_name}' if backup_name else ''}."
    for backup in iter_backups(name):
        if backup_name in (None, backup.name):
            if backup.contents != contents:
                return backup
            message = (
                f"There is nothing to restore: {name} is the same as its backup {backup.name}."
            )
    raise InputError(message)


def remove_profile(name: str) -> Path | None:
    """Archive the file of the profile `name` and keep its backups. Returns the archive path."""
    name = _resolve_name(name)
    path = _get_profile_path(name)
    backups.create_backup(path)
    with edit_config() as config:
        config.profile = DEFAULT_PROFILE if config.profile == name else config.profile
    with translate_os_errors(f"remove the profile {name}"):
        # The marker comes first, so that an interrupted removal is not reported as a lost file.
        if backups.list_backup_paths(path.stem):
            backups.get_removal_marker(path.stem).touch()
        if not path.exists():
            return None
        archive_path = path.rename(_allocate_archive_path(path))
        _move_journal(path, archive_path)
        return archive_path


def count_ratings(name: str) -> int | None:
    """Return the number of ratings in the profile `name`, or None if it cannot be read."""
    with suppress(StorageError), closing(open_store(name)) as store:
        return store.count_ratings()
    return None


def _map_names_to_stems() -> dict[str, str]:
    """Map each NFC profile name to its file stem, which some file systems store as NFD."""
    directory = get_data_directory()
    stems = [path.name for path in directory.glob("backups/*/") if _is_lost(path.name)]
    stems += [path.stem for path in directory.glob(f"profiles/*{SUFFIX}")]
    return {unicodedata.normalize("NFC", stem): stem for stem in stems}


def _get_profile_path(name: str) -> Path:
    name = validate_name(name)
    return get_data_directory() / "profiles" / f"{_map_names_to_stems().get(name, name)}{SUFFIX}"


def _get_archive_directory() -> Path:
    """Return the directory of the files that a removal or a restore took out of use."""
    return get_data_directory() / "removed"


def _is_lost(stem: str) -> bool:
    """Return whether a profile should have a file: it has backups, and was not removed."""
    return bool(backups.list_backup_paths(stem)) and not backups.get_removal_marker(stem).exists()


def _allocate_archive_path(path: Path) -> Path:
    directory = _get_archive_directory()
    directory.mkdir(parents=True, exist_ok=True, mode=0o700)
    return directory / f"{path.stem}-{time.time_ns()}{SUFFIX}"


def _archive_unreadable_file(path: Path) -> Path | None:
    """Copy the bytes of `path` to the archive, if it exists, and return the copy's path."""
    archive_path = _allocate_archive_path(path)
    if has_file := path.exists():
        with write_atomically(archive_path) as temporary_path:
            shutil.copyfile(path, temporary_path)
    _move_journal(path, archive_path)
    return archive_path if has_file else None


def _move_journal(path: Path, archive_path: Path) -> None:
    """Move the rollback journal of `path`, which would corrupt the next file of that name."""
    with suppress(FileNotFoundError):
        Path(f"{path}-journal").rename(f"{archive_path}-journal")


def _check_name_available(name: str) -> None:
    if validate_new_name(name).casefold() in map(str.casefold, list_profile_names()):
        raise InputError(f"A profile named {name} exists already.")


def _resolve_name(name: str) -> str:
    """Return `name` in NFC. Raises `InputError` if there is no such profile."""
    if (normalized_name := unicodedata.normalize("NFC", name)) not in list_profile_names():
        raise InputError(
            f"No profile is named {name!r}. There are: {', '.join(list_profile_names())}. "
            f"Make one with: {format_command('profile', 'create', 'NAME')}"
        )
    return normalized_name
