"""Encodings, workbooks, limits, and the refusal of unknown structured files."""

import json
from datetime import date

import pytest

from seatmate import InputError
from seatmate.transfer import documents
from seatmate.transfer.importer import Import
from seatmate.transfer.options import AmbiguousInputError
from support.factories import FARGO
from support.import_samples import get_states, write_workbook
from support.imports import import_path


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1251", "Брат"),
        ("cp1250", "Człowiek z żelaza"),
        ("cp1253", "Κυνόδοντας"),
        ("mac_roman", "Amélie"),
        ("cp932", "七人の侍"),
        ("gb18030", "霸王别姬"),
    ],
)
def test_legacy_encoding_requires_option(profile, import_text, encoding, title):
    text = f"Title,Rating\n{title},8/10\n"
    with pytest.raises(AmbiguousInputError, match="--encoding") as raised:
        import_text(profile, text, encoding=encoding)
    choices = raised.value.choices
    assert any(label.startswith(title) and choices[label] == encoding for label in choices)
    assert profile.entries == {}


def test_explicit_encoding_is_used_and_named(profile, tmp_path):
    (path := tmp_path / "a.csv").write_bytes("Title,Rating\nБрат,8/10\n".encode("cp1251"))
    pending = Import(profile, path, encoding="windows-1251")
    assert pending.row_results[0].record.identity.title == "Брат"
    assert pending.notes[-1].startswith("Encoding: cp1251.")
    for encoding in ("utf-8", "klingon", "rot13"):
        with pytest.raises(InputError, match=encoding):
            Import(profile, path, encoding=encoding)


@pytest.mark.parametrize("title", ["Alien³", "WALL·E", "8½", "Ocean’s Eleven", "¿Quién?", "Häxan"])
def test_western_text_is_accepted_and_named(profile, import_text, title):
    pending = import_text(profile, f"Title,Rating\n{title},8/10\n", encoding="cp1252")
    assert pending.row_results[0].record.identity.title == title
    assert "Windows-1252" in pending.notes[-1]


def test_workbook_cells_keep_their_values(profile, tmp_path):
    rows = [
        ["My films"],
        [],
        ["Title", "Year", "Rating", "Date"],
        ["Fargo", 1996, 4.5, date(2024, 4, 3)],
    ]
    sheets = {"Notes": [["Buy popcorn"]], "Films": [*rows, [300, 2006, 2]]}
    pending = import_path(profile, write_workbook(tmp_path / "films.xlsx", sheets))
    assert get_states(profile) == {"Fargo": "4.5", "300": "2"}
    assert profile.get_entry(FARGO).rated_at == 1712102400
    assert [result.record.line_number for result in pending.row_results] == [4, 5]
    assert "Left behind: 1 other sheet." in pending.notes


def test_several_sheets_require_option(profile, tmp_path):
    sheets = {
        "Seen": [["Title", "Year"], ["Fargo", 1996]],
        "To watch": [["Title", "Year"], ["Jaws", 1975]],
    }
    path = write_workbook(tmp_path / "films.xlsx", sheets)
    with pytest.raises(AmbiguousInputError, match='--sheet "Seen" or --sheet "To watch"'):
        Import(profile, path)
    for name in ("seen", "To watch"):
        import_path(profile, path, sheet=name)
    assert get_states(profile) == {"Fargo": "seen", "Jaws": "watchlist"}


def test_workbook_with_distant_cell_is_rejected(profile, tmp_path):
    rows = [["Title"], *[[]] * 20_000, [None] * 600 + ["x"]]
    with pytest.raises(InputError, match="too large"):
        Import(profile, write_workbook(tmp_path / "films.xlsx", {"Films": rows}))


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("a.xml", "<shelf>\n<actor>\n<name>Fargo</name>\n</actor>\n</shelf>"),
        ("a.txt", "<!DOCTYPE html>\n<html>\n<p>Fargo<br>\n"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "Fargo">]><movie><title>&b;</title></movie>'),
        ("a.json", '[{"name": "Fargo"}]'),
        ("a.txt", '["Fargo",\n"Jaws"]'),
        ("a.txt", "films:\n  - name: Fargo\n    year: 1996\n"),
        ("a.yaml", "- Fargo\n"),
        ("a.txt", "[film]\nname = Fargo\nyear = 1996\n"),
        ("a.csv", "Name,Movie 1,Movie 2\nAl,Fargo,Jaws\n"),
    ],
)
def test_unknown_structured_file_is_rejected(profile, import_text, file_name, text):
    with pytest.raises(InputError, match=r"Seatmate knows|not valid XML|survey"):
        import_text(profile, text, file_name, as_list="seen")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("Title,Rating\r" + "a,1\r" * 101, "102 rows"),
        (json.dumps({"seatmate": 2, "films": [{"title": "a"}] * 101}), "101 rows"),
        ("<videodb>" + "<movie/>" * 101 + "</videodb>", "101 rows"),
        ("[" * 50_000 + "]" * 50_000, "nested"),
        ('{"seatmate": 2, "films": [{"title": ' + "[" * 50_000 + "]" * 50_000 + "}]}", "nested"),
    ],
    ids=["CR", "native", "XML", "array", "title"],
)
def test_limit_gives_one_line(profile, import_text, monkeypatch, text, expected_message):
    monkeypatch.setattr(documents, "MAX_ROW_COUNT", 100)
    with pytest.raises(InputError, match=rf"\A.*{expected_message}.*\Z"):
        import_text(profile, text)
