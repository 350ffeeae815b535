"""Selection of the list that receives the movies of a file."""

import re

from seatmate.profiles.lists import MAX_NAME_LENGTH, RESERVED_NAMES
from seatmate.search.filters import compute_list_key
from seatmate.transfer.options import AmbiguousInputError, ImportOptions
from seatmate.transfer.readers.base import Document

# The list for the content of a media library.
LIBRARY_LIST_NAME = "owned"
_WATCHLIST_FILE_NAME = re.compile(
    r"watch.?list|(?<![a-z])(un.?|not.?(yet.?)?|never.?|haven.?t.?|to.?be.?)(watched|seen)"
    r"|(?<![a-z])to.?(watch|see)(?![a-z])"
)
# A file name means "seen" only if its other words are in this set, which excludes any negation.
_NEUTRAL_WORDS = {
    *("my", "all", "already", "i", "ve", "have", "in", "list", "copy", "export"),
    *("movie", "movies", "film", "films", "letterboxd", "trakt"),
}


def get_requested_list(document: Document, options: ImportOptions) -> str:
    """Return `options.as_list`, else the stem of a file in an export's lists/, else ""."""
    path = document.relative_path
    return options.as_list or (path.stem if path.parent.name == "lists" else "")


def infer_list_from_file_name(document: Document) -> str:
    """Return "watchlist" or "seen" if the file name implies one, and else an empty string."""
    stem = document.relative_path.stem
    if _WATCHLIST_FILE_NAME.search(stem):
        return "watchlist"
    words = set(re.findall("[a-z]+", stem))
    other_words = words - {"watched", "seen"}
    return "seen" if other_words < words and other_words <= _NEUTRAL_WORDS else ""


def create_list_error(document: Document) -> AmbiguousInputError:
    """Return the error that asks which list receives `document`, a file without ratings."""
    list_name = re.sub(r"[\s_-]+", " ", document.stem).strip()[:MAX_NAME_LENGTH]
    if compute_list_key(list_name) in (*RESERVED_NAMES, ""):
        list_name = "imported"
    return AmbiguousInputError(
        f"{document.name} has no ratings. "
        "Does it list films to see, films that you have seen, or others?",
        "as_list",
        {
            "Films to see": "watchlist",
            "Films that I have seen": "seen",
            f"A list, {list_name}": list_name,
        },
        "--as-list watchlist, --as-list seen or --as-list NAME",
    )
