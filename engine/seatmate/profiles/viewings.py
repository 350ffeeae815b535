"""Diary viewings, and the merge that keeps a viewing from several sources from being duplicated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any
from zlib import crc32

_MERGED_FIELDS = ("watched_date", "stars", "is_rewatch", "note")


@dataclass(frozen=True, slots=True)
class Viewing:
    """One viewing of a movie.

    Attributes:
        note: Plain text, which may have several lines.
        ids: Opaque identifiers, which survive edits. Viewings with a common id are the same.
        sources: The sites and formats that have supplied the viewing.
        imported_values: A token for each field value that an import has supplied. A value without
            its token is the user's own. The tokens are the ancestor in a three-way merge.
    """

    watched_date: date
    stars: float | None = None
    is_rewatch: bool = False
    note: str = ""
    ids: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    imported_values: tuple[str, ...] = ()

    @property
    def values(self) -> tuple[date, float | None, bool, str]:
        """The fields that the user sees, without the provenance."""
        return self.watched_date, self.stars, self.is_rewatch, self.note

    def mark_as_imported(self, source: str, ids: tuple[str, ...]) -> Viewing:
        """Return a copy with `ids`, all of whose values `source` has supplied."""
        tokens = tuple(_format_token(value) for value in self.values if value)
        return Viewing(*self.values, ids, (source,), tokens)

    def merge(self, other: Viewing) -> Viewing:
        """Return this viewing, updated from `other`, which is another record of it.

        A value of `other` applies only once, and never replaces one that the user has set.
        """
        updates: dict[str, Any] = {}
        for name in _MERGED_FIELDS:
            old, new = getattr(self, name), getattr(other, name)
            is_new = new and new != old and _format_token(new) not in self.imported_values
            if is_new and (not old or _format_token(old) in self.imported_values):
                updates[name] = new
        return replace(
            self,
            **updates,
            ids=_merge_tuples(self.ids, other.ids),
            sources=_merge_tuples(self.sources, other.sources),
            imported_values=_merge_tuples(self.imported_values, other.imported_values),
        )


def _has_same_date(left: Viewing, right: Viewing) -> bool:
    return left.watched_date == right.watched_date


def _has_common_id(left: Viewing, right: Viewing) -> bool:
    return any(viewing_id in right.ids for viewing_id in left.ids)


# In order of precedence.
_MATCH_RULES: tuple[Callable[[Viewing, Viewing], bool], ...] = (
    lambda left, right: _has_same_date(left, right) and _has_common_id(left, right),
    _has_common_id,
    _has_same_date,
)


def match_viewings(stored: Sequence[Viewing], incoming: Sequence[Viewing]) -> dict[int, int]:
    """Return a one-to-one map from indices of `incoming` to the same viewings in `stored`.

    Both are viewings of one movie. Two viewings within one sequence are distinct, even on one day.
    """
    matches: dict[int, int] = {}
    unmatched = dict(enumerate(stored))
    for is_match in _MATCH_RULES:
        for index, viewing in enumerate(incoming):
            if index not in matches:
                stored_index = next((i for i, v in unmatched.items() if is_match(v, viewing)), None)
                if stored_index is not None:
                    matches[index] = stored_index
                    del unmatched[stored_index]
    return matches


def merge_viewings(stored: Sequence[Viewing], incoming: Sequence[Viewing]) -> tuple[Viewing, ...]:
    """Return the union of two sequences of viewings of one movie. `stored` keeps its indices."""
    if not (stored and incoming):
        return (*stored, *incoming)
    merged, matches = list(stored), match_viewings(stored, incoming)
    for index, viewing in enumerate(incoming):
        if index in matches:
            merged[matches[index]] = stored[matches[index]].merge(viewing)
        else:
            merged.append(viewing)
    return tuple(merged)


def _format_token(value: date | float | bool | str) -> str:
    """Return the stored token of a field's `value`, whose type identifies the field."""
    match value:
        case bool():
            return "rewatch"
        case str():
            return f"note {crc32(value.encode()):x}"
        case date():
            return value.isoformat()
    return f"{value:g}"


def _merge_tuples(left: tuple[str, ...], right: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(left + right))
