"""Parsing of the runtime limits, minimum ratings and year ranges in a query."""

import re

from seatmate.search.filters import parse_years
from seatmate.util.errors import InputError

_HOUR_WORDS = {"an": 1, "one": 1, "two": 2, "three": 3}
_HOURS = rf"(?:[0-9]{{1,2}}(?:\.[0-9]{{1,2}})?|{'|'.join(_HOUR_WORDS)})\s*(?:hours?|hrs?|h)"
_MINUTE_UNIT = r"(?:minutes?|mins?|mi|m)"
_COMPARISON_SIGN = r"(?:[<>]=?|[≤≥])"
_COMPARISON_WORDS = "under|less than|shorter than|over|more than|longer than"
# "under" needs a unit, since "Under 18" can be a title. The pattern has no capturing group.
RUNTIME_PATTERN = (
    rf"(?:{_COMPARISON_SIGN}|\b(?:{_COMPARISON_WORDS}))\s*"
    rf"(?:{_HOURS}(?:[0-9]{{1,2}}{_MINUTE_UNIT}?|\s[0-9]{{1,2}}\s*{_MINUTE_UNIT})?"
    rf"|[0-9]{{1,4}}\s*{_MINUTE_UNIT})\b|{_COMPARISON_SIGN}\s*[0-9]{{1,4}}\b(?!\S)"
)
_RUNTIME = re.compile(RUNTIME_PATTERN, re.IGNORECASE)
_DURATION = re.compile(rf"(?:(?P<hours>[0-9.]+|{'|'.join(_HOUR_WORDS)})\s*h\D*)?(?P<minutes>\d*)")
_COMPARISON = re.compile(rf"(?:{_COMPARISON_SIGN}|{_COMPARISON_WORDS})\s*")
_LOWER_BOUND_PREFIXES = (">", "≥", "over", "more", "longer")

_STARS = r"(?:[0-4]\.[5-9]|[1-4](?:\.[0-9])?|5)"
# It has no capturing group, and takes precedence over a runtime: ">4 stars" is not 4 minutes.
STARS_PATTERN = rf"(?:(?:>=?|≥)\s*{_STARS}\s*stars?|stars:{_STARS})(?!\S)"
_MIN_STARS = re.compile(STARS_PATTERN, re.IGNORECASE)

# A single year is not matched, since it can be part of a title.
_YEAR_RANGE = re.compile(r"(?:18|19|20)\d(?:0'?s|\d[-–](?:\d{4})?)")
_SHORT_DECADE = re.compile(r"['’]?([0-9]0)['’]?s")
_DECADE_WORDS = ("thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties")
_FIRST_NAMED_DECADE = 1930


def parse_min_stars(token: str) -> float | None:
    """Return the stars in ">4 stars" or "stars:4", or None."""
    return float(re.findall(_STARS, token)[0]) if _MIN_STARS.fullmatch(token) else None


def is_lower_bound(token: str) -> bool:
    """Return whether the runtime limit `token` is a minimum."""
    return token.lower().startswith(_LOWER_BOUND_PREFIXES)


def parse_runtime(token: str) -> int | None:
    """Return the minutes in a limit such as "<100min", "under 1h30" or "over 2h", or None."""
    if not _RUNTIME.fullmatch(token):
        return None
    duration = _DURATION.match(_COMPARISON.sub("", token.lower(), count=1))
    assert duration  # all of its parts are optional
    hours = _HOUR_WORDS.get(duration["hours"]) or float(duration["hours"] or 0)
    return round(60 * hours) + int(duration["minutes"] or 0) or None


def parse_year_token(token: str) -> tuple[int | None, int | None] | None:
    """Return (first year, last year) for "1970s", "60s", "1970-1985" or "year:1994", or None.

    A two-digit decade is in the 1900s from the 30s on, and else in the 2000s.
    """
    token = token.lower()
    if match := _SHORT_DECADE.fullmatch(token):
        year = 1900 + int(match[1])
        token = f"{year if year >= _FIRST_NAMED_DECADE else year + 100}s"
    elif token in _DECADE_WORDS:
        token = f"{_FIRST_NAMED_DECADE + 10 * _DECADE_WORDS.index(token)}s"
    elif not (token.startswith("year:") or _YEAR_RANGE.fullmatch(token)):
        return None
    try:
        return parse_years(token.removeprefix("year:").strip('"'))
    except InputError:
        return None
