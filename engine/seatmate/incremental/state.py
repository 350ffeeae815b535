"""One user's incremental models, each created on first use and shared between the methods."""

from functools import cached_property

from seatmate.incremental.active_user import ActiveUser
from seatmate.incremental.factor_posterior import UserFactorPosterior
from seatmate.incremental.item_neighbors import ItemNeighbors
from seatmate.incremental.neighbor_cache import NeighborListCache
from seatmate.incremental.user_neighbors import UserNeighbors
from seatmate.incremental.weight_sums import ItemWeightSums
from seatmate.model.dataset import Dataset
from seatmate.model.rating_matrix import BaselineParameters
from seatmate.model.settings import Settings
from seatmate.util.types import MovieId


class UserState:
    """A dataset, the active user, the k-NN settings, and the models that depend on all three."""

    def __init__(self, dataset: Dataset, user: ActiveUser, settings: Settings) -> None:
        self.dataset, self.user, self.settings = dataset, user, settings

    @cached_property
    def user_neighbors(self) -> UserNeighbors:
        """The user's nearest neighbors."""
        return UserNeighbors(self.dataset, self.user, self.settings)

    @cached_property
    def item_neighbors(self) -> ItemNeighbors:
        """Each item's nearest neighbors, and the user's preference for them."""
        neighbor_lists = self.dataset.derived(NeighborListCache).get_lists(self.settings)
        return ItemNeighbors(self.dataset, neighbor_lists, self.user, self.settings)

    @cached_property
    def factor_posterior(self) -> UserFactorPosterior:
        """The posterior over the user's bias and latent factors."""
        return UserFactorPosterior(self.dataset, self.user)

    @cached_property
    def weight_sums(self) -> ItemWeightSums:
        """The sums of item-item weights over the user's movies."""
        return ItemWeightSums(self.dataset.models.item_weights, self.user)

    def get_ratings(self) -> dict[MovieId, float]:
        """Return the user's ratings in stars, by movie id."""
        rows = self.user.get_rated_rows()
        ratings = (self.user.half_stars[rows] / 2).tolist()
        return dict(zip(self.dataset.catalog.ids[rows].tolist(), ratings, strict=True))

    def compute_user_bias(self) -> float:
        """Return `sum(rating - item_baseline) / (rating_count + damping)`, in stars."""
        rows = self.user.get_rated_rows()
        differences = (
            self.user.half_stars[rows] / 2 - self.dataset.rating_matrix.item_baseline[rows]
        )
        damping = self.dataset.parameters.get(BaselineParameters).user_bias_damping
        return float(differences.sum()) / (len(rows) + damping)
