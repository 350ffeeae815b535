"""The app's options that persist between runs, in `config.json`. Commands do not use them."""

from typing import NamedTuple

from seatmate import METHODS, SeatmateError
from seatmate.io.config import Config, edit_config, read_config
from seatmate.session.views import ViewOptions


class Preferences(NamedTuple):
    theme: str
    method: str
    popularity_weight: float


def read_preferences() -> Preferences:
    """Return the stored preferences, with the default for any that is unreadable or invalid."""
    try:
        config = read_config()
    except SeatmateError:  # Opening the session reports an unreadable file.
        config = Config()
    method, weight = config.method, config.popularity
    return Preferences(
        config.theme,
        method if isinstance(method, str) and method in METHODS else ViewOptions.method,
        weight
        if isinstance(weight, float) and -1 <= weight <= 1
        else ViewOptions.popularity_weight,
    )


def save_preferences(preferences: Preferences) -> None:
    with edit_config() as config:
        config.theme, config.method, config.popularity = preferences
