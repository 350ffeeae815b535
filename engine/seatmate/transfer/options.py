"""The options of an import, and the error that asks the user for a missing one."""

from dataclasses import dataclass
from typing import Any

from seatmate.util.errors import InputError

# The value of `ImportOptions.rating_column` for a table without ratings by the user.
NO_COLUMN = "none"
MAX_SCALE = 1_000
# The values of `ImportOptions.id_type`, with their labels.
ID_TYPES = {"imdb": "IMDb ids", "tmdb": "TMDB ids", "title": "Titles"}


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices for reading a file. An option that is None is inferred from the file.

    Attributes:
        scale: Maximum rating of a spreadsheet.
        day_first: Whether 03/04/2024 is in April.
        rating_column: Header label of the column with the user's ratings, or `NO_COLUMN`.
        title_column: Header label of the column with the titles.
        user: The user whose rows to take from a table with several.
        sheet: Name of the workbook's sheet to read.
        encoding: Name of the file's text encoding.
        id_type: What the numbers in a plain list are: a key of `ID_TYPES`.
        zero_is_rating: Whether a spreadsheet's 0 is its lowest rating, and not a missing one.
        as_list: Name of the list that receives the movies.
        prune: Whether to drop the movies that a list's source lacks, even if a disk may be
            unmounted or the source may be another one.
        reapply: Whether to apply the values that the user has changed since an earlier import.
    """

    scale: float | None = None
    day_first: bool | None = None
    rating_column: str | None = None
    as_list: str | None = None
    prune: bool = False
    reapply: bool = False
    title_column: str | None = None
    user: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    id_type: str | None = None
    zero_is_rating: bool = False

    def __post_init__(self) -> None:
        if self.scale is not None and not 1 <= self.scale <= MAX_SCALE:
            raise InputError(
                f"scale must be the top rating, from 1 to {MAX_SCALE} (such as 5, 10 or 100), "
                f"got {self.scale:g}."
            )
        if self.id_type not in (None, *ID_TYPES):
            raise InputError(f"id_type must be one of {', '.join(ID_TYPES)}, got {self.id_type!r}.")


class AmbiguousInputError(InputError):
    """A file has several plausible interpretations.

    Attributes:
        question: The prompt to show.
        option_name: The field of `ImportOptions` that resolves the ambiguity.
        choices: A value of that field for each label to show.
    """

    def __init__(
        self, question: str, option_name: str, choices: dict[str, Any], cli_options: str
    ) -> None:
        super().__init__(f"{question} Say which with {cli_options}.")
        self.question, self.option_name, self.choices = question, option_name, choices
