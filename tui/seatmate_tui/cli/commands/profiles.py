"""The `seatmate profile` commands."""

from typing import Annotated

import typer

from seatmate.profiles import registry
from seatmate.util.hints import format_command
from seatmate.util.text import format_count
from seatmate_tui.cli.options import FormatOption, OutputFormat
from seatmate_tui.cli.output import print_message, print_records, print_result

app = typer.Typer(help="Keep several people's ratings apart.", no_args_is_help=True)


@app.command("list")
def list_profiles(output_format: FormatOption = OutputFormat.table) -> None:
    """List the profiles."""
    records = [
        {"name": summary.name, "ratings": summary.rating_count, "in_use": summary.is_active}
        for summary in registry.list_profiles()
    ]
    print_records(records, output_format, {"name": "", "ratings": ",", "in_use": ""})


@app.command("create")
def create_profile(name: str) -> None:
    """Make an empty profile. The one in use stays in use."""
    registry.create_profile(name)
    print_result(f"Created {name}. Switch to it with: {format_command('profile', 'use', name)}")


@app.command("use")
def use_profile(name: str) -> None:
    """Switch to a profile."""
    registry.activate_profile(name)
    print_result(f"Now using {name}.")


@app.command("remove")
def remove_profile(name: str) -> None:
    """Take a profile out of use. Its file and backups are kept, and restore brings it back."""
    archive_path = registry.remove_profile(name)
    print_result(f"Removed {name}." + (f" Its file is now {archive_path}" if archive_path else ""))


@app.command("backups")
def list_backups(name: str, output_format: FormatOption = OutputFormat.table) -> None:
    """List what a profile can be restored from, newest first."""
    records = [
        {"backup": backup.name, "films": backup.entry_count}
        for backup in registry.iter_backups(name)
    ]
    print_records(records, output_format, {"backup": "", "films": ","})
    print_message("" if records else f"The profile {name} has no backup.")


@app.command("restore")
def restore_profile(
    name: str,
    backup: Annotated[
        str | None, typer.Option(help="Which backup. Default: the newest that differs.")
    ] = None,
) -> None:
    """Go back to a profile's backup, or undo its removal. The present file is kept."""
    restored, archive_path = registry.restore_profile(name, backup)
    movie_count = format_count(restored.entry_count, "film")
    print_result(
        f"Restored {name} from its backup {restored.name}, with {movie_count}."
        + (f" The old file is now {archive_path}" if archive_path else "")
    )
