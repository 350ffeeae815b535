"""The `seatmate list` commands."""

from typing import Annotated

import typer

from seatmate_tui.cli.context import open_session
from seatmate_tui.cli.options import (
    DataOption,
    FormatOption,
    MovieIdOption,
    OutputFormat,
    ProfileOption,
    TitleArgument,
)
from seatmate_tui.cli.output import print_records, print_result
lazy from seatmate.profiles import lists
lazy from seatmate.session.browse import count_list_movies
lazy from seatmate.session.lookup import find_movie

app = typer.Typer(help="Keep lists of your own, such as the films that you own.")
ListNameArgument = Annotated[str, typer.Argument(help="The list's name.")]


@app.callback(invoke_without_command=True)
def print_list_sizes(
    context: typer.Context,
    data: DataOption = None,
    profile: ProfileOption = None,
    output_format: FormatOption = OutputFormat.table,
) -> None:
    """With no command, name your lists. To see one: seatmate ratings --list NAME"""
    if context.invoked_subcommand is None:
        with open_session(data, profile) as session:
            records = [
                {"name": name, "films": count} for name, count in count_list_movies(session).items()
            ]
        print_records(records, output_format, {"name": "", "films": ","})
    elif data or profile:
        raise typer.BadParameter("--data and --profile go after the command's name.")


@app.command("new")
def create_list(
    name: ListNameArgument, data: DataOption = None, profile: ProfileOption = None
) -> None:
    """Start an empty list."""
    with open_session(data, profile) as session:
        print_result(f"{lists.make(session.profile, name)}.")


@app.command("add")
def add_movie(
    name: ListNameArgument,
    title: TitleArgument = None,
    movie_id: MovieIdOption = None,
    is_off: Annotated[bool, typer.Option("--off", help="Take the film off instead.")] = False,
    data: DataOption = None,
    profile: ProfileOption = None,
) -> None:
    """Put a film on a list, which is made if need be."""
    with open_session(data, profile) as session:
        movie = find_movie(session.profile, title, movie_id)
        print_result(f"{lists.put(session.profile, movie, name, not is_off)}.")


@app.command("rename")
def rename_list(
    name: ListNameArgument, new_name: str, data: DataOption = None, profile: ProfileOption = None
) -> None:
    """Give a list another name."""
    with open_session(data, profile) as session:
        print_result(f"{lists.rename(session.profile, name, new_name)}.")


@app.command("remove")
def remove_list(
    name: ListNameArgument, data: DataOption = None, profile: ProfileOption = None
) -> None:
    """Remove a list. Its films keep their ratings, and `undo` brings it back."""
    with open_session(data, profile) as session:
        print_result(f"{lists.remove(session.profile, name)}.")
