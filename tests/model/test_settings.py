"""Validation of the k-NN options."""

import re

import pytest

from seatmate import InputError, Settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("similarity", "jaccard"),
        ("min_shared", 0),
        ("neighbors", 2.5),
        ("neighbors", 1_001),
        ("shrinkage", -1),
        ("shrinkage", float("nan")),
        ("shrinkage", "8"),
        ("shrinkage", None),
    ],
)
def test_invalid_value_raises_input_error_with_name_and_value(name, value):
    with pytest.raises(InputError, match=f"{name} must be .*, got {re.escape(repr(value))}"):
        Settings(**{name: value})
