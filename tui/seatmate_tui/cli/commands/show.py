"""The `show` command."""

import shutil
import textwrap

import typer

from seatmate_tui.cli import options
from seatmate_tui.cli.context import open_session
from seatmate_tui.cli.options import OutputFormat
from seatmate_tui.cli.output import (
    build_summary_record,
    print_json,
    print_message,
    print_records,
    print_result,
)
lazy from seatmate.catalog.wiki import format_wiki_hint
lazy from seatmate.serialization import serialize_movie
lazy from seatmate.session.details import SYNOPSIS_CREDIT, list_detail_fields
lazy from seatmate.session.lookup import find_catalog_movie
lazy from seatmate.session.views import MovieDetails

app = typer.Typer()

MAX_TEXT_WIDTH = 100
MIN_TEXT_WIDTH = 40


@app.command()
def show(
    title: options.TitleArgument = None,
    movie_id: options.MovieIdOption = None,
    data: options.DataOption = None,
    profile: options.ProfileOption = None,
    output_format: options.FormatOption = OutputFormat.table,
) -> None:
    """Show what a film is about, and its other details."""
    with open_session(data, profile) as session:
        details = session.get_movie_details(find_catalog_movie(session.dataset, title, movie_id))
        has_wiki = len(session.dataset.catalog.wiki) > 0
    movie = details.movie
    record = serialize_movie(movie) | build_summary_record(details.summary)
    record["synopsis_source"] = movie.links.get("Wikipedia") if movie.synopsis else None
    if output_format is OutputFormat.json:
        print_json(record)
    elif output_format is OutputFormat.csv:
        print_records([record], output_format, {})
    else:
        print_result(_format_details(details))
    if not has_wiki:
        print_message(format_wiki_hint("Synopses, languages and countries"))


def _format_details(details: MovieDetails) -> str:
    """Return the title, the synopsis and one labeled paragraph for each field."""
    width = min(max(shutil.get_terminal_size().columns, MIN_TEXT_WIDTH), MAX_TEXT_WIDTH)
    movie, fields = details.movie, list_detail_fields(details)
    lines = [str(movie), ""]
    if movie.synopsis:
        lines += [textwrap.fill(f"{movie.synopsis} ({SYNOPSIS_CREDIT})", width), ""]
    label_width = max(len(label) for label, _ in fields) + 2
    lines += [
        textwrap.fill(
            text,
            width,
            initial_indent=label.ljust(label_width),
            subsequent_indent=" " * label_width,
            # URLs must stay on one line.
            break_long_words=False,
            break_on_hyphens=False,
        )
        for label, text in fields
    ]
    return "\n".join(lines)
