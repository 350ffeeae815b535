"""Randomized subspace iteration for the dominant eigenvectors of a symmetric matrix."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy.linalg import lu

from seatmate.util.types import Floats

_NORMALIZERS: dict[str, Callable[[Floats], Floats]] = {
    "lu": lambda basis: lu(basis, permute_l=True, check_finite=False)[0],
    "qr": lambda basis: np.linalg.qr(basis)[0],
    "svd": lambda basis: np.linalg.svd(basis, full_matrices=False)[0],
}


def compute_dominant_subspace(
    multiply: Callable[[Floats], Floats],
    initial_basis: Floats,
    iteration_count: int,
    normalizer: Literal["lu", "qr", "svd"],
) -> Floats:
    """Return an orthonormal basis of the span of `A ** iteration_count @ initial_basis`.

    The span approaches that of the eigenvectors of A with the largest absolute eigenvalues.

    Args:
        multiply: Returns `A @ basis` for a symmetric matrix A of shape (n, n).
        initial_basis: A random matrix of shape (n, width).
        iteration_count: The number of calls of `multiply`.
        normalizer: The decomposition that keeps the columns independent after each call. "lu" is
            the fastest, "qr" has less rounding error, and "svd" also sorts the columns.

    Returns:
        An array of shape (n, min(n, width)).
    """
    basis = initial_basis
    for _ in range(iteration_count):
        basis = _NORMALIZERS[normalizer](multiply(basis))
    return _NORMALIZERS["qr"](basis) if normalizer == "lu" else basis
