"""The dialog that logs or edits a viewing."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label, TextArea

from seatmate import InputError
from seatmate.profiles.diary import validate_viewing
from seatmate.profiles.viewings import Viewing
from seatmate.session.diary import parse_viewing_date
from seatmate.transfer.scales import parse_rating
from seatmate_tui.bindings import bind_key
from seatmate_tui.dialogs.base import Dialog
from seatmate_tui.widgets.inputs import TextField

_REWATCH_ANSWERS = {"y": True, "yes": True, "n": False, "no": False, "": False}


class NoteArea(TextArea):
    """A text area that consumes every printable key. Textual's passes "/" on to the bindings."""

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key == "slash" or super().check_consume_key(key, character)


class ViewingDialog(Dialog):
    """Calls `on_submit` with a validated copy of `viewing` that has the fields' values."""

    AUTO_FOCUS = "#stars"
    BINDINGS = [
        bind_key("enter", "submit", ""),
        bind_key("tab", "app.focus_next", ""),
        bind_key("shift+tab", "app.focus_previous", ""),
    ]

    def __init__(
        self, title: str, viewing: Viewing, on_submit: Callable[[Viewing], object]
    ) -> None:
        super().__init__(title, "", "tab next · enter save")
        self._viewing, self._callback = viewing, on_submit
        stars = f"{viewing.stars:g}" if viewing.stars else ""
        self._stars = TextField(stars, "0.5 to 5, or none", id="stars", compact=True)
        self._date = TextField(str(viewing.watched_date), "2026-03-14, or yesterday", compact=True)
        self._rewatch = TextField("yes" if viewing.is_rewatch else "no", "yes or no", compact=True)
        self._note = NoteArea(viewing.note, compact=True, highlight_cursor_line=False)

    def compose_body(self) -> ComposeResult:
        fields = {
            "Stars": self._stars,
            "Note": self._note,
            "Date": self._date,
            "Rewatch": self._rewatch,
        }
        for label, field in fields.items():
            yield Horizontal(Label(label), field, classes="field")

    def action_submit(self) -> None:
        if not self.is_active:
            return
        try:
            viewing = self._read_fields()
        except InputError as error:
            self.show_error(error)
        else:
            self.dismiss()
            self._callback(viewing)

    def _read_fields(self) -> Viewing:
        stars_text, rewatch_text = self._stars.value.strip(), self._rewatch.value.strip().lower()
        rating = parse_rating(stars_text) if stars_text not in ("", "none") else (None, None)
        if rating is None or rating[1] not in (None, 5):
            raise InputError(f"Stars run from 0.5 to 5, in halves, not {stars_text!r}.")
        if rewatch_text not in _REWATCH_ANSWERS:
            raise InputError(f"Rewatch is yes or no, not {rewatch_text!r}.")
        viewing = replace(
            self._viewing,
            watched_date=parse_viewing_date(self._date.value),
            stars=rating[0],
            is_rewatch=_REWATCH_ANSWERS[rewatch_text],
            note=self._note.text,
        )
        return validate_viewing(viewing, self._viewing)
