"""Automatic backups of a profile.

The file stem gives a backup's date and type:

    2024-01-31                    daily: the latest state on that day
    2024-01-31.0001               superseded: a daily backup with data that its successor lacks
    2024-01-31.0002-checkpoint    the state before a bulk change
"""

import re
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from seatmate.io.files import lock_path
from seatmate.io.paths import get_data_directory
from seatmate.profiles import database, schema
from seatmate.profiles.database import UnreadableProfileError
from seatmate.profiles.schema import Change
from seatmate.util.errors import StorageError

SUFFIX = ".sqlite3"
RETENTION_DAYS = 7
# The limit for superseded backups, and separately for checkpoints.
MAX_BACKUPS_PER_DAY = 10
_CHECKPOINT = "-checkpoint"
_STEM = re.compile(rf"(?P<date>\d{{4}}-\d\d-\d\d)(?:\.(?P<number>\d+)(?:{_CHECKPOINT})?)?")


@dataclass(frozen=True)
class Backup:
    """A valid copy of a profile, with its entries and preferences."""

    path: Path
    contents: Change = field(repr=False)

    @property
    def name(self) -> str:
        """The value of `profile restore --backup` that selects it."""
        return self.path.stem

    @property
    def entry_count(self) -> int:
        """The number of stored entries."""
        return len(self.contents.entries)


def get_backup_directory(profile_name: str) -> Path:
    """Return the directory of the backups of `profile_name`. It may not exist."""
    return get_data_directory() / "backups" / profile_name


def get_removal_marker(profile_name: str) -> Path:
    """Return the path of the empty file that distinguishes a removed profile from a lost one."""
    return get_backup_directory(profile_name) / "removed"


def list_backup_paths(profile_name: str) -> list[Path]:
    """Return the backup files of `profile_name`, newest first."""
    paths = get_backup_directory(profile_name).glob(f"*{SUFFIX}")
    return sorted((p for p in paths if _STEM.fullmatch(p.stem)), key=_get_sort_key, reverse=True)


def read_backup(path: Path) -> Backup | None:
    """Return the backup at `path`, or None if the file is missing, corrupt or of a newer format."""
    if path.exists():
        with (
            suppress(UnreadableProfileError),
            database.translate_errors(path),
            closing(database.load_into_memory(path)) as copy,
        ):
            return Backup(path, schema.read_contents(copy))
    return None


def create_backup(profile_path: Path, is_checkpoint: bool = False) -> None:
    """Update the daily backup from the committed state of the file at `profile_path`.

    With `is_checkpoint`, write a checkpoint instead. A storage failure, such as a full disk,
    skips the backup: it must not block the use of the profile, whose undo history is intact.
    """
    name = profile_path.stem
    daily_path = get_backup_directory(name) / f"{time.strftime('%Y-%m-%d')}{SUFFIX}"
    with suppress(OSError, StorageError):
        modified_ns = profile_path.stat().st_mtime_ns
        get_removal_marker(name).unlink(missing_ok=True)
        paths = list_backup_paths(name)
        if not is_checkpoint and paths and modified_ns < paths[0].stat().st_mtime_ns:
            return
        daily_path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with lock_path(daily_path.parent):
            _write_backup(profile_path, daily_path, is_checkpoint)
            _prune_backups(name, daily_path)


def _write_backup(profile_path: Path, daily_path: Path, is_checkpoint: bool) -> None:
    with (
        database.translate_errors(profile_path),
        closing(database.load_into_memory(profile_path)) as copy,
    ):
        if _has_other_rows(daily_path, copy):
            daily_path.rename(_allocate_path(daily_path))
        if is_checkpoint:
            database.save_database(copy, _allocate_path(daily_path, _CHECKPOINT))
            # It sorts as the newest, but the checkpoint now has all of its data.
            daily_path.unlink(missing_ok=True)
        else:
            database.save_database(copy, daily_path)


def _has_other_rows(backup_path: Path, connection: sqlite3.Connection) -> bool:
    """Return whether the backup has a row that `connection` has since deleted or overwritten."""
    if backup_path.exists():
        with (
            suppress(UnreadableProfileError),
            closing(database.load_into_memory(backup_path)) as old,
        ):
            query = "SELECT * FROM films UNION ALL SELECT * FROM preferences"
            return not set(old.execute(query)) <= set(connection.execute(query))
    return False


def _get_sort_key(path: Path) -> tuple[str, bool, int]:
    """Return the date, whether the backup is the daily one, and its sequence number or 0."""
    match = _STEM.fullmatch(path.stem)
    assert match is not None
    return match["date"], match["number"] is None, int(match["number"] or 0)


def _list_numbered_paths(daily_path: Path) -> list[Path]:
    """Return the superseded backups and checkpoints of the day of `daily_path`, newest first."""
    paths = list_backup_paths(daily_path.parent.name)
    return [path for path in paths if path.stem.startswith(f"{daily_path.stem}.")]


def _allocate_path(daily_path: Path, label: str = "") -> Path:
    numbers = [_get_sort_key(path)[2] for path in _list_numbered_paths(daily_path)]
    return daily_path.with_stem(f"{daily_path.stem}.{max(numbers, default=0) + 1:04d}{label}")


def _prune_backups(profile_name: str, daily_path: Path) -> None:
    """Delete the backups beyond `RETENTION_DAYS`, and today's beyond `MAX_BACKUPS_PER_DAY`.

    Today retains its first and its newest checkpoints, and its largest superseded backups.
    """
    dates = {path: _get_sort_key(path)[0] for path in list_backup_paths(profile_name)}
    # Today is not among the latest dates if the clock has been set back.
    retained_dates = {*sorted(set(dates.values()))[-RETENTION_DAYS:], daily_path.stem}
    expired = [path for path, date in dates.items() if date not in retained_dates]
    numbered = _list_numbered_paths(daily_path)
    checkpoints = [path for path in numbered if path.stem.endswith(_CHECKPOINT)]
    expired += checkpoints[MAX_BACKUPS_PER_DAY - 1 : -1]
    superseded = [path for path in numbered if path not in checkpoints]
    if len(superseded) > MAX_BACKUPS_PER_DAY:
        expired += sorted(superseded, key=_count_entries, reverse=True)[MAX_BACKUPS_PER_DAY:]
    for path in expired:
        path.unlink(missing_ok=True)


def _count_entries(path: Path) -> int:
    try:
        with database.translate_errors(path), closing(database.open_profile(path)) as connection:
            return int(database.fetch_scalar(connection, "SELECT count(*) FROM films"))
    except UnreadableProfileError:
        return 0
