"""The dialog that shows what a sync brought."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from seatmate.session.diary import SyncReport
from seatmate_tui.bindings import bind_key
from seatmate_tui.dialogs.base import Dialog


class SyncReportDialog(Dialog):
    BINDINGS = [bind_key("enter", "close", "")]

    def __init__(self, report: SyncReport) -> None:
        super().__init__("Letterboxd", report.format_headline())
        self._text = "\n".join([*report.iter_effects(), "", *report.iter_arrivals()])

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text, markup=False), id="report")
