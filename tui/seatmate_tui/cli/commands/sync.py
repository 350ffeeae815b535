"""The `seatmate sync` commands."""

from typing import Annotated

import typer
lazy from msgspec import structs

from seatmate import InputError
from seatmate.util.hints import format_command
from seatmate_tui.cli.context import open_session
from seatmate_tui.cli.options import DataOption, ProfileOption
from seatmate_tui.cli.output import print_result, show_progress
lazy from seatmate.profiles.preferences import SyncAccount
lazy from seatmate.session.diary import sync_feed
lazy from seatmate.session.session import Session
lazy from seatmate.transfer.letterboxd.feed import fetch_feed
lazy from seatmate.transfer.letterboxd.sync import get_account, save_account

app = typer.Typer(help="Bring in your latest Letterboxd diary entries.")


@app.callback(invoke_without_command=True)
def sync_saved_account(
    context: typer.Context, data: DataOption = None, profile: ProfileOption = None
) -> None:
    """With no command, sync with the member that you named last."""
    if context.invoked_subcommand is not None:
        if data or profile:
            raise typer.BadParameter("--data and --profile go after the command's name.")
        return
    with open_session(data, profile) as session:
        if (account := get_account(session.profile)) is None:
            command = format_command("sync", "letterboxd", "USER")
            raise InputError(f"This profile has no Letterboxd name yet. Run: {command}")
        _sync_account(session, account)


@app.command("letterboxd")
def sync_letterboxd(
    user: Annotated[str, typer.Argument(help="Your user name on Letterboxd.")],
    url: Annotated[
        str | None, typer.Option(metavar="BASE", help="Read BASE/USER/rss/ instead.")
    ] = None,
    at_launch: Annotated[
        bool | None,
        typer.Option("--at-launch/--not-at-launch", help="Whether the app syncs when it opens."),
    ] = None,
    data: DataOption = None,
    profile: ProfileOption = None,
) -> None:
    """Read a member's public feed, and remember the name."""
    with open_session(data, profile) as session:
        account = get_account(session.profile)
        if account is None or account.user != user:
            account = SyncAccount(user)
        if url is not None:
            account = structs.replace(account, base_url=url)
        if at_launch is not None:
            account = structs.replace(account, at_launch=at_launch)
        _sync_account(session, account)


@app.command("forget")
def forget_account(data: DataOption = None, profile: ProfileOption = None) -> None:
    """Forget the name, and stop syncing at launch. Your diary stays."""
    with open_session(data, profile) as session:
        save_account(session.profile, None)
    print_result("This profile no longer syncs with Letterboxd.")


def _sync_account(session: Session, account: SyncAccount) -> None:
    with show_progress() as progress:
        feed = fetch_feed(account, progress)
    report = sync_feed(session, account, feed)
    print_result(
        "\n".join([report.format_headline(), *report.iter_arrivals(), *report.iter_effects()])
    )
    if report.has_changes:
        print_result(f"To take it back: {format_command('undo')}")
