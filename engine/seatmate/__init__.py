"""Seatmate's engine: open a data set, rate films, and get suggestions that explain themselves."""

from seatmate.catalog.movies import Movie
from seatmate.datasets.registry import open_dataset
from seatmate.methods import METHODS, register_method
from seatmate.methods.base import Method
from seatmate.model.dataset import Dataset
from seatmate.model.results import Comparison, Explanation, Neighbor, Part, Suggestion
from seatmate.model.settings import Settings
from seatmate.recommender.recommender import Recommender
from seatmate.scoring.base import ScoreBreakdown
from seatmate.search.filters import Filters
from seatmate.util.errors import InputError, SeatmateError, StorageError
lazy from seatmate.frames import from_frames, to_frame

__all__ = [
    "METHODS",
    "Comparison",
    "Dataset",
    "Explanation",
    "Filters",
    "InputError",
    "Method",
    "Movie",
    "Neighbor",
    "Part",
    "Recommender",
    "ScoreBreakdown",
    "SeatmateError",
    "Settings",
    "StorageError",
    "Suggestion",
    "from_frames",
    "open_dataset",
    "register_method",
    "to_frame",
]
