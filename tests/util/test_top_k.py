import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seatmate.util.arrays import select_top_k


@given(
    seed=st.integers(0, 999),
    size=st.integers(0, 900),
    level_count=st.integers(1, 300),
    k=st.integers(0, 40),
)
def test_select_top_k_matches_stable_sort(seed, size, level_count, k):
    scores = np.random.default_rng(seed).integers(-1, level_count, size).astype(float)
    order = np.argsort(-scores, kind="stable")
    expected = order[scores[order] > 0][:k]
    assert select_top_k(scores, k, min_score=0).tolist() == expected.tolist()
