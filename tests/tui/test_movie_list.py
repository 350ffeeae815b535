"""Tests of the keys that act on the movie at a list's cursor."""

import asyncio
import os

import pytest

from seatmate.session.browse import get_list_memberships
from seatmate_tui.widgets.catalog_browser import CatalogBrowser
from support.app_driver import run_app
from support.factories import FARGO


async def test_rated_suggestion_is_pinned_until_cursor_moves(rated_profile):
    first, second = rated_profile.recommender.suggest(2)
    async with run_app() as driver:
        await driver.press_keys("2", "4", ".")
        assert driver.ratings[first.movie_id] == 4.5
        assert len(driver.ratings) == 4
        await driver.press_keys("down")
        visible_ids = [row.movie_id for row in driver.app.focused.rows]
        assert first.movie_id not in visible_ids
        assert second.movie_id in visible_ids


async def test_fuzzy_match_is_labeled_and_requires_confirmation(starter):
    async with run_app() as driver:
        await driver.send_key_burst("/", *"swades", "enter", "4", ".")
        assert "guess: Fifty Shades" in driver.get_text("#catalog")
        assert driver.ratings == {}
        await driver.press_keys("4")
        assert list(driver.ratings.values()) == [4]


async def test_rating_waits_for_load_that_replaces_pending_load(starter):
    async with run_app() as driver:
        browser = driver.app.home.query_one(CatalogBrowser)
        with driver.block_worker():
            await driver.post_keys("/", *"fargo", "enter")
            rating_task = asyncio.create_task(browser.movie_list.action_rate(4))
            await asyncio.sleep(0.01)
            browser.reload()
            await asyncio.sleep(0.01)
        await rating_task
        await driver.wait_until_idle()
        assert driver.ratings == {FARGO: 4}


async def test_cursor_moves_during_reload_of_same_list(rated_profile):
    async with run_app() as driver:
        await driver.press_keys("y")
        with driver.block_worker():
            driver.app.page.reload()
            assert driver.app.focused.pending_load.is_finished
            await driver.post_keys("down")
            assert driver.app.focused.cursor_index == 1


async def test_creating_list_with_existing_name_keeps_movie_on_it(rated_profile):
    async with run_app() as driver:
        movie_id = driver.app.focused.current_row.movie_id
        await driver.press_keys("L", *"own", "enter")
        await driver.press_keys("L", "down", "enter", *"own", "enter")
        assert get_list_memberships(driver.app.controller.session, movie_id) == {"own": True}


async def test_url_is_displayed_and_browser_does_not_block(
    linked_dataset_directory, monkeypatch, tmp_path
):
    os.mkfifo(fifo_path := tmp_path / "opened-url")
    # This browser blocks until the test reads from the FIFO.
    monkeypatch.setenv("BROWSER", f"sh -c 'echo %s > {fifo_path}'")
    expected_url = "https://www.imdb.com/title/tt0000107/"
    async with run_app(linked_dataset_directory) as driver:
        await driver.send_key_burst("/", *"roma", "enter", "b")
        assert expected_url in driver.get_text()
        await driver.press_keys("enter")
    assert fifo_path.read_text().strip() == expected_url


@pytest.mark.parametrize("stars", "15")
async def test_rating_down_list_never_skips_movie(rated_profile, stars):
    async with run_app() as driver:
        movie_list, passed_ids = driver.app.focused, []
        for keys in [["down"]] * 4 + [[stars, "down"]] * 5:
            passed_ids.append(movie_list.current_row.movie_id)
            await driver.press_keys(*keys)
            rows_above = movie_list.rows[: movie_list.cursor_index]
            assert {row.movie_id for row in rows_above} <= set(passed_ids)
            assert movie_list.current_row.movie_id not in passed_ids


async def test_like_key_toggles_like(rated_profile):
    async with run_app() as driver:
        movie_id, session = driver.app.focused.current_row.movie_id, driver.app.controller.session
        await driver.press_keys("H")
        assert "♥like" in driver.get_text("#movie")
        await driver.press_keys("H")
        assert not session.profile.get_entry(movie_id).liked


async def test_header_stays_visible_and_is_not_a_row(rated_profile):
    async with run_app(size=(80, 24)) as driver:
        await driver.press_keys("n", "end")
        lines = driver.get_text("#users").splitlines()
        assert "Weight" in lines[1]
        assert "▸" in lines[-2]
        await driver.press_keys("home")
        await driver.pilot.click("#users", offset=(5, 3))
        assert driver.app.focused.cursor_index == 1
