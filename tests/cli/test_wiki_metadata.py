import pytest

from seatmate.datasets.wiki.records import WikiRecord
from support.wiki_records import ALIEN_SYNOPSIS, build_starter_records, install_records

FARGO_IMDB_ID = 116282


@pytest.fixture
def wiki(starter):
    install_records(build_starter_records(starter))


def list_titles(cli, *arguments):
    return [record["title"] for record in cli.json(*arguments)]


def test_show_opens_with_credited_synopsis(cli, wiki):
    text = " ".join(cli("show", "Alien (1979)").stdout.split())
    assert text.startswith(
        f"Alien (1979) {ALIEN_SYNOPSIS} (Wikipedia, CC BY-SA) Language English "
        "Country United Kingdom, United States Series Alien, part 1 "
    )
    assert "Alien, part 2, after Alien (1979)" in cli("show", "Aliens").stdout
    record = cli.json("show", "Alien (1979)")
    assert (record["title"], record["year"], record["synopsis"]) == ("Alien", 1979, ALIEN_SYNOPSIS)
    assert (record["languages"], len(record["countries"])) == (["English"], 2)
    assert record["synopsis_source"].startswith("https://en.wikipedia.org/wiki/Alien")
    assert "United Kingdom|United States" in cli("show", "Alien (1979)", "--format", "csv").stdout


def test_new_records_are_joined_at_next_launch(cli, wiki):
    assert cli.json("show", "Fargo")["synopsis"] == ""
    install_records({FARGO_IMDB_ID: WikiRecord(synopsis="A kidnapping goes wrong.")})
    assert cli.json("show", "Fargo")["synopsis"] == "A kidnapping goes wrong."


def test_suggest_takes_query_words_and_shows_their_meaning(cli, wiki):
    assert list_titles(cli, "suggest", "french", "60s") == ["Breathless"]
    assert "Only: in French, 1960s" in cli("suggest", "french", "60s").stderr
    assert list_titles(cli, "suggest", "time", "loop") == ["Groundhog Day"]
    assert "Only: about heist, unseen" in cli("search", "heist", "not:seen").stderr


def test_filter_options(cli, wiki):
    assert list_titles(cli, "suggest", "--language", "Korean", "--country", "Korea") == ["Old Boy"]
    assert list_titles(cli, "suggest", "--keyword", "heists", "--keyword", "Paris") == ["Rififi"]


def test_viewer_age_reports_uncertified_count(cli, wiki):
    options = "--viewer-age", 9, "--series", "Alien"
    assert "1 film with no age rating left out" in cli("suggest", *options).stderr
    assert set(list_titles(cli, "suggest", "--viewer-age", 9)) == {"Toy Story", "Groundhog Day"}
    for title in ("Fargo", "Casablanca", "Groundhog Day"):
        cli("rate", title, 4)
    assert "2 films with no age rating left out" in cli("ratings", "--viewer-age", 9).stderr


@pytest.mark.parametrize(
    ("command", "expected_status"),
    [("show Fargo", 0), ("suggest heist", 0), ("suggest korean", 1), ("suggest --viewer-age 9", 1)],
)
def test_hint_without_data(cli, command, expected_status):
    result = cli(*command.split())
    assert result.returncode == expected_status
    assert result.stderr.count("seatmate facts get wiki") == 1
