"""The interface of a reader, and the document that it reads."""

import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self
from xml.etree.ElementTree import Element

from seatmate.profiles.lists import validate_list_name
from seatmate.search.filters import compute_list_key
from seatmate.transfer.options import ImportOptions
from seatmate.transfer.records import History, ListSource, SourceType, TargetList
from seatmate.util.errors import translate_os_errors
from seatmate.util.progress import ProgressCallback, discard_progress
from seatmate.util.text import sanitize_text

BUILT_IN_TARGETS = ("watchlist", "seen", "liked")


class Syntax(Enum):
    """The structure of a document, which determines the readers that are offered it."""

    DIRECTORY = auto()
    JSON = auto()
    XML = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Document:
    """A decoded file, or a directory.

    Attributes:
        name: The name to show in messages.
        relative_path: Lower-case path within the imported zip or directory, or the file name.
        path: Path on disk; None for a member of a zip or of an export directory.
        text: The file's content.
        json_value: The parsed `text`, for `Syntax.JSON`.
        xml_root: The parsed `text`, for `Syntax.XML`.
        encoding: The file's encoding if it is not Unicode, and else an empty string.
        progress: Receives the progress of a slow reader.
    """

    syntax: Syntax
    name: str
    relative_path: PurePosixPath
    path: Path | None
    text: str = ""
    json_value: Any = None
    xml_root: Element | None = None
    encoding: str = ""
    progress: ProgressCallback = discard_progress

    @classmethod
    def from_directory(cls, directory: Path, progress: ProgressCallback = discard_progress) -> Self:
        """Return the document for `directory`, without reading it."""
        name = sanitize_text(directory.name)
        return cls(Syntax.DIRECTORY, name, PurePosixPath(), directory, progress=progress)

    @cached_property
    def stem(self) -> str:
        """The lower-case file name without its suffix and a browser's download number."""
        return strip_download_number(sanitize_text(self.relative_path.stem))

    def create_target_list(self, list_name: str, options: ImportOptions) -> TargetList:
        """Return the list `list_name` with this document as its source.

        Raises `InputError` if `list_name` is not a valid name.
        """
        key = compute_list_key(list_name)
        if not list_name or key in BUILT_IN_TARGETS:
            return TargetList(key)
        label, inode = self.stem, 0
        if self.path is None:
            source_type, location = SourceType.EXPORT, str(self.relative_path)
        else:
            with translate_os_errors(f"read {self.path}"):
                path, inode = self.path.resolve(), self.path.stat().st_ino
            source_type, location = SourceType.FILE, str(path)
            if self.syntax is Syntax.DIRECTORY:
                source_type, label = SourceType.DIRECTORY, f"folder {zlib.crc32(bytes(path)):08x}"
        source = ListSource(
            validate_list_name(list_name),
            source_type,
            location,
            label,
            inode,
            is_explicit=bool(options.as_list),
            is_standalone=self.path is not None,
        )
        return TargetList(key, source)


@dataclass(frozen=True)
class Reader:
    """An import format.

    Attributes:
        name: The site or format, as the file picker names it.
        syntax: The structure of the documents that `can_read` is called with.
        suffixes: The file suffixes that the file picker shows for the format.
        can_read: Returns whether a document is in the format.
        read: Parses a document. Raises `AmbiguousInputError` if it needs another option.
        files: What the user gives, for the manual. Empty for a site's further readers.
        content: What is imported, for the manual.
        export_members: Matches the paths of the files to read in the site's zip or directory.
        ignored_members: For each description, the paths of the other files that it describes.
    """

    name: str
    syntax: Syntax
    suffixes: tuple[str, ...]
    can_read: Callable[[Document, ImportOptions], bool]
    read: Callable[[Document, ImportOptions], History]
    files: str = ""
    content: str = ""
    export_members: re.Pattern[str] | None = None
    ignored_members: Mapping[str, re.Pattern[str]] = frozendict()


def strip_download_number(stem: str) -> str:
    """Return the file stem `stem` without the " (1)" that a browser adds to a second download."""
    return re.sub(r"\s*\(\d+\)$", "", stem)


def to_dict(value: object) -> dict[str, Any]:
    """Return `value` if it is a JSON object, and else an empty one."""
    return value if isinstance(value, dict) else {}
