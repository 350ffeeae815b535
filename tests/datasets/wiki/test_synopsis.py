"""Tests of synopsis extraction, on invented leads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatmate.datasets.wiki.synopsis import MAX_SYNOPSIS_LENGTH, extract_synopsis

DEFINITION = (
    "Dr. Tide! is a 1994 Irish drama film directed by J. R. Moss and starring Ann Lee and Bo Ek."
)
PREMISE = "The film follows a pilot who loses her licence."


@pytest.mark.parametrize(
    "text",
    [
        "It follows a pilot (Lee) who loses her licence.",
        "It was shot in Cork.\nThe plot follows a pilot, played by Ann Lee, who loses her licence.",
        "It stars Ann Lee, Bo Ek and Cy Orr, and follows a pilot who loses her licence.",
        "The story, written by Al Roe, follows a pilot who loses her licence. It won two awards.",
        "Dr. Tide! follows a pilot who loses her licence, and stars Cy Orr and Di Fox.",
        "It stars Bo Ek and Ann Lee, who plays a pilot who loses her licence.",
        "Lee plays a pilot who loses her licence.",
        "It stars Ann Lee as a pilot who loses her licence, with Bo Ek as her brother.",
        "It follows a pilot who loses her licence, and ultimately dies at sea.",
        "It follows a pilot who loses her licence. In the end she burns down the hangar and flees.",
        "It follows the 1990 film Ebb. It follows a pilot who loses her licence.",
    ],
)
def test_premise_is_extracted_without_cast_or_outcome(text):
    assert extract_synopsis(f"{DEFINITION} {text}") == PREMISE


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        (
            f"{DEFINITION} {PREMISE} She takes a job on a U.S. Navy ferry to pay her debts.",
            f"{PREMISE} She takes a job on a U.S. Navy ferry to pay her debts.",
        ),
        (
            f"{DEFINITION} Set in Cork in 1950, it concerns two rival bakers.",
            "Set in Cork in 1950, the film concerns two rival bakers.",
        ),
        (f"{DEFINITION} In the film, a dog runs for mayor.", "A dog runs for mayor."),
        (
            f"{DEFINITION} Three sisters return to the island where their father keeps bees.",
            "Three sisters return to the island where their father keeps bees.",
        ),
        (
            "Ebb (Irish: Trá) is a 2001 documentary film directed by Al Roe about oyster farmers.",
            "A 2001 documentary film about oyster farmers.",
        ),
        (
            f"{DEFINITION} It is based on the novel by Di Fox. It was released in May.",
            "A 1994 Irish drama film directed by J. R. Moss, based on the novel by Di Fox.",
        ),
        ("Ebb is a 2001 film.", ""),
        (" \n", ""),
    ],
)
def test_synopsis_for_each_lead_style(lead, expected):
    assert extract_synopsis(lead) == expected


FRAGMENTS = [
    DEFINITION,
    " It follows ",
    "a very long road " * 30,
    " is a ",
    "\n",
    "\x1b[2J",
    "(",
    ".",
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8), max_size=8).map("".join))
def test_synopsis_is_one_bounded_line(lead):
    synopsis = extract_synopsis(lead)
    assert len(synopsis) <= MAX_SYNOPSIS_LENGTH
    assert not {"\n", "\x1b"} & set(synopsis)
