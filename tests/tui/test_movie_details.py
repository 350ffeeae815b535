import pytest

from support.app_driver import run_app
from support.wiki_records import build_starter_records, install_records


@pytest.fixture
def wiki(starter, rated_profile):
    install_records(build_starter_records(starter))


async def test_panel_starts_with_synopsis_and_dialog_has_all_of_it(wiki):
    async with run_app(size=(80, 24)) as app:
        await app.send_key_burst("/", *"alien 1979", "enter")
        panel_text = app.get_text("#movie")
        assert "The crew of a towing ship" in panel_text.splitlines()[1]
        for expected in ("English · United Kingdom", "From Wikipedia", "x hide"):
            assert expected in panel_text
        await app.press_keys("I")
        for expected in ("[b]something", "CC BY-SA", "Series: Alien, part 1"):
            assert expected in app.get_text("#details")


async def test_filter_bar_shows_parsed_query_and_dialog_keeps_it(wiki):
    async with run_app(size=(100, 30)) as app:
        await app.send_key_burst("/", *"series:alien english age:18", "enter")
        expected = "Only: series alien, in English, for age 18"
        await app.wait_for_text(expected)
        await app.press_keys("f", "escape")
        assert expected in app.get_text()
        await app.press_keys("F")
        await app.send_key_burst("/", *"series:alien age:18", "enter")
        await app.wait_for_text("(1 film with no age rating left out)")


async def test_details_without_data_show_download_hint(rated_profile):
    async with run_app() as app:
        await app.press_keys("I")
        assert "Wikidata would add synopses" in app.get_text("#details")
