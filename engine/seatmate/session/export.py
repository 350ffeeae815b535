"""Export of a session's lists and suggestions, in every output format."""

from collections.abc import Callable, Iterable

from seatmate.session.session import Session
from seatmate.session.views import MovieSummary, ViewOptions
from seatmate.util.errors import InputError
from seatmate.util.hints import format_command
from seatmate.util.text import escape_markdown, format_stars
lazy from seatmate.session.browse import build_entry_filter, get_list_movies
lazy from seatmate.transfer import exporter
lazy from seatmate.transfer.letterboxd.remote_state import list_upload_rows, record_upload
lazy from seatmate.transfer.scales import parse_rating

DEFAULT_SUGGESTION_COUNT = 100
NOTHING_TO_SEND_MESSAGE = "Letterboxd has everything already. No file was written."


def export_list(
    session: Session, list_name: str, output_format: str, suggestion_count: int, view: ViewOptions
) -> list[str]:
    """Return the text of each file for `list_name`, which may be "suggestions", under `view`."""
    profile, filters = session.profile, view.filters
    is_plain_list = output_format in ("text", "markdown")
    if list_name == "suggestions":
        suggestions = session.suggest(suggestion_count, view)
        if not is_plain_list:
            return exporter.export_suggestions(profile, suggestions.suggestions, output_format)
        movies, qualifier = suggestions.summaries, view.describe_filters()
    elif is_plain_list:
        movies, qualifier = get_list_movies(session, list_name, None, filters), str(filters)
    else:
        entry_filter = build_entry_filter(profile, filters) if filters else None
        return exporter.export_entries(profile, list_name, output_format, entry_filter)
    heading = ", ".join(filter(None, [list_name, qualifier]))
    return [format_movie_list(movies, heading, is_markdown=output_format == "markdown")]


def export_incrementally(session: Session, write_files: Callable[[list[str]], object]) -> int:
    """Pass `write_files` the files with what Letterboxd lacks, and then record those rows as sent.

    Returns the number of rows. If there are none, `write_files` is not called.
    """
    profile = session.profile
    profile.refresh()
    if rows := list_upload_rows(profile, profile.list_merged_entries(), is_incremental=True):
        write_files(exporter.export_upload_rows(profile, rows))
        record_upload(profile, rows)
    return len(rows)


def format_movie_list(movies: Iterable[MovieSummary], heading: str, is_markdown: bool) -> str:
    """Return a line with the title and year of each movie. Markdown adds `heading` and stars."""
    if not is_markdown:
        return "".join(f"{movie}\n" for movie in movies)
    lines = [f"# {escape_markdown(heading)}", ""]
    for movie in movies:
        lines.append(f"- {escape_markdown(str(movie))} {format_stars(movie.stars or 0)}".rstrip())
    return "\n".join(lines) + "\n"


def parse_stars(text: str) -> float:
    """Parse a rating out of 5, such as "4.5", "4,5" or "★★★★½". Raises `InputError` if invalid."""
    parsed = parse_rating(text)
    if parsed is None or parsed[1] not in (None, 5):
        example = format_command("rate", "The Matrix", "4.5")
        raise InputError(f"Give a film, then stars from 0.5 to 5: {example}")
    return parsed[0]
