import pytest

from seatmate.profiles import registry
from seatmate.session.session import Session
from support.owned_list import JAWS, add_owned_list


@pytest.fixture
def session(starter, rated_profile):
    with Session(starter) as session:
        add_owned_list(session.profile)
        yield session


def test_all_commands_accept_the_same_filters(session, cli):
    options = "--from", "owned", "--not-from", "watchlist", "--years", "1970s", "--unseen"
    for command in (["suggest"], ["search"], ["ratings", "--list", "all"], ["similar", "Aliens"]):
        assert [record["movie_id"] for record in cli.json(*command, *options)] == [JAWS]
    assert len(cli.json("search", "1970s", "from:owned")) == 3
    assert len(cli.json("suggest", "--from", "owned", "--pick")) == 1
    assert "There are: watchlist, owned" in cli("suggest", "--from", "shelf").stderr


def test_guest_export_is_used_and_not_saved(session, cli, tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text("Title,Year,Rating (1-5)\nJaws,1975,5\nAlien,1979,1\n")
    result = cli("suggest", "--guest", path, "--from", "owned", "--format", "csv")
    assert "Aliens" in result.stdout
    assert "Jaws" not in [line.split(",")[1] for line in result.stdout.splitlines() if "," in line]
    assert "Alien (1979): default 4.5, guest 1" in result.stderr
    assert (registry.list_profile_names(), session.refresh()) == (["default"], False)
