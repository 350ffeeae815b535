"""Counts of the input rows that a build rejected, and notes on what it inferred."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from seatmate.util.text import format_count
from seatmate.util.types import Integers

MAX_REPORTED_LINES = 10


@dataclass
class Diagnostics:
    """`rejected_rows` maps (file name, reason) to (row count, lowest line numbers).

    `location_unit` is the noun for those numbers in messages, such as "line" or "position".
    """

    rejected_rows: dict[tuple[str, str], tuple[int, list[int]]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    location_unit: str = "line"
    _lock: Lock = field(default_factory=Lock)

    def reject_rows(
        self, file: object, reason: str, line_numbers: Sequence[int] | Integers
    ) -> None:
        """Record the ascending `line_numbers` of `file` as rejected for `reason`. Thread-safe."""
        if not len(line_numbers):
            return
        with self._lock:
            row_count, examples = self.rejected_rows.get((str(file), reason), (0, []))
            examples = sorted([*examples, *map(int, line_numbers[:MAX_REPORTED_LINES])])
            row_count += len(line_numbers)
            self.rejected_rows[str(file), reason] = row_count, examples[:MAX_REPORTED_LINES]

    def get_row_count(self, file: object, reason: str) -> int:
        """Return the number of rows of `file` that were rejected for `reason`."""
        return self.rejected_rows.get((str(file), reason), (0, []))[0]

    def format_messages(self) -> list[str]:
        """Return one message for each (file, reason), followed by `notes`."""
        messages = []
        for (file_name, reason), (row_count, examples) in sorted(self.rejected_rows.items()):
            unit = self.location_unit + ("s" if row_count > 1 else "")
            locations = ", ".join(map(str, examples)) + (", …" if row_count > len(examples) else "")
            count_text = format_count(row_count, reason)
            messages.append(f"{file_name}: left out {count_text}, at {unit} {locations}")
        return messages + self.notes
