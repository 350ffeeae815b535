"""The top-level commands. A command's module is imported only when that command is used."""

from collections.abc import Callable
from typing import NamedTuple

from typer import Typer

lazy from seatmate_tui.cli.commands import (
    datasets,
    diary,
    evaluate,
    explain,
    facts,
    lists,
    neighbors,
    profiles,
    ratings,
    recommend,
    review,
    show,
    streaming,
    sync,
    transfer,
)


class CommandEntry(NamedTuple):
    """A top-level command.

    Attributes:
        summary: The first paragraph of its help, which `seatmate --help` lists.
        load_app: Returns the Typer app that defines it.
        is_group: Whether the command is that whole app, as opposed to one of the app's commands.
    """

    summary: str
    load_app: Callable[[], Typer]
    is_group: bool = False


COMMANDS = {
    "rate": CommandEntry("Rate a film.", lambda: ratings.app),
    "unrate": CommandEntry("Clear a rating.", lambda: ratings.app),
    "mark": CommandEntry(
        "Put a film on the watchlist, or mark it as seen, liked or hidden.", lambda: ratings.app
    ),
    "ratings": CommandEntry("List your ratings, or another of your lists.", lambda: ratings.app),
    "undo": CommandEntry(
        "Undo the latest change. A whole import is one change.", lambda: ratings.app
    ),
    "redo": CommandEntry("Redo what was undone.", lambda: ratings.app),
    "traits": CommandEntry("Show or set your five attributes, or a film's.", lambda: ratings.app),
    "log": CommandEntry(
        "Add a viewing to your diary, and take the film off your watchlist.", lambda: diary.app
    ),
    "diary": CommandEntry("List, edit and delete your viewings.", lambda: diary.app),
    "search": CommandEntry(
        "Find films, with your rating or your predicted stars.", lambda: recommend.app
    ),
    "suggest": CommandEntry("List films for you, or for a group.", lambda: recommend.app),
    "show": CommandEntry("Show what a film is about, and its other details.", lambda: show.app),
    "explain": CommandEntry(
        "Show why a film scores as it does, term by term.", lambda: explain.app
    ),
    "similar": CommandEntry("List a film's nearest films.", lambda: neighbors.app),
    "neighbors": CommandEntry(
        "List the users behind your suggestions, or compare yourself with one.",
        lambda: neighbors.app,
    ),
    "import": CommandEntry(
        "Import a site's export, a spreadsheet, a list of titles or a folder of videos.",
        lambda: transfer.app,
    ),
    "export": CommandEntry(
        "Write out your whole profile, one list, or N suggestions.", lambda: transfer.app
    ),
    "review": CommandEntry(
        "Match the imported films that are in doubt, or correct any match.", lambda: review.app
    ),
    "evaluate": CommandEntry(
        "Compare methods for accuracy and popularity bias, on held-out ratings.",
        lambda: evaluate.app,
    ),
    "data": CommandEntry("Get, add and switch data sets.", lambda: datasets.app, is_group=True),
    "facts": CommandEntry(
        "Add new films and people from IMDb, and plots, languages and more from Wikipedia.",
        lambda: facts.app,
        is_group=True,
    ),
    "sync": CommandEntry(
        "Bring in your latest Letterboxd diary entries.", lambda: sync.app, is_group=True
    ),
    "list": CommandEntry(
        "Keep lists of your own, such as the films that you own.", lambda: lists.app, is_group=True
    ),
    "profile": CommandEntry(
        "Keep several people's ratings apart.", lambda: profiles.app, is_group=True
    ),
    "streaming": CommandEntry(
        "Know what your streaming services have.", lambda: streaming.app, is_group=True
    ),
}
