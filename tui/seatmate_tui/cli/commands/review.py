"""The `seatmate review` command."""

from typing import Annotated, Any

import typer

from seatmate import InputError
from seatmate.util.hints import format_command
from seatmate.util.types import MovieId
from seatmate_tui.cli.context import open_session
from seatmate_tui.cli.options import DataOption, FormatOption, OutputFormat, ProfileOption
from seatmate_tui.cli.output import is_interactive, print_message, print_records, print_result
lazy from seatmate.profiles.profile import Profile
lazy from seatmate.session.lookup import find_catalog_movie
lazy from seatmate.transfer import review
lazy from seatmate.transfer.review import EntryMatch

app = typer.Typer()
_AMBIGUOUS_COLUMNS = {"title": "", "year": "d", "stars": ".1f", "candidates": ""}
_MATCH_COLUMNS = {"title": "", "year": "d", "stars": ".1f", "source": "", "status": "", "match": ""}


@app.command("review")
def review_matches(
    title: Annotated[
        str | None, typer.Argument(help="A film to correct, by its imported or matched title.")
    ] = None,
    target_title: Annotated[
        str | None, typer.Option("--to", metavar="TITLE", help="The film that it really is.")
    ] = None,
    target_id: Annotated[str | None, typer.Option("--id", help="The same, by id.")] = None,
    is_none: Annotated[
        bool, typer.Option("--none", help="It is not the film that it was matched to.")
    ] = False,
    show_all: Annotated[
        bool, typer.Option("--all", help="List every match, the least certain first.")
    ] = False,
    data: DataOption = None,
    profile: ProfileOption = None,
    output_format: FormatOption = OutputFormat.table,
) -> None:
    """Match the imported films that are in doubt, or correct any match."""
    answer_count = (target_title is not None) + (target_id is not None) + is_none
    if answer_count > 1 or (answer_count and title is None):
        raise InputError("To correct a match, give its title and one of --to, --id and --none.")
    can_prompt = output_format is OutputFormat.table and is_interactive()
    with open_session(data, profile) as session:
        if title is not None:
            matches = _find_matches(session.profile, title)
        elif show_all:
            matches = review.list_matches(session.profile)
        else:
            _review_ambiguous_matches(session.profile, output_format, can_prompt)
            return
        if answer_count:
            _check_one_movie(matches)
            target = (
                None if is_none else find_catalog_movie(session.dataset, target_title, target_id)
            )
            print_result(f"{review.correct_matches(session.profile, matches, target)}.")
        elif can_prompt and not show_all:
            for match in matches:
                _prompt_for_match(session.profile, match)
        else:
            print_records(list(map(_serialize_match, matches)), output_format, _MATCH_COLUMNS)


def _find_matches(profile: Profile, title: str) -> list[EntryMatch]:
    """Return the matches that `title` finds. A full stored title excludes the other results."""
    if not (matches := review.list_matches(profile, title)):
        raise InputError(
            f"None of your films is called {title!r}. See: {format_command('review', '--all')}"
        )
    folded = title.strip().casefold()
    exact = [
        match
        for match in matches
        if folded in (str(match.entry.identity).casefold(), match.entry.identity.title.casefold())
    ]
    return exact or matches


def _check_one_movie(matches: list[EntryMatch]) -> None:
    if len({(str(match.entry.identity), match.movie) for match in matches}) > 1:
        lines = [f"  {match.entry.identity}: {match.movie or match.status}" for match in matches]
        heading = "Several of your films fit. Give a full title and year, or choose in a terminal:"
        raise InputError("\n".join([heading, *lines]))


def _review_ambiguous_matches(
    profile: Profile, output_format: OutputFormat, can_prompt: bool
) -> None:
    ambiguous = review.list_ambiguous_matches(profile)
    if not ambiguous:
        command = format_command("review", "TITLE")
        print_message(f"Nothing needs review. To correct another match: {command}")
    if can_prompt:
        for match in ambiguous:
            _prompt_for_match(profile, match.to_entry_match())
        return
    records = [
        {
            "title": match.entry.identity.title,
            "year": match.entry.identity.year,
            "stars": match.entry.stars,
            "candidates": [f"{movie} #{movie.movie_id}" for movie in match.candidates],
        }
        for match in ambiguous
    ]
    print_records(records, output_format, _AMBIGUOUS_COLUMNS)


def _serialize_match(match: EntryMatch) -> dict[str, Any]:
    identity = match.entry.identity
    return {
        "title": identity.title,
        "year": identity.year,
        "stars": match.entry.stars,
        "source": identity.origin,
        "status": match.status.value,
        "match": match.movie and str(match.movie),
        "movie_id": match.movie and match.movie.movie_id,
    }


def _prompt_for_match(profile: Profile, match: EntryMatch) -> None:
    """Prompt until the user selects a candidate or skips. Any other reply is a search."""
    current = f" It is matched to {match.movie}." if match.movie else ""
    print_message(f"\nWhich film is {match.entry.identity}?{current}")
    reply = ""
    while True:
        movie_ids: dict[str, MovieId | None] = {"0": None}
        for number, movie in enumerate(review.list_candidates(profile, match, reply), 1):
            print_message(f"  {number}  {movie}  {', '.join(movie.genres)}")
            movie_ids[str(number)] = movie.movie_id
        question = "Its number, 0 for none, a title to search for, or Enter to skip"
        if not (reply := typer.prompt(question, "", show_default=False, err=True).strip()):
            return
        if reply in movie_ids:
            print_result(f"{review.correct_matches(profile, [match], movie_ids[reply])}.")
            return
