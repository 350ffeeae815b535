"""Filtering a catalog with the lists and interactions of one or more users."""

from collections.abc import Callable, Sequence

import numpy as np

from seatmate.incremental.active_user import ActiveUser
from seatmate.model.dataset import Dataset
from seatmate.search.filters import (
    OWNED_LIST_KEY,
    SHARED_WATCHLIST_KEY,
    CatalogTarget,
    Filters,
    compute_list_key,
)
from seatmate.util.errors import InputError
from seatmate.util.types import Floats, Mask


def build_filter_mask(
    dataset: Dataset, users: Sequence[ActiveUser], filters: Filters, get_stars: Callable[[], Floats]
) -> Mask:
    """Return whether each movie passes `filters`, shape (movie_count,).

    A list is the union of the lists of that name over `users`, and so are their interactions.
    `get_stars` returns the ratings that `min_stars` applies to, and is called only for it.
    """
    return filters.apply(_UserTarget(dataset, users, get_stars))


class _UserTarget(CatalogTarget):
    def __init__(
        self, dataset: Dataset, users: Sequence[ActiveUser], get_stars: Callable[[], Floats]
    ) -> None:
        imported_facts = {
            row: facts for user in users for row, facts in user.imported_facts.items()
        }
        super().__init__(dataset.features, imported_facts)
        self._dataset, self._users = dataset, users
        self._get_stars = get_stars

    def get_stars(self) -> Floats:
        return self._get_stars()

    def match_search(self, query: str) -> Mask:
        """Match the exact results of `query`, or the fuzzy ones if there are none."""
        mask = np.zeros(len(self._catalog), bool)
        rows, is_fuzzy = self._dataset.search_engine.search_rows(
            query, len(mask), None, self._imported_facts
        )
        exact_rows = rows[~is_fuzzy[rows]]
        mask[exact_rows if len(exact_rows) else rows] = True
        return mask

    def match_list(self, list_name: str) -> Mask:
        key = compute_list_key(list_name)
        if masks := self._build_list_masks(key):
            return np.asarray(np.any(masks, axis=0))
        if key == SHARED_WATCHLIST_KEY:
            return np.asarray(np.all(self._build_list_masks("watchlist"), axis=0))
        valid_keys = dict.fromkeys(key for user in self._users for key in user.lists)
        raise InputError(f"There is no list {list_name!r}. There are: {', '.join(valid_keys)}.")

    def match_interacted(self) -> Mask:
        mask = np.zeros(len(self._catalog), bool)
        for user in self._users:
            mask[user.get_excluded_rows()] = True
        return mask

    def match_owned(self) -> Mask | None:
        masks = self._build_list_masks(OWNED_LIST_KEY)
        return np.asarray(np.any(masks, axis=0)) if masks else None

    def _build_list_masks(self, key: str) -> list[Mask]:
        """Return a mask for each user who has the list `key`."""
        return [mask for user in self._users if (mask := _build_list_mask(user, key)) is not None]


def _build_list_mask(user: ActiveUser, key: str) -> Mask | None:
    """Return the mask of the named or built-in list `key`, or None if `user` has no such list."""
    if key in user.lists:
        mask = np.zeros(len(user.half_stars), bool)
        mask[list(user.lists[key])] = True
        return mask
    if key == "ratings":
        return user.half_stars > 0
    return {"seen": user.is_seen, "hidden": user.is_hidden, "liked": user.has_like_mark}.get(key)
