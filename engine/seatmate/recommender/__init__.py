"""Turns a method's scores into ranked lists and explanations for one user."""

import seatmate.recommender.parameters  # noqa: F401  # registers its sections
