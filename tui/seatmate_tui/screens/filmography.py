"""The page that lists the movies of one director or actor."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.content import Content

from seatmate.session.browse import list_filmography
from seatmate.session.views import MovieSummary
from seatmate.util.text import format_count
from seatmate_tui.bindings import bind_key
from seatmate_tui.rows import make_movie_row
from seatmate_tui.screens.base import BACK_BINDING, Page
from seatmate_tui.widgets.explanation_panel import ExplanationPanel
from seatmate_tui.widgets.movie_list import MovieList
from seatmate_tui.widgets.movie_panel import MoviePanel


class FilmographyScreen(Page):
    BINDINGS = [
        bind_key(
            "f", "filter", "Suggest theirs", "Narrow your suggestions to this person", show=True
        ),
        BACK_BINDING,
    ]

    def __init__(self, person_name: str) -> None:
        super().__init__()
        self._person_name = person_name
        self._movie_list = MovieList("filmography", person_name, note=8)

    def compose_body(self) -> ComposeResult:
        yield from (self._movie_list, MoviePanel("movie"), ExplanationPanel("why"))

    def reload(self) -> None:
        worker = self._movie_list.load(
            lambda session: list_filmography(session, self._person_name), self._show_credits
        )
        if not len(self._movie_list.rows):
            self._movie_list.pending_load = worker

    def _show_credits(self, movie_credits: list[tuple[MovieSummary, bool]]) -> None:
        rows = [
            make_movie_row(summary, note=("director" if is_director else "cast", "dim"))
            for summary, is_director in movie_credits
        ]
        rated_count = sum(bool(summary.stars) for summary, _ in movie_credits)
        subtitle = f"{format_count(len(rows), 'film')}; you rated {rated_count}"
        self._movie_list.set_rows(rows)
        self._movie_list.border_subtitle = Content(subtitle)

    async def action_filter(self) -> None:
        """Restrict the suggestions to this person's movies, and show them."""
        view = self.controller.view
        self.controller.set_view(
            replace(view, filters=replace(view.filters, person=self._person_name))
        )
        await self.run_app_action("visit", "home")
