"""Selection of the reader for each format."""

from pathlib import Path

import pytest

from seatmate.transfer.readers import base, registry
from seatmate.transfer.records import History, Record, parse_identity
from seatmate.transfer.row_status import RowStatus
from support.factories import FARGO
from support.imports import EXPORTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_yields_same_history(linked_profile, import_text, name, encoding):
    pending = import_text(linked_profile, EXPORTS[name], encoding=encoding)
    assert linked_profile.recommender.ratings == {1: 4.5, 11: 0.5}
    assert [
        (entry.identity.title, entry.stars)
        for entry in linked_profile.get_unmatched_entries().values()
    ] == [("Past Lives", 4)]
    assert not any(entry.watchlist or entry.seen for entry in linked_profile.entries.values())
    assert pending.count_rows()[RowStatus.NOT_A_MOVIE] == len(pending.row_results) - 3
    assert import_text(linked_profile, EXPORTS[name], encoding=encoding).changed_count == 0
    linked_profile.undo()
    assert linked_profile.entries == {}


def test_registered_reader_is_used_by_importer_and_file_picker(profile, import_text, monkeypatch):
    reader = base.Reader(
        "Example",
        base.Syntax.TEXT,
        (".example",),
        can_read=lambda document, _: document.text.startswith("EXAMPLE "),
        read=lambda document, _: History(
            "Example", [Record(document.name, 1, parse_identity(document.text[8:]), seen=True)]
        ),
    )
    monkeypatch.setattr(registry, "READERS", (reader, *registry.READERS))
    assert ".example" in registry.list_file_suffixes()
    assert import_text(profile, "EXAMPLE Fargo (1996)", "a.example").format_name == "Example"
    assert profile.get_entry(FARGO).seen


def test_manual_lists_every_reader():
    manual = Path(__file__).parents[3] / "docs" / "importing.md"
    assert registry.format_reader_table() in manual.read_text(encoding="utf-8")
    assert {reader.name for reader in registry.READERS if reader.files} == set(
        registry.list_format_names()
    )
