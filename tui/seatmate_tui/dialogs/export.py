"""The dialog that exports the profile, a list or the suggestions to a file."""

import re
from datetime import date
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from seatmate import InputError, SeatmateError
from seatmate.io.paths import expand_user_path
from seatmate.profiles.entries import BUILTIN_LISTS
from seatmate.session.export import (
    DEFAULT_SUGGESTION_COUNT,
    NOTHING_TO_SEND_MESSAGE,
    export_incrementally,
    export_list,
)
from seatmate.session.session import Session
from seatmate.transfer import exporter
from seatmate_tui.dialogs.base import Dialog
from seatmate_tui.widgets.settings_list import Setting, SettingsList
from seatmate_tui.widgets.virtual_list import VirtualList

_ADVICE_SECONDS = 20
_FILE_NAME_ENDINGS = {"letterboxd": "-letterboxd.csv", "text": ".txt", "markdown": ".md"}
_DEFAULT_PROMPT = "As CSV or JSON, all of a profile imports again whole. Filters narrow the others."
# It is no list name, because a name has no leading space.
_INCREMENTAL = " not on Letterboxd"


class ExportDialog(Dialog):
    def __init__(self, list_names: list[str]) -> None:
        super().__init__(
            "Export",
            _DEFAULT_PROMPT,
            "tab file · enter save",
        )
        choices = [
            Setting(
                "list_name",
                "What",
                (*BUILTIN_LISTS, *list_names, "suggestions", _INCREMENTAL),
                "all",
            ),
            Setting("output_format", "Format", exporter.FORMATS, "csv"),
        ]
        self._options, self._path_input = (
            SettingsList("export", choices, len(_INCREMENTAL)),
            Input(compact=True),
        )

    def compose_body(self) -> ComposeResult:
        yield from (self._options, self._path_input)

    def on_mount(self) -> None:
        self._update_file_name()

    @on(SettingsList.Changed)
    def _update_file_name(self) -> None:
        list_name, output_format = self._options.values.values()
        if is_incremental := list_name == _INCREMENTAL:
            list_name, output_format = str(date.today()), "letterboxd"
        is_published = output_format == "letterboxd" and (list_name == "all" or is_incremental)
        self._prompt.update(exporter.REVIEW_ADVICE if is_published else _DEFAULT_PROMPT)
        stem = "-".join(["seatmate", *re.findall(r"\w+", list_name)])
        ending = _FILE_NAME_ENDINGS.get(output_format, f".{output_format}")
        self._path_input.value = str(
            expand_user_path(self._path_input.value).parent / f"{stem}{ending}"
        )

    @on(Input.Submitted)
    @on(VirtualList.Selected)
    def _save_export(self) -> None:
        (list_name, output_format), view = self._options.values.values(), self.controller.view
        # The export of the whole profile is a backup, so the active filters do not apply.
        view = view.clear_filters() if list_name == "all" else view
        path = expand_user_path(self._path_input.value).absolute()

        def write_files(session: Session) -> list[Path]:
            if list_name == _INCREMENTAL:
                paths: list[Path] = []
                if not export_incrementally(
                    session, lambda texts: paths.extend(exporter.save_files(texts, path))
                ):
                    raise InputError(NOTHING_TO_SEND_MESSAGE)
                return paths
            texts = export_list(session, list_name, output_format, DEFAULT_SUGGESTION_COUNT, view)
            return exporter.save_files(texts, path)

        def report_paths(paths: list[Path]) -> None:
            self.controller.show_status(f"Wrote {', '.join(map(str, paths))}")
            if advice := exporter.get_export_advice(list_name, output_format):
                self.notify(advice, severity="warning", timeout=_ADVICE_SECONDS, markup=False)
            self.action_close()

        self.load(write_files, report_paths)

    def handle_load_error(self, error: SeatmateError) -> None:
        self.show_error(error)
