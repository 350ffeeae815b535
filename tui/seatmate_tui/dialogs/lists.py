"""Menus that change a movie's list memberships, and that copy or save a list."""

import re
from collections.abc import Sequence
from functools import partial

from textual.app import App

from seatmate.io.paths import expand_user_path
from seatmate.profiles import lists
from seatmate.session.export import format_movie_list
from seatmate.session.views import MovieSummary
from seatmate.transfer import exporter
from seatmate.util.text import format_count
from seatmate_tui.controller import AppController, add_undo_hint
from seatmate_tui.dialogs.base import InputDialog, make_list_name_dialog, make_menu

_NEW_LIST_LABEL = "+ A new list…"
_MAX_FILE_NAME_WORDS = 6


def show_list_membership_menu(
    app: App[None], controller: AppController, movie: MovieSummary, memberships: dict[str, bool]
) -> None:
    """Let the user add `movie` to a list or remove it. `memberships` is keyed by list name."""

    def set_membership(list_name: str, is_member: bool = True) -> None:
        controller.submit_change(
            lambda session: lists.put(session.profile, movie.reference, list_name, is_member),
            add_undo_hint,
        )

    prompt_for_name = partial(app.push_screen, make_list_name_dialog(set_membership))
    choices = {
        f"{'✓' if is_member else ' '} {name}": partial(set_membership, name, not is_member)
        for name, is_member in memberships.items()
    }
    if choices:
        text = "Put it on a list, or take it off:"
        app.push_screen(make_menu(str(movie), text, choices | {_NEW_LIST_LABEL: prompt_for_name}))
    else:
        prompt_for_name()


def show_copy_or_save_menu(
    app: App[None], controller: AppController, heading: str, movies: Sequence[MovieSummary]
) -> None:
    """Let the user copy `movies` to the clipboard or save them, as text or as Markdown."""

    def copy_list(is_markdown: bool) -> None:
        text = format_movie_list(movies, heading, is_markdown)
        controller.copy_text(text, format_count(len(movies), "title"))

    def save_list(is_markdown: bool, file_name: str) -> None:
        text = format_movie_list(movies, heading, is_markdown)
        path = expand_user_path(file_name).absolute()
        controller.submit_change(
            lambda _: exporter.save_files([text], path), lambda paths: f"Wrote {paths[0]}"
        )

    def prompt_for_file_name(is_markdown: bool) -> None:
        stem = "-".join(re.findall(r"\w+", heading.lower())[:_MAX_FILE_NAME_WORDS]) or "films"
        default_name = f"{stem}{'.md' if is_markdown else '.txt'}"
        on_submit = partial(save_list, is_markdown)
        app.push_screen(InputDialog("Save", "The file's name:", default_name, on_submit))

    choices = {
        "Copy as text": partial(copy_list, False),
        "Copy as Markdown": partial(copy_list, True),
        "Save as text…": partial(prompt_for_file_name, False),
        "Save as Markdown…": partial(prompt_for_file_name, True),
    }
    app.push_screen(make_menu(heading, format_count(len(movies), "film"), choices))
