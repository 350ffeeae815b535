"""A profile with the named list "owned", for tests of filters."""

from seatmate.profiles import lists
from support.factories import ALIEN, FARGO, TOY_STORY

JAWS, DUEL, ALIENS = 1387, 26242, 1200
OWNED_IDS = (JAWS, DUEL, ALIEN, ALIENS, FARGO, TOY_STORY)


def add_owned_list(profile):
    """Put `OWNED_IDS` on the list "owned" of `profile`, and `DUEL` on its watchlist."""
    for movie_id in OWNED_IDS:
        lists.put(profile, movie_id, "owned")
    profile.mark(DUEL, "watchlist", True)
