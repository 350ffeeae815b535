"""Export of a session's lists."""

import pytest

from seatmate.profiles import lists
from seatmate.profiles.profile import Profile
from seatmate.session.export import export_list
from seatmate.session.views import ViewOptions
from seatmate.transfer import exporter
from seatmate.transfer.importer import Import
from support.factories import ALIEN, FARGO


@pytest.mark.parametrize("output_format", ["csv", "json"])
def test_lists_and_likes_round_trip(session, starter, tmp_path, output_format):
    lists.put(session.profile, ALIEN, '=Sci-fi, "old" 1')
    lists.make(session.profile, "123")
    (likes := tmp_path / "some.txt").write_text("Fargo")
    Import(session.profile, likes, as_list="liked").commit()
    path = tmp_path / f"all.{output_format}"
    exporter.save_files(export_list(session, "all", output_format, 0, ViewOptions()), path)
    with Profile(starter, "other", create_if_missing=True) as other:
        Import(other, path).commit()
        assert other.get_list_names() == session.profile.get_list_names()
        assert list(other.entries.values()) == list(session.profile.entries.values())
        assert other.get_entry(FARGO).liked
