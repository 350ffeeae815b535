"""The rule for which movies can be recommended."""

import numpy as np

from seatmate.incremental.active_user import ActiveUser
from seatmate.model.dataset import Dataset
from seatmate.util.types import Rows


def find_excluded_rows(dataset: Dataset, user: ActiveUser) -> Rows:
    """Return the rows never recommended to `user`: interacted, withheld and unreleased movies."""
    return np.concatenate([user.get_excluded_rows(), dataset.unreleased_rows])
