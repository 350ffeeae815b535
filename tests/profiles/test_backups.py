"""Checkpoints before bulk changes, and their retention."""

from seatmate.profiles import backups, registry
from seatmate.profiles.profile import Profile
from seatmate.transfer.importer import Import
from support.factories import ALIEN, FARGO, MATRIX


def import_ratings(profile, directory, stars, year):
    rows = "".join(f"{title},{stars},{year}-01-01\n" for title in ("Fargo,1996", "Alien,1979"))
    (path := directory / "ratings.csv").write_text(f"Title,Year,Rating,Date\n{rows}")
    Import(profile, path, scale=5).commit()


def test_restore_reverts_ratings_overwritten_by_import(profile, tmp_path):
    import_ratings(profile, tmp_path, 5, 2020)
    import_ratings(profile, tmp_path, 1, 2021)
    assert profile.recommender.ratings == {FARGO: 1, ALIEN: 1}
    profile.close()
    backup, _ = registry.restore_profile("default")
    assert backup.entry_count == 2
    with Profile(profile.dataset) as restored:
        assert restored.recommender.ratings == {FARGO: 5, ALIEN: 5}


def test_first_checkpoint_of_day_survives_pruning(starter, tmp_path):
    change_count = backups.MAX_BACKUPS_PER_DAY + 2
    with Profile(starter) as profile:
        import_ratings(profile, tmp_path, 5, 2000)
        for index in range(change_count):
            import_ratings(profile, tmp_path, 1 + index % 2, 2001 + index)
    for index in range(change_count):
        with Profile(starter) as profile:
            profile.rate(MATRIX, 1 + index % 2)
    retained = list(registry.iter_backups("default"))
    assert len(retained) == 2 * backups.MAX_BACKUPS_PER_DAY + 1
    assert [entry.stars for entry in retained[-1].contents.entries.values()] == [5, 5]
