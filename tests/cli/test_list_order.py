"""A named list keeps the order of its file, or else of addition."""

import pytest

TITLES = ["Jaws (1975)", "Zzyzx Road Home (2026)", "Alien (1979)", "Fargo (1996)"]


def read_titles(cli, name="shelf", *options):
    return [
        f"{row['title']} ({row['year']})" for row in cli.json("ratings", "--list", name, *options)
    ]


def import_titles(cli, path, titles):
    path.write_text("\n".join(titles))
    assert cli("import", path, "--as-list", "shelf").returncode == 0


def test_added_movies_keep_order_through_rename(cli):
    cli("rate", "Fargo", 5)
    for title in ("Jaws (1975)", "Alien (1979)", "Fargo (1996)", "Jaws (1975)"):
        cli("list", "add", "shelf", title)
    cli("list", "add", "shelf", "Alien (1979)", "--off")
    cli("list", "add", "shelf", "Alien (1979)")
    cli("list", "rename", "shelf", "rack")
    assert read_titles(cli, "rack") == ["Jaws (1975)", "Fargo (1996)", "Alien (1979)"]


def test_import_follows_file_order_and_keeps_additions(cli, tmp_path):
    cli("rate", "Fargo", 5)
    import_titles(cli, tmp_path / "films.txt", TITLES)
    cli("list", "add", "shelf", "Heat (1995)")
    assert read_titles(cli) == [*TITLES, "Heat (1995)"]
    import_titles(cli, tmp_path / "films.txt", TITLES[::-1])
    assert read_titles(cli) == [*TITLES[::-1], "Heat (1995)"]


@pytest.mark.parametrize("list_name", ["all", "shelf"])
@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_export_keeps_order(cli, tmp_path, list_name, suffix):
    cli("rate", "Fargo", 5)
    import_titles(cli, tmp_path / "films.txt", TITLES)
    cli("export", path := tmp_path / f"export.{suffix}", "--list", list_name)
    cli("import", path, "--profile", "copy")
    assert read_titles(cli, "shelf", "--profile", "copy") == TITLES
    assert cli("export", "--list", "shelf", "--format", "text").stdout.splitlines() == TITLES
