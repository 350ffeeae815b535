"""Axis ticks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatmate.evaluation.chart import compute_ticks


@given(start=st.integers(0, 10**6), length=st.integers(0, 10**6), max_steps=st.integers(0, 9))
def test_ticks_are_round_and_span_range(start, length, max_steps):
    low, high = start / 1000, (start + length) / 1000
    ticks = compute_ticks(low, high, max_steps)
    assert min(ticks) - 1e-9 <= low <= high <= max(ticks) + 1e-9
    assert 2 <= len(ticks) <= max(max_steps, 2) + 1
    assert f"{np.diff(list(ticks))[0]:.2e}"[:4] in ("1.00", "2.00", "5.00")
    assert [float(label.replace(",", "")) for label in ticks.values()] == pytest.approx(list(ticks))
