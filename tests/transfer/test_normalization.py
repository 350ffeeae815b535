"""Inference of the rating scale, and handling of dates."""

import time

import pytest

from seatmate import InputError
from support.factories import FARGO


@pytest.mark.parametrize(
    ("values", "scale", "stars"),
    [([0.9], 1, 4.5), ([1, 0], 1, 5), ([3, 2, 1], 3, 5), ([6, 6, 4], 6, 5), ([48, 30], 50, 5)],
)
def test_rare_scale_requires_option(profile, import_text, values, scale, stars):
    others = "".join(f"Film {n},1999,{value}\n" for n, value in enumerate(values * 20))
    text = f"Title,Year,Rating\nFargo,1996,{values[0]}\n{others}"
    with pytest.raises(InputError, match=f"--scale {scale} "):
        import_text(profile, text)
    import_text(profile, text, scale=scale)
    assert profile.get_entry(FARGO).stars == stars


@pytest.mark.parametrize(
    "date", ["2942-01-01", "4/3/75", time.strftime("%Y-%m-%d", time.gmtime(time.time() + 86_000))]
)
def test_future_date_does_not_override_later_rating(profile, import_text, date):
    profile.rate(FARGO, 5)
    import_text(profile, f"Title,Rating,Date\nFargo,1/5,{date}\n", day_first=True)
    assert profile.get_entry(FARGO).stars == 5


@pytest.mark.parametrize(
    ("column", "cell", "options", "expected_stars"),
    [
        ("Rating", "0", {}, None),
        ("Rating", "N/A", {}, None),
        ("Rating", "0", {"zero_is_rating": True}, 0.5),
        ("Rating", "0/10", {}, 0.5),
        ("Rating (0-10)", "0", {}, 0.5),
    ],
)
def test_zero_is_unrated_unless_deliberate(
    profile, import_text, column, cell, options, expected_stars
):
    pending = import_text(profile, f"Title,{column}\nJaws,9\nFargo,{cell}\n", **options)
    assert profile.get_entry(FARGO).stars == expected_stars
    assert bool(pending.applicable_options) == (cell == "0" and expected_stars is None)
