"""Import of Letterboxd's lists."""

import zipfile

from seatmate.session.lookup import find_catalog_movie
from seatmate.session.views import ViewOptions
from seatmate.transfer.importer import Import
from support.factories import ALIEN, FARGO
from support.imports import HEAT, get_members


def format_letterboxd_list(name, *movies, description=""):
    rows = "".join(
        f"{n},{movie},https://boxd.it/{movie[:3]},\r\n" for n, movie in enumerate(movies)
    )
    return (
        "Letterboxd list export v7\r\nDate,Name,Tags,URL,Description\r\n"
        f'2025-01-01,{name},,,"{description}"\r\n\r\nPosition,Name,Year,URL,Description\r\n{rows}'
    )


def test_lists_and_likes_are_imported(session, tmp_path):
    def write_export(*movies):
        with zipfile.ZipFile(path := tmp_path / f"letterboxd-{len(movies)}.zip", "w") as archive:
            liked = "Date,Name,Year,Letterboxd URI\n2025-01-01,Alien,1979,https://boxd.it/a\n"
            archive.writestr("likes/films.csv", liked)
            archive.writestr("watched.csv", f"{liked}2025-01-01,Heat,1995,https://boxd.it/Hea\n")
            description = "a, long\n" * 80
            archive.writestr(
                "lists/rainy.csv",
                format_letterboxd_list("Rainy days", *movies, description=description),
            )
            archive.writestr("lists/seen.csv", format_letterboxd_list("Seen"))
        return path

    Import(session.profile, write_export("Heat,1995", "Fargo,1996")).commit()
    assert session.get_list_names() == ["Rainy days", "Seen (list)"]
    assert (get_members(session, "rainy days"), get_members(session, "seen")) == (
        {HEAT, FARGO},
        {ALIEN, HEAT},
    )
    Import(session.profile, write_export("Fargo,1996")).commit()
    assert get_members(session, "rainy days") == {FARGO}
    aliens = find_catalog_movie(session.dataset, "Aliens")
    liked = session.explain(aliens, ViewOptions()).explanation
    assert "Because you liked Alien" in liked.text
    assert session.summarize_movie(ALIEN).stars is None
    session.profile.mark(ALIEN, "seen", False)
    session.profile.mark(ALIEN, "seen", True)
    assert session.explain(aliens, ViewOptions()).explanation.score < liked.score
