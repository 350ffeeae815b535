"""The status of an imported row. The CLI loads this module at start-up, so it imports nothing."""

from enum import StrEnum


class RowStatus(StrEnum):
    """The result of matching one row. The values are CLI arguments and output values."""

    MATCHED = "matched"
    MISSING = "missing"
    NOT_A_MOVIE = "not-a-film"
    AMBIGUOUS = "ambiguous"
    INVALID = "invalid"


STATUS_LABELS = {
    RowStatus.MATCHED: "matched",
    RowStatus.MISSING: "not in this catalog",
    RowStatus.NOT_A_MOVIE: "not a film",
    RowStatus.AMBIGUOUS: "ambiguous",
    RowStatus.INVALID: "invalid",
}
