"""The result of matching an identity to a catalog."""

from dataclasses import dataclass
from enum import IntEnum

MAX_CANDIDATES = 8


class MatchConfidence(IntEnum):
    """The evidence for a match, in ascending order of strength."""

    FUZZY = 1  # an approximate title, or a different or missing year
    ALTERNATIVE_TITLE = 2  # the year, and an alternative title or spelling
    EXACT_TITLE = 3  # the year, and the tokens of the primary title
    IDENTIFIED = 4  # an id, or a manual match


@dataclass(frozen=True, slots=True)
class Match:
    """The matched catalog `row`; or, if that is None, any `candidates` for the user to review."""

    row: int | None = None
    confidence: MatchConfidence = MatchConfidence.FUZZY
    candidates: tuple[int, ...] = ()

    @classmethod
    def from_candidates(cls, rows: list[int]) -> Match:
        """Return an ambiguous match with the first `MAX_CANDIDATES` distinct `rows`."""
        return cls(candidates=tuple(dict.fromkeys(rows))[:MAX_CANDIDATES])


NO_MATCH = Match()
