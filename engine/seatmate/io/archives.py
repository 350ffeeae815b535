"""Uniform access to the files of a zip, a directory or a single file, without extraction."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO
lazy import zipfile

from seatmate.util.errors import InputError, translate_os_errors
from seatmate.util.text import sanitize_text

MAX_MEMBER_COUNT = 10_000
MB = 1_000_000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True)
class Member:
    """One file of a zip or directory.

    Attributes:
        name: Lower-case path relative to the zip or directory.
        size: Uncompressed size in bytes.
        path: Path of the file, or of the zip that contains it.
        zip_entry_name: The file's exact name within the zip, or None for a file on disk.
    """

    name: PurePosixPath
    size: int
    path: Path
    zip_entry_name: str | None = None

    def __str__(self) -> str:
        return sanitize_text(self.zip_entry_name or self.path.name)

    def check_size(self, limit: int) -> None:
        """Raise `InputError` if the member is larger than `limit` bytes."""
        if self.size > limit:
            raise InputError(
                f"{self} is {self.size / MB:,.0f} MB, over the limit of {limit / MB:,.0f} MB."
            )

    @contextmanager
    def open(self, archive: zipfile.ZipFile | None = None) -> Iterator[IO[bytes]]:
        """Yield a binary stream. For a zip member, it ends after the declared `size` at most.

        `archive` is the member's zip, if the caller has it open.
        """
        with _translate_read_errors(self.path), ExitStack() as stack:
            if self.zip_entry_name is None:
                yield stack.enter_context(self.path.open("rb"))
            else:
                archive = archive or stack.enter_context(zipfile.ZipFile(self.path))
                if archive.getinfo(self.zip_entry_name).flag_bits & 1:
                    raise InputError(f"{self.path.name} has a password. Unpack it first.")
                yield stack.enter_context(archive.open(self.zip_entry_name))

    def read(self, limit: int) -> bytes:
        """Return the content. Raises `InputError` if it is larger than `limit` bytes."""
        self.check_size(limit)
        with self.open() as stream:
            return stream.read(limit)


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    try:
        with translate_os_errors(f"read {path}"):
            yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"{path.name} is a damaged or incomplete zip ({error}).") from error


def is_single_file(path: Path) -> bool:
    """Return whether `path` is a regular file that is not a zip. A workbook counts as one file."""
    suffix = path.suffix.lower()
    return path.is_file() and (
        suffix in WORKBOOK_SUFFIXES or (suffix != ".zip" and not zipfile.is_zipfile(path))
    )


def list_members(path: Path) -> list[Member]:
    """Return the files in `path` by depth and name, without the "._*" files that macOS adds."""
    with _translate_read_errors(path):
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"There is no file or folder at {path}.")
        if path.is_file() and path.suffix.lower() == ".numbers":
            raise InputError(f"{path.name} is a Numbers file. Export it as Excel or CSV first.")
        members = list(islice(_iter_members(path), MAX_MEMBER_COUNT + 1))
    if len(members) > MAX_MEMBER_COUNT:
        raise InputError(f"{path.name} holds more than {MAX_MEMBER_COUNT:,} files.")
    visible = [member for member in members if not member.name.name.startswith("._")]
    return sorted(visible, key=lambda member: (len(member.name.parts), member.name))


def read_members(members: Sequence[Member]) -> Iterator[bytes]:
    """Yield the content of each of `members`, which are from one `list_members` call.

    A zip is opened once, since opening it takes time in proportion to its member count.
    """
    with ExitStack() as stack:
        archive = None
        for member in members:
            if member.zip_entry_name is not None and archive is None:
                with _translate_read_errors(member.path):
                    archive = stack.enter_context(zipfile.ZipFile(member.path))
            with member.open(archive) as stream:
                data = stream.read(member.size)
            yield data


def _iter_members(path: Path) -> Iterator[Member]:
    if path.is_dir():
        for pattern in ("*", "*/*", "*/*/*"):
            for file in filter(Path.is_file, path.glob(pattern)):
                name = file.relative_to(path).as_posix().lower()
                yield Member(PurePosixPath(name), file.stat().st_size, file)
    elif is_single_file(path):
        yield Member(PurePosixPath(path.name.lower()), path.stat().st_size, path)
    else:
        with zipfile.ZipFile(path) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    name = info.filename.replace("\\", "/").lower()
                    yield Member(PurePosixPath(name), info.file_size, path, info.filename)
