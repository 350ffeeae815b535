"""Parsing of a column of dates in the formats of sites and spreadsheets."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

lazy from dateutil import parser

from seatmate.util.errors import InputError

_DAY_AND_MONTH = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2\d{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def parse_dates(
    values: Iterable[str], file_name: str, day_first: bool | None = None
) -> dict[str, int]:
    """Return the Unix timestamp of each of `values` that is a valid date. The default zone is UTC.

    If `day_first` is None, the order of day and month is inferred from all values. If they do not
    determine it, `AmbiguousDateError` is raised, which names `file_name`.
    """
    distinct_values = sorted(set(values) - {""})
    if day_first is None:
        day_first = _infer_day_first(distinct_values, file_name)
    timestamps = {}
    for value in distinct_values:
        with suppress(ValueError, OverflowError):
            date_time = _parse_date(value, day_first)
            timestamps[value] = int(date_time.replace(tzinfo=date_time.tzinfo or UTC).timestamp())
    return timestamps


def format_iso_date(seconds: float | None) -> str | None:
    """Format the Unix timestamp `seconds` as 2024-03-04T05:06:07Z. Return None for None."""
    if seconds is None:
        return None
    date_time = datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)
    return date_time.isoformat(timespec="seconds").replace("+00:00", "Z")


class AmbiguousDateError(InputError):
    """The values of a column do not determine whether the day or the month comes first."""


def _infer_day_first(values: list[str], file_name: str) -> bool:
    matches = [match for value in values if (match := _DAY_AND_MONTH.match(value))]
    day_first = any(int(match[1]) > 12 or match[2] == "." for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    ambiguous_dates = [match[0] for match in matches if int(match[1]) != int(match[3])]
    if ambiguous_dates and day_first == month_first:
        raise AmbiguousDateError(
            f"{file_name}: the date {ambiguous_dates[0]} could start with the day or the month."
        )
    return day_first


def _parse_date(value: str, day_first: bool) -> datetime:
    """Parse a spreadsheet serial number, a Unix time in s or ms, ISO 8601, or free-form text."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", value):
        return _SPREADSHEET_EPOCH + timedelta(days=float(value.replace(",", ".")))
    if re.fullmatch(r"\d{9,10}(\d{3})?(\.\d+)?", value):
        return datetime.fromtimestamp(int(value.partition(".")[0][:10]), UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    is_day_first = day_first and _DAY_AND_MONTH.match(value) is not None
    date_time = parser.parse(
        value, dayfirst=is_day_first, default=datetime(2000, 1, 1), ignoretz=True
    )
    # The dates are in the past, so a two-digit year that expands to a future one is a century off.
    if date_time.year > datetime.now(UTC).year + 1 and str(date_time.year) not in value:
        return date_time.replace(year=date_time.year - 100)
    return date_time
