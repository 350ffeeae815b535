"""Subspace iteration, against a matrix with known eigenvectors."""

import numpy as np
import pytest

from seatmate.training.subspace_iteration import compute_dominant_subspace


@pytest.mark.parametrize("normalizer", ["lu", "qr", "svd"])
def test_basis_is_orthonormal_and_spans_top_eigenvectors(normalizer):
    rng = np.random.default_rng(0)
    eigenvectors = np.linalg.qr(rng.normal(size=(40, 40)))[0]
    matrix = eigenvectors @ np.diag([30, 20, 10, *rng.random(37)]) @ eigenvectors.T
    basis = compute_dominant_subspace(matrix.dot, rng.normal(size=(40, 3)), 8, normalizer)
    assert basis.T @ basis == pytest.approx(np.eye(3), abs=1e-9)
    assert basis @ basis.T == pytest.approx(eigenvectors[:, :3] @ eigenvectors[:, :3].T, abs=1e-6)
