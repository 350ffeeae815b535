import pytest

from seatmate.catalog.titles import ParsedTitle, compute_title_key, parse_title


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Matrix, The (1999)", ParsedTitle("The Matrix", 1999, ())),
        (" Seven (a.k.a. Se7en)  (1995) ", ParsedTitle("Seven", 1995, ("Se7en",))),
        ("Eclipse (Eclisse, L') (1962)", ParsedTitle("Eclipse", 1962, ("L'Eclisse",))),
        ("Naked Gun, The: Files (1988)", ParsedTitle("The Naked Gun: Files", 1988, ())),
        ("(500) Days of Summer (2009)", ParsedTitle("(500) Days of Summer", 2009, ())),
        ("Birdman: Or (The Virtue) (2014)", ParsedTitle("Birdman: Or (The Virtue)", 2014, ())),
        ("Die, Mommie, Die (2003)", ParsedTitle("Die, Mommie, Die", 2003, ())),
        ("Alien Autopsy: (Fact?) (1995)", ParsedTitle("Alien Autopsy: (Fact?)", 1995, ())),
        (
            "The Naked Truth (1957) (Your Past)",
            ParsedTitle("The Naked Truth", 1957, ("Your Past",)),
        ),
        ("Some Girl(s) (2013)", ParsedTitle("Some Girl(s)", 2013, ())),
        ("Ah Boys (Part 2) (2013)", ParsedTitle("Ah Boys (Part 2)", 2013, ())),
        ("Valachi Papers,The (1972)", ParsedTitle("The Valachi Papers", 1972, ())),
        ("1917", ParsedTitle("1917", None, ())),
    ],
)
def test_parse_title(text, expected):
    assert parse_title(text) == expected


@pytest.mark.parametrize(
    ("title", "variant"),
    [
        ("WALL·E", "wall-e"),
        ("Rocky II", "Rocky 2"),
        ("M*A*S*H", "MASH"),
        ("Fast & Furious", "The Fast and Furious"),
    ],
)
def test_spelling_variants_have_equal_keys(title, variant):
    assert compute_title_key(title) == compute_title_key(variant)
