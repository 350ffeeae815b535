"""The coordinate update of variational Bayesian matrix factorization, for users or for items.

Each entity (a user or an item) has a Gaussian posterior over `dimension` values: its bias, then its
factors. A symmetric matrix is stored as its upper triangle, which has `triangle_size` values.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from seatmate.training.baseline import replace_sparse_values
from seatmate.util.types import Floats, Indices


@cache
def get_triangle_indices(dimension: int) -> Indices:
    """Return the (dimension, dimension) index array that expands an upper triangle to a matrix."""
    upper = np.triu_indices(dimension)
    indices = np.zeros((dimension, dimension), np.intp)
    indices[upper] = indices.T[upper] = np.arange(len(upper[0]))
    return indices


@dataclass(frozen=True)
class GaussianPosteriors:
    """One Gaussian for each entity.

    Attributes:
        mean: Shape (entity_count, dimension).
        covariance: Shape (entity_count, dimension, dimension).
    """

    mean: Floats
    covariance: Floats

    def compute_moments(self) -> Floats:
        """Return E[x] and then E[x xᵀ], shape (entity_count, dimension + triangle_size)."""
        i, j = np.triu_indices(self.mean.shape[1])
        return np.hstack([self.mean, self.covariance[:, i, j] + self.mean[:, i] * self.mean[:, j]])


@dataclass
class SufficientStatistics:
    """For each entity, sums over its ratings r, where x is the vector of the opposite entity.

    Attributes:
        moment_sums: Σ E[x] and then Σ E[x xᵀ], shape (entity_count, dimension + triangle_size).
        weighted_mean_sums: Σ r × E[x], shape (entity_count, dimension).
        rating_sums: The rating count, Σ r and Σ r², shape (entity_count, 3).
    """

    moment_sums: Floats
    weighted_mean_sums: Floats
    rating_sums: Floats

    @classmethod
    def from_ratings(
        cls, ratings: sparse.sparray, moments: Floats, dimension: int
    ) -> SufficientStatistics:
        """Return the sums for the rows of `ratings`, from the `moments` of its columns."""
        ones = np.ones(ratings.shape[1], np.float32)
        indicators = replace_sparse_values(ratings, np.ones_like(ratings.data))
        squares = replace_sparse_values(ratings, ratings.data**2)
        return cls(
            moment_sums=indicators @ moments,
            weighted_mean_sums=ratings @ np.ascontiguousarray(moments[:, :dimension]),
            rating_sums=np.column_stack([indicators @ ones, ratings @ ones, squares @ ones]),
        )

    def add(self, other: SufficientStatistics) -> None:
        """Add the sums of `other`, which has more ratings of the same entities, in place."""
        self.moment_sums += other.moment_sums
        self.weighted_mean_sums += other.weighted_mean_sums
        self.rating_sums += other.rating_sums

    def compute_posteriors(
        self, prior_means: Floats, prior_precision: Floats, noise_variance: float, batch: slice
    ) -> tuple[GaussianPosteriors, float]:
        """Return the posteriors of the entities in `batch`, and their expected squared error.

        Let b be the bias of the opposite entity, and v = [1, its factors]. In expectation:

            gram       = Σ v vᵀ
            target     = Σ (r − b) v
            covariance = (gram ÷ noise_variance + prior_precision)⁻¹
            mean       = covariance (target ÷ noise_variance + prior_precision prior_mean)

        `prior_means` has shape (entity_count, dimension).
        """
        dimension = len(prior_precision)
        mean_sums = self.moment_sums[batch, :dimension]
        gram = self.moment_sums[batch, dimension:][:, get_triangle_indices(dimension)]
        weighted_sums = self.weighted_mean_sums[batch]
        counts, totals, squares = self.rating_sums[batch].T
        # Component 0 of the sums is b. Subtract it from r, then replace it with the constant 1.
        error = squares.sum(dtype=float) - 2 * weighted_sums[:, 0].sum() + gram[:, 0, 0].sum()
        target = weighted_sums - gram[:, 0]
        target[:, 0] = totals - mean_sums[:, 0]
        gram[:, 0, :] = gram[:, :, 0] = mean_sums
        gram[:, 0, 0] = counts
        covariance = np.linalg.inv(gram / noise_variance + prior_precision)
        information = target / noise_variance + prior_means[batch] @ prior_precision
        mean = (covariance @ information[:, :, None])[:, :, 0]
        mean_terms = (((gram @ mean[:, :, None])[:, :, 0] - 2 * target) * mean).sum()
        error += (gram * covariance).sum() + mean_terms
        return GaussianPosteriors(mean, covariance), float(error)
