"""The diary's round trip with Letterboxd: import, sync, log and incremental export."""

import csv
import json
from datetime import date

import pytest

from seatmate.io import http
from support.factories import ALIEN, FARGO
from support.letterboxd import serve_member


@pytest.fixture
def member(monkeypatch):
    monkeypatch.setattr(http, "BACKOFF_SECONDS", ())
    with serve_member() as served:
        yield served


@pytest.fixture
def sync(cli, member):
    return lambda: cli("sync", "letterboxd", "ana", "--url", member.url)


def read_diary(cli, *options):
    keys = ("watched_date", "title", "stars", "rewatch", "note")
    return [tuple(row[key] for key in keys) for row in cli.json("diary", *options)]


def read_ratings(cli):
    return {row["title"]: row["stars"] for row in cli.json("ratings")}


def export_incrementally(cli):
    result = cli("export", "--format", "letterboxd", "--incremental")
    assert result.returncode == 0, result.stderr
    rows = csv.DictReader(result.stdout.splitlines(True), doublequote=False, escapechar="\\")
    return sorted(
        (r["Title"], r["Rating"], r.get("WatchedDate", ""), r.get("Review", "")) for r in rows
    )


def test_three_weeks_leave_every_viewing_exactly_once(cli, member, sync, tmp_path):
    member.log("Heat", 1995, "2025-02-20", 4, review="Long.\n\nWorth <i>every</i> minute.")
    member.log("Alien", 1979, "2025-03-01", 3)
    assert "2 viewings" in cli("import", member.write_export(tmp_path / "first.zip")).stdout
    assert export_incrementally(cli) == []

    member.log("Ocean's Eleven", 2001, "2025-03-04", 3.5)
    member.log("Past Lives", 2023, "2025-03-06", 5)
    output = sync().stdout
    assert "2 new viewings" in output and "Not in this catalog, but kept: 1 film" in output
    assert "New in your top 10" in output and "gap" not in output

    cli("log", "Fargo", 4.5, "--date", "2025-03-10", "--note", 'Oh "ya", <b> & all')
    cli("log", "Alien (1979)", 5, "--date", "2025-03-12")
    member.log("Alien", 1979, "2025-03-12", 5, is_rewatch=True)
    assert "Nothing new" in cli("sync").stdout
    cli("rate", "Toy Story (1995)", 2)
    assert export_incrementally(cli) == [
        ("Fargo", "4.5", "2025-03-10", 'Oh "ya", &lt;b> & all'),
        ("Toy Story", "2.0", "", ""),
    ]
    assert export_incrementally(cli) == []

    member.log(
        "Fargo", 1996, "2025-03-10", 4.5, review='Oh "ya", &lt;b> & all', published_at="2025-03-15"
    )
    member.log("Heat", 1995, "2025-03-18", 5, is_rewatch=True)
    assert "1 new viewing " in cli("sync").stdout
    member.log("Jaws", 1975, "2025-03-21")
    for _ in range(2):
        cli("import", member.write_export(tmp_path / "second.zip"))
        cli("sync")
    assert read_diary(cli) == [
        ("2025-03-21", "Jaws", None, False, ""),
        ("2025-03-18", "Heat", 5, True, ""),
        ("2025-03-12", "Alien", 5, True, ""),
        ("2025-03-10", "Fargo", 4.5, False, 'Oh "ya", <b> & all'),
        ("2025-03-06", "Past Lives", 5, False, ""),
        ("2025-03-04", "Ocean's Eleven", 3.5, False, ""),
        ("2025-03-01", "Alien", 3, False, ""),
        ("2025-02-20", "Heat", 4, False, "Long.\n\nWorth every minute."),
    ]
    assert export_incrementally(cli) == []
    assert all(
        path == "/ana/rss/" and "seatmate" in agent.lower() for path, agent in member.requests
    )


def test_sync_is_one_undo_step_and_keeps_the_name(cli, member, sync):
    cli("mark", "watchlist", "Fargo")
    member.log("Fargo", 1996, "2025-03-01", 4)
    member.log("Alien", 1979, "2025-03-02", 3)
    sync()
    assert cli.json("ratings", "--list", "watchlist") == []
    cli("undo")
    assert (read_diary(cli), read_ratings(cli)) == ([], {})
    assert len(cli.json("ratings", "--list", "watchlist")) == 1
    assert "2 new viewings" in cli("sync").stdout


def test_sync_keeps_newer_local_rating(cli, member, sync):
    cli("rate", "Fargo", 2)
    cli("rate", "Alien", 2)
    member.log("Fargo", 1996, "2025-03-01", 5)
    member.log("Alien", 1979, str(date.today()), 5, published_at="2025-03-02")
    assert "later rating here is kept for Fargo (1996) and Alien (1979)" in sync().stdout
    assert read_ratings(cli) == {"Fargo": 2, "Alien": 2}
    assert export_incrementally(cli) == [("Alien", "2.0", "", ""), ("Fargo", "2.0", "", "")]


def test_local_edits_and_deletions_survive_sync_and_import(cli, member, sync, tmp_path):
    member.log("Fargo", 1996, "2025-03-01", 4, review="Remote")
    member.log("Alien", 1979, "2025-03-02", 3)
    sync()
    cli("diary", "edit", "Fargo", "--date", "2025-02-27", "--stars", 5, "--note", "Local")
    cli("diary", "delete", "Alien")
    cli("unrate", "Alien")
    assert "Nothing new" in sync().stdout
    assert read_ratings(cli) == {"Fargo": 5}
    cli("import", member.write_export(tmp_path / "export.zip"))
    assert read_diary(cli) == [("2025-02-27", "Fargo", 5, False, "Local")]


def test_remote_edit_updates_viewing(cli, member, sync):
    entry = member.log("Fargo", 1996, "2025-03-01", 3, published_at="2025-03-05")
    sync()
    entry.watched_date, entry.stars, entry.review = "2025-03-02", 4, "Added later"
    assert "1 updated film" in sync().stdout
    assert read_diary(cli) == [("2025-03-02", "Fargo", 4, False, "Added later")]
    assert read_ratings(cli) == {"Fargo": 4}


def test_two_viewings_on_one_day_stay_two(cli, member, sync, tmp_path):
    member.log("Fargo", 1996, "2025-03-01", 3)
    member.log("Fargo", 1996, "2025-03-01", 4, is_rewatch=True)
    cli("import", member.write_export(tmp_path / "export.zip"))
    sync()
    assert [stars for _, _, stars, _, _ in read_diary(cli)] == [4, 3]


def test_viewing_under_another_title_is_not_duplicated(cli, member, sync):
    cli("log", "--id", 260, 5, "--date", "2025-03-01")
    member.log("Star Wars", 1977, "2025-03-01", 5)
    assert "Nothing new" in sync().stdout
    cli("diary", "delete", "--id", 260)
    sync()
    assert read_diary(cli) == []


def test_series_is_skipped_and_undated_review_only_rates(cli, member, sync):
    member.log("Fargo", 1996, "2025-03-01", 5, extra_xml="<tmdb:tvId>275</tmdb:tvId>")
    member.log("Alien", 1979, "", 4, review="Undated", published_at="2025-03-02")
    assert "series" in sync().stdout
    assert (read_diary(cli), read_ratings(cli)) == ([], {"Alien": 4})


def test_gap_is_reported_until_feed_overlaps(cli, member, sync):
    for number in range(60):
        member.log(f"Invented Title {number}", 2020, "2025-03-01")
    assert "may be a gap" in sync().stdout
    member.log("Fargo", 1996, "2025-03-02")
    assert "gap" not in sync().stdout


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ((404, b"<html>Not found</html>"), "has no member 'ana'"),
        ((200, b"<!DOCTYPE html><html><body>Back soon</body></html>"), "maintenance"),
        ((503, b"<html>Back soon</html>"), "answered 503"),
        ((200, b""), "not a feed"),
        ((200, b'<rss version="2.0"><channel></channel></rss>'), "no diary entries"),
        ((200, b'<rss version="2.0"><channel><item><title>Far'), "incomplete"),
        ((200, b'<rss version="2.0"><channel><title>&#xD800;'), "invalid characters"),
        ((200, b'<rss version="2.0"><channel><title>&#99999999999;'), "invalid characters"),
    ],
)
def test_unusable_feed_changes_nothing(cli, member, sync, home, response, expected):
    member.response = response
    result = sync()
    assert (result.returncode, expected in result.stderr) == (1, True)
    assert not list(home.glob("profiles/*.sqlite3"))


def test_unreachable_server_is_reported(cli, member):
    with serve_member() as stopped:
        pass
    assert "out of reach" in cli("sync", "letterboxd", "ana", "--url", stopped.url).stderr


@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_export_round_trips_diary_but_not_sync_address(cli, member, tmp_path, suffix):
    member.log("Heat", 1995, "2025-03-01", 4, review="Remote")
    cli("sync", "letterboxd", "ana", "--url", member.url, "--at-launch")
    cli("log", "Fargo", "--date", "2025-03-02", "--note", '=1+1 [red]"é"\n\n\\ 映画')
    cli("log", "Fargo", 3, "--date", "2025-03-02", "--again")
    cli("export", path := tmp_path / f"export.{suffix}")
    for _ in range(2):
        result = cli("import", path, "--profile", "copy")
        assert result.returncode == 0, result.stderr
    assert read_diary(cli, "--profile", "copy") == read_diary(cli)
    assert len(read_diary(cli)) == 3
    document = json.loads(cli("export", "--format", "json", "--profile", "copy").stdout)
    assert document["seatmate"] == 3
    assert document["preferences"]["sync:letterboxd"] == {
        "user": "ana",
        "base_url": "https://letterboxd.com",
        "at_launch": False,
    }


def test_rows_count_as_sent_only_once_written(cli, tmp_path):
    cli("log", "Fargo", 4, "--note", "=1+1")
    (path := tmp_path / "taken.csv").write_text("existing")
    assert cli("export", path, "--format", "letterboxd", "--incremental").returncode == 1
    expected = [("Fargo", "4.0", str(date.today()), " =1+1")]
    assert export_incrementally(cli) == expected
    cli("undo")
    assert export_incrementally(cli) == expected


def test_trakt_and_netflix_histories_import_once(cli, tmp_path):
    plays = [
        {
            "id": number,
            "watched_at": f"{day}T12:00:00.000Z",
            "type": "movie",
            "movie": {"title": "Fargo", "year": 1996},
        }
        for number, day in enumerate(["2025-03-20", "2025-01-15"], 1)
    ]
    (tmp_path / "history.json").write_text(json.dumps(plays))
    (tmp_path / "NetflixViewingHistory.csv").write_text(
        "Title,Date\nAlien,3/25/25\nAlien,3/25/25\nFargo,3/20/25\n"
    )
    for name in ("history.json", "NetflixViewingHistory.csv") * 2:
        assert cli("import", tmp_path / name).returncode == 0
    assert [
        (row["movie_id"], row["watched_date"], row["rewatch"]) for row in cli.json("diary")
    ] == [
        (ALIEN, "2025-03-25", False),
        (FARGO, "2025-03-20", True),
        (FARGO, "2025-01-15", False),
    ]


def test_export_for_letterboxd_warns_that_notes_are_published(cli):
    cli("rate", "Alien", 4)
    assert "public" not in cli("export", "--format", "letterboxd").stderr
    cli("log", "Fargo", "--note", "Private")
    assert "public reviews" in cli("export", "--format", "letterboxd").stderr


@pytest.mark.parametrize("is_feed_first", [True, False])
def test_remote_date_change_between_feed_and_export_is_one_viewing(
    cli, member, sync, tmp_path, is_feed_first
):
    def import_export():
        cli("import", member.write_export(tmp_path / "export.zip"))

    for title in ("Invented One", "Invented Two", "Invented Three", "Invented Four"):
        member.log(title, 2020, "2024-01-01")
    entry = member.log("Fargo", 1996, "2025-03-01", 3, published_at="2025-03-05")
    first, second = (sync, import_export) if is_feed_first else (import_export, sync)
    first()
    entry.watched_date = "2025-03-03"
    second()
    assert read_diary(cli, "--year", 2025) == [("2025-03-03", "Fargo", 3, False, "")]
