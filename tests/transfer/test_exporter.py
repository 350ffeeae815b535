"""The export formats."""

import csv
import io
import json

import pytest

from seatmate import Settings
from seatmate.profiles import registry
from seatmate.profiles.profile import Profile
from seatmate.transfer import exporter, review
from support.imports import EXPORTS, LETTERBOXD_HEADER


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_complete_export_round_trips(linked_profile, linked_dataset, import_text, output_format):
    import_text(linked_profile, EXPORTS["imdb 2024"])
    import_text(
        linked_profile,
        f"{LETTERBOXD_HEADER},Rating\n2022-01-01,Crash,2004,u,3\n2022-01-01,'@home,2020,u,3\n",
    )
    review.resolve_match(linked_profile, review.list_ambiguous_matches(linked_profile)[0], 6)
    linked_profile.mark(9, "hidden", True)
    linked_profile.mark(1, "watchlist", True)
    linked_profile.mark(10, "seen", True)
    linked_profile.set_attributes((1, 2, 3, 4, -5))
    linked_profile.set_attributes((0, 0, 0, 0, 1), 7)
    linked_profile.set_settings(Settings("pearson"))
    registry.create_profile("copy")
    with Profile(linked_dataset, "copy") as copy:
        import_text(
            copy,
            *exporter.export_entries(linked_profile, "all", output_format),
            f"all.{output_format}",
        )
        assert set(copy.entries.values()) == set(linked_profile.entries.values())
        assert copy.preferences.keys() - linked_profile.preferences.keys() == {
            "import:values:Seatmate"
        }
        assert {
            name: copy.preferences[name] for name in linked_profile.preferences
        } == linked_profile.preferences


def test_json_export_of_one_list_is_importable_array(linked_profile, import_text):
    linked_profile.rate(7, 2.5)
    (text,) = exporter.export_entries(linked_profile, "ratings", "json")
    assert [(movie["movie_id"], movie["stars"]) for movie in json.loads(text)] == [(7, 2.5)]
    linked_profile.undo()
    import_text(linked_profile, text, "ratings.json")
    assert linked_profile.recommender.ratings == {7: 2.5}


def test_formula_in_title_is_escaped(linked_profile):
    linked_profile.rate(9, 4)
    for output_format in ("csv", "letterboxd"):
        cells = [
            cell
            for row in csv.reader(
                io.StringIO(*exporter.export_entries(linked_profile, "all", output_format))
            )
            for cell in row
        ]
        assert any(cell.startswith("'=SUM") for cell in cells)


def test_letterboxd_export_escapes_quotes_and_splits_files(
    linked_profile, import_text, monkeypatch
):
    linked_profile.rate(10, 3.5)
    linked_profile.rate(1, 2)
    linked_profile.mark(7, "watchlist", True)
    (text,) = exporter.export_entries(linked_profile, "all", "letterboxd")
    assert '"The \\"Human\\" Factor"' in text
    assert [
        result.record.identity.title for result in import_text(linked_profile, text).row_results
    ] == [
        'The "Human" Factor',
        "Heat",
    ]
    monkeypatch.setattr(exporter, "MAX_LETTERBOXD_BYTES", 100)
    assert [
        part.count("\n") for part in exporter.export_entries(linked_profile, "all", "letterboxd")
    ] == [2, 2]


@pytest.mark.parametrize("title", ["+1", "-30-", "@Home"])
def test_letterboxd_export_keeps_harmless_title(profile, import_text, title):
    import_text(profile, f"Title,Year,Rating\n{title},2013,4/5\n")
    assert f",,{title},2013,4.0" in exporter.export_entries(profile, "all", "letterboxd")[0]
