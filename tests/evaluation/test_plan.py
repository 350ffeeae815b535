"""Validation of plans and setting grids."""

import re

import numpy as np
import pytest

from seatmate import InputError, Settings
from seatmate.evaluation.plan import Plan, combinations


@pytest.mark.parametrize(
    ("field_name", "invalid_values"),
    {
        "methods": [(), "blend", (3,)],
        "settings": ["pearson", None],
        "split": ["random"],
        "told": [(-1,), (5, -5), (2.5,), ("5",), (True,), (), 5],
        "k": [0, 1_001, 2.5, "10"],
        "seed": [-1, 0.5, None],
        "users": [0, 1.5],
        "folds": [0, 6, 1.5],
        "sample_ratings": [0, -1, 1.5],
        "popularity": ["votes"],
        "dial": [(2,), (float("nan"),), ("1",), 0.5],
        "compare": [("pearson",), Settings()],
        "metrics": [("joy",), (), "ndcg"],
    }.items(),
)
def test_plan_error_names_invalid_field_and_value(field_name, invalid_values):
    for value in invalid_values:
        with pytest.raises(InputError, match=f"^{field_name} must .* got {re.escape(repr(value))}"):
            Plan(**{field_name: value})


def test_plan_accepts_lists_and_numpy_integers():
    assert Plan(["blend"], told=[np.int64(5), 0], k=np.int64(3)).list_history_sizes() == [0, 5]


def test_combinations_rejects_unknown_setting():
    with pytest.raises(InputError, match="no setting 'k'"):
        combinations(Settings(), k=(1, 2))
