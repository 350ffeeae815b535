"""The `streaming` commands."""

from typing import Annotated, Any

import typer

from seatmate import InputError
from seatmate.util.hints import format_command
from seatmate.util.text import join_names
from seatmate_tui.cli.context import open_session
from seatmate_tui.cli.options import DataOption, FormatOption, OutputFormat, ProfileOption
from seatmate_tui.cli.output import (
    is_interactive,
    print_json,
    print_message,
    print_records,
    print_result,
    show_progress,
)
lazy from seatmate.session.streaming import (
    count_movies_by_service,
    describe_status,
    describe_watchlist_changes,
)
lazy from seatmate.streaming import account, store
lazy from seatmate.streaming.availability import (
    format_next_step,
    get_availability,
    require_availability,
)
lazy from seatmate.streaming.credentials import KEY_VARIABLE, ApiKey
lazy from seatmate.streaming.refresh import Refresh
lazy from seatmate.streaming.watchmode import BASE_URL, TERMS

app = typer.Typer(help="Know what your streaming services have.", no_args_is_help=True)


@app.command()
def connect(
    region: Annotated[str, typer.Option(metavar="CODE", help="Your country, such as US or GB.")],
    url: Annotated[
        str | None, typer.Option(metavar="BASE", help="Another address of the API.")
    ] = None,
) -> None:
    """Check and store your Watchmode key. It is asked for, or read from SEATMATE_WATCHMODE_KEY."""
    region, base_url = account.parse_region(region), account.parse_base_url(url or BASE_URL)
    print_message(TERMS)
    key = account.get_environment_key() or _prompt_for_key()
    with show_progress() as progress:
        services, key_path = account.connect(key, region, base_url, progress)
    location = f"{key_path}, which only you can read" if key_path else "the system keyring"
    print_result(f"Connected for the region {region}, with {len(services):,} services.")
    print_result(f"The key is in {location}.")
    if get_availability() is None:
        print_message(format_next_step())


def _prompt_for_key() -> ApiKey:
    if not is_interactive():
        raise InputError(f"There is no terminal to ask for the key on. Set {KEY_VARIABLE}.")
    return ApiKey(typer.prompt("Your key (it is not shown)", hide_input=True, err=True).strip())


@app.command("services")
def select_services(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="All of your services. They replace the earlier choice."),
    ] = None,
    output_format: FormatOption = OutputFormat.table,
) -> None:
    """Choose your services, or with no name list those of your region."""
    with show_progress() as progress:
        available = account.fetch_services(progress)
    if names:
        account.select_services(account.find_services(names, available))
    selected = account.require_account().services
    if names and output_format is OutputFormat.table:
        print_result(f"Your services: {join_names([service.name for service in selected])}.")
    else:
        selected_ids = {service.id for service in selected}
        records = [
            {
                "id": service.id,
                "name": service.name,
                "free": service.type == "free",
                "chosen": service.id in selected_ids,
            }
            for service in available
        ]
        print_records(records, output_format, {"name": "", "free": "", "chosen": ""})
    if names:
        print_message(f"Download their catalogs with: {format_command('streaming', 'refresh')}")
    print_message(f"{store.ATTRIBUTION}.")


@app.command("refresh")
def refresh_catalogs(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    data: DataOption = None,
    profile: ProfileOption = None,
) -> None:
    """Download your services' catalogs, and say what has changed on your watchlist."""
    with open_session(data, profile) as session:
        previous = get_availability()
        with show_progress() as progress:
            refresh = Refresh(progress)
        print_message(refresh.describe_cost())
        if is_interactive() and not yes:
            typer.confirm("Go on?", True, abort=True, err=True)
        with show_progress() as progress:
            refresh.run(progress)
        changes = describe_watchlist_changes(session.profile, previous, require_availability())
    print_result("\n".join([*describe_status(), *changes]))


@app.command("status")
def show_status(output_format: FormatOption = OutputFormat.table) -> None:
    """Show your region, your services and the age of their data. This works offline."""
    settings, availability = store.load_account(), get_availability()
    services = settings.services if settings else ()
    movie_counts = count_movies_by_service(availability)
    records: list[dict[str, Any]] = [
        {"name": service.name, "films": movie_counts.get(service.id)} for service in services
    ]
    summary = {
        "connected": settings is not None,
        "region": settings and settings.region,
        "age_in_days": availability and availability.download.age_in_days,
        "attribution": store.ATTRIBUTION,
    }
    if output_format is OutputFormat.json:
        print_json(summary | {"services": records})
    elif output_format is OutputFormat.csv:
        print_records(
            [record | summary for record in records], output_format, {"name": "", "films": ""}
        )
    else:
        print_result("\n".join(describe_status()))
        if not services or len(movie_counts) < len(services):
            print_message(format_next_step())


@app.command()
def disconnect() -> None:
    """Delete your key and all streaming data."""
    had_account = account.disconnect()
    print_result(
        "Deleted the key and the streaming data." if had_account else "Streaming is not connected."
    )
