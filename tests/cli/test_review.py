"""Corrections of matches with `seatmate review`."""

import io
import sys

import pytest

from seatmate_tui.cli.commands import review
from support.factories import ALIEN, FARGO, MATRIX

IMDB_HEADER = "Const,Your Rating,Date Rated,Title,Title Type,Year\n"


def read_ratings(cli, *options):
    return {row["movie_id"]: row["stars"] for row in cli.json("ratings", *options)}


@pytest.fixture(params=["title", "id"])
def import_rating(request, cli, tmp_path):
    """A function that imports a rating of Fargo, which matches by title or by IMDb id."""

    def write_and_import(score, day):
        path = tmp_path / "ratings.csv"
        if request.param == "id":
            path.write_text(f"{IMDB_HEADER}tt0116282,{score},{day},Fargo,Movie,1996\n")
        else:
            path.write_text(f"Title,Year,Rating,Date\nFargo,1996,{score}/10,{day}\n")
        assert cli("import", path).returncode == 0

    write_and_import(8, "2020-01-01")
    return write_and_import


def test_correction_survives_import_and_export(cli, import_rating, tmp_path):
    assert "Matched Fargo (1996) to Alien" in cli("review", "Fargo", "--to", "Alien (1979)").stdout
    assert read_ratings(cli) == {ALIEN: 4}
    cli("rate", "--id", FARGO, 1)
    import_rating(10, "2021-01-01")
    assert read_ratings(cli) == {ALIEN: 5, FARGO: 1}
    cli("export", path := tmp_path / "profile.json")
    cli("import", path, "--profile", "copy")
    assert read_ratings(cli, "--profile", "copy") == {ALIEN: 5, FARGO: 1}


def test_rejected_match_stays_unmatched_until_corrected(cli, import_rating):
    cli("review", "Fargo", "--none")
    import_rating(10, "2021-01-01")
    assert read_ratings(cli) == {None: 5}
    assert [row["status"] for row in cli.json("review", "--all")] == ["not matched"]
    cli("review", "Fargo", "--id", MATRIX)
    assert read_ratings(cli) == {MATRIX: 5}
    cli("undo")
    assert read_ratings(cli) == {None: 5}


def test_correction_of_selected_movie_does_not_capture_later_ratings(cli):
    cli("rate", "Fargo", 4)
    cli("review", "Fargo", "--id", ALIEN)
    cli("rate", "Fargo", 2)
    assert read_ratings(cli) == {ALIEN: 4, FARGO: 2}


def test_title_that_fits_several_movies_changes_nothing(cli):
    cli("rate", "Toy Story (1995)", 4)
    cli("rate", "Toy Story 2", 3)
    assert "Several of your films" in cli("review", "toy", "--id", ALIEN).stderr
    assert ALIEN not in read_ratings(cli)


def test_prompt_searches_and_then_selects(cli, import_rating, monkeypatch):
    monkeypatch.setattr(review, "is_interactive", lambda: True)
    monkeypatch.setattr(sys, "stdin", io.StringIO("alien 1979\n1\n"))
    assert "It is matched to Fargo (1996)" in cli("review", "Fargo").stderr
    assert read_ratings(cli) == {ALIEN: 4}
