"""The five interpretable attributes of users and movies, and the quiz question for each."""

from collections.abc import Sequence

import numpy as np

from seatmate.util.errors import InputError
from seatmate.util.text import join_names
from seatmate.util.types import Floats

QUIZ_QUESTIONS = {
    "action": "How much do you like explosions?",
    "drama": "Do you want a film to put you through something?",
    "romance": "Do you hope that they end up together?",
    "arthouse": "Slow, strange and subtitled: tempted?",
    "crowd-pleaser": "Is a film better when everyone has seen it?",
}
ATTRIBUTE_NAMES = tuple(QUIZ_QUESTIONS)
# Attributes range from -MAX_ATTRIBUTE to MAX_ATTRIBUTE.
MAX_ATTRIBUTE = 5


def to_attribute_vector(values: Sequence[float]) -> Floats:
    """Return `values` as an attribute vector of shape (5,).

    Raises:
        InputError: If the number of `values` is wrong or one is out of range.
    """
    if len(values) != len(ATTRIBUTE_NAMES) or not all(
        -MAX_ATTRIBUTE <= value <= MAX_ATTRIBUTE for value in values
    ):
        raise InputError(
            f"Attributes must be five numbers from {-MAX_ATTRIBUTE} to {MAX_ATTRIBUTE}, "
            f"for {join_names(ATTRIBUTE_NAMES)}; "
            f"got {', '.join(f'{value:g}' for value in values) or 'none'}."
        )
    return np.array(values, float)
