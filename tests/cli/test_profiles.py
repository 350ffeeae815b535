"""The `seatmate profile` commands."""

import unicodedata

import pytest

from seatmate.profiles import registry
from seatmate.profiles.profile import Profile
from support.factories import ALIEN, FARGO, MATRIX


def read_ratings(cli, *options):
    return {movie["movie_id"]: movie["stars"] for movie in cli.json("ratings", *options)}


def test_missing_profile_is_reported_and_restored(cli, home):
    cli("rate", "Fargo", 4)
    (home / "profiles" / "default.sqlite3").unlink()
    for command in ("ratings", "undo"):
        assert "profile restore default" in cli(command).stderr
    assert cli("profile", "restore", "default").returncode == 0
    assert read_ratings(cli) == {FARGO: 4}


def test_backup_with_lost_entries_is_retained(cli, home):
    cli("rate", "Fargo", 4)
    cli("profile", "create", "other")
    cli("rate", "Alien", 2, "--profile", "other")
    (home / "profiles" / "other.sqlite3").replace(home / "profiles" / "default.sqlite3")
    cli("rate", "The Matrix", 5)
    newest, earlier = cli.json("profile", "backups", "default")
    assert (newest["films"], earlier["films"]) == (2, 1)
    cli("profile", "restore", "default", "--backup", earlier["backup"])
    assert read_ratings(cli) == {FARGO: 4}


@pytest.mark.parametrize("name", ["default", "kim"])
def test_restore_undoes_remove(cli, name):
    cli("profile", "create", name)
    cli("rate", "Fargo", 4, "--profile", name)
    cli("profile", "remove", name)
    assert [row["name"] for row in cli.json("profile", "list")] == ["default"]
    assert read_ratings(cli) == {}
    cli("profile", "restore", name)
    assert read_ratings(cli, "--profile", name) == {FARGO: 4}


def test_open_profile_loads_restored_contents(starter, cli):
    cli("rate", "Fargo", 4)
    with Profile(starter) as profile:
        profile.rate(ALIEN, 2)
        registry.restore_profile("default")
        profile.rate(MATRIX, 5)
        assert profile.recommender.ratings == {FARGO: 4, MATRIX: 5}
    assert read_ratings(cli) == {FARGO: 4, MATRIX: 5}


def test_rejected_or_dry_import_creates_no_profile(cli, tmp_path):
    (path := tmp_path / "kim.csv").write_text("Title,Rating\nFargo,4\n")
    assert "--scale" in cli("import", path, "--profile", "kim").stderr
    dry_run = cli("import", path, "--profile", "kim", "--scale", 5, "--dry-run")
    assert "would change 1 film" in dry_run.stdout
    assert registry.list_profile_names() == ["default"]


@pytest.mark.parametrize("name", ["राम", "Zoe\u0308"])
def test_profile_name_may_contain_combining_marks(cli, name):
    assert cli("profile", "create", name).returncode == 0
    cli("rate", "Fargo", 4, "--profile", name)
    assert read_ratings(cli, "--profile", unicodedata.normalize("NFC", name)) == {FARGO: 4}


def test_restore_undoes_remove_after_new_rating(cli):
    cli("rate", "Alien", 4)
    cli("profile", "remove", "default")
    cli("rate", "Fargo", 3)
    assert "with 1 film." in cli("profile", "restore", "default").stdout
    assert read_ratings(cli) == {ALIEN: 4}


def test_restore_fails_if_every_backup_equals_profile(cli):
    cli("rate", "Fargo", 3)
    result = cli("profile", "restore", "default")
    assert result.returncode == 1
    assert "nothing to restore" in result.stderr
