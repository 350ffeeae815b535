"""Options and arguments that several commands share.

The aliases are plain assignments, because Typer ignores the metadata in a `type` alias.
"""

from enum import StrEnum
from typing import Annotated

from typer import Argument, BadParameter, Option

from seatmate import METHODS
lazy from seatmate.profiles.registry import list_profile_names

DEFAULT_COUNT = 10


class OutputFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def parse_sample_size(text: str) -> int | None:
    """Parse a positive integer with optional digit separators, or "none" as None."""
    digits = text.replace(",", "").replace("_", "")
    if text.lower() == "none":
        return None
    if not (digits.isdecimal() and int(digits)):
        raise BadParameter(f"--sample-ratings must be a positive integer or none, got {text!r}.")
    return int(digits)


DataOption = Annotated[
    str | None,
    Option("--data", metavar="NAME|PATH", help="An installed data set, a folder or a zip."),
]
ProfileOption = Annotated[
    str | None,
    Option(
        "--profile",
        metavar="NAME",
        help="A profile other than the one in use.",
        autocompletion=lambda: list_profile_names(),
    ),
]
FormatOption = Annotated[
    OutputFormat, Option("--format", case_sensitive=False, help="How to print the result.")
]
CountOption = Annotated[int, Option("-n", min=0, max=10**9, metavar="N", help="How many to list.")]
MethodOption = Annotated[
    str,
    Option(
        "--method",
        metavar="NAME",
        help=f"One of: {', '.join(METHODS)}.",
        autocompletion=lambda: list(METHODS),
    ),
]
PopularityOption = Annotated[
    float, Option("--popularity", help="From -1 (hidden gems) to 1 (crowd favorites).")
]
TitleArgument = Annotated[
    str | None, Argument(help='A title, with its year if need be: "Heat (1995)".')
]
MovieIdOption = Annotated[
    str | None, Option("--id", metavar="ID", help="The film's id, in place of a title.")
]
LikeOption = Annotated[
    list[str] | None,
    Option("--like", metavar="TITLE", help="Films that resemble this one. Can be repeated."),
]
SampleOption = Annotated[
    str,
    Option("--sample-ratings", metavar="N|none", help="Use whole users holding about N ratings."),
]
