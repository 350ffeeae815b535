from seatmate.profiles import registry
from support.app_driver import run_app
from support.owned_list import add_owned_list


async def test_query_filters_random_pick_and_similar_movies(rated_profile):
    add_owned_list(rated_profile)
    async with run_app(size=(80, 24)) as app:
        await app.send_key_burst("/", *"1970s hor")
        await app.press_keys("right")
        await app.send_key_burst(*" from:owned", "enter", "T")
        assert "Tonight: Jaws (1975)" in app.get_text()
        assert "Only: Horror, 1970s, from owned" in app.get_text()
        await app.press_keys("R")
        assert "like Jaws" in app.get_text()
        await app.press_keys("F")
        assert "Only:" not in app.get_text()
        assert len(app.app.focused.rows) > 20


async def test_guest_ratings_are_used_and_not_saved(rated_profile):
    async with run_app(size=(80, 24)) as app:
        await app.press_keys("g", "+", "enter", "enter")
        assert len(app.app.focused.rows) > 10
        await app.press_keys("/")
        await app.send_key_burst(*"alien", "enter", "1")
        await app.press_keys("escape")
        assert "guest 1" in " ".join(app.get_text("#likeness").replace("│", " ").split())
        assert app.get_text("#who").count("‹ yes ›") == 2
        assert len(app.ratings) == 3
    assert registry.list_profile_names() == ["default"]


async def test_loading_list_does_not_show_empty_message(rated_profile):
    async with run_app() as app:
        with app.block_worker():
            await app.post_keys("y")
            await app.wait_for_text("Loading…")
            assert "No ratings" not in app.get_text()
        await app.wait_for_text("The Matrix")
