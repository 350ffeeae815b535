"""Matching, conflicts and validation in an import."""

import pytest

from seatmate.profiles.profile import Profile
from seatmate.transfer import review
from seatmate.transfer.options import AmbiguousInputError
from seatmate.transfer.row_status import RowStatus
from support.imports import LETTERBOXD_HEADER


def test_invalid_rows_have_line_numbers(linked_profile, import_text):
    pending = import_text(
        linked_profile,
        f"{LETTERBOXD_HEADER},Rating\n\n,Heat,1995,u,great\n,,1995,u,3\n,Roma,2018,u,7\n,Roma,2018,u,3,x\n",
    )
    assert [(result.record.line_number, result.status) for result in pending.row_results] == [
        (n, RowStatus.INVALID) for n in (3, 4, 5, 6)
    ]


def test_conflict_is_resolved_by_rating_date(linked_profile, import_text):
    import_text(
        linked_profile,
        f"{LETTERBOXD_HEADER},Rating\n2022-01-01,Heat,1995,u,3\n2022-01-01,Roma,2018,u,3\n",
    )
    pending = import_text(
        linked_profile,
        f"{LETTERBOXD_HEADER},Rating\n2021-01-01,Heat,1995,u,1\n2023-01-01,Roma,2018,u,5\n",
    )
    assert linked_profile.recommender.ratings == {1: 3, 7: 5}
    assert [conflict.is_replaced for conflict in pending.conflicts] == [False, True]


def test_resolved_match_persists_across_imports(linked_profile, import_text):
    text = f"{LETTERBOXD_HEADER},Rating\n2022-01-01,Crash,2004,u,3\n"
    assert import_text(linked_profile, text).count_rows()[RowStatus.AMBIGUOUS] == 1
    assert linked_profile.recommender.ratings == {}
    (match,) = review.list_ambiguous_matches(linked_profile)
    review.resolve_match(linked_profile, match, 6)
    assert import_text(linked_profile, text).changed_count == 0
    assert (linked_profile.recommender.ratings, review.list_ambiguous_matches(linked_profile)) == (
        {6: 3},
        [],
    )


def test_unmatched_movie_matches_in_larger_catalog(linked_profile, starter, import_text):
    assert (
        "ml-32m"
        in import_text(
            linked_profile, f"{LETTERBOXD_HEADER},Rating\n2022-01-01,Fargo,1996,u,5\n"
        ).format_advice()
    )
    with Profile(starter) as reopened:
        assert reopened.recommender.ratings == {608: 5}


def test_ambiguous_scale_or_date_order_raises(linked_profile, import_text):
    with pytest.raises(AmbiguousInputError, match="--scale"):
        import_text(linked_profile, "Title,Rating\nRoma,4\n")
    with pytest.raises(AmbiguousInputError, match="03/04/2024"):
        import_text(linked_profile, "Title,Rating,Date\nRoma,4,03/04/2024\n", scale=10)
    assert linked_profile.entries == {}
    import_text(
        linked_profile, "Title,Rating,Date\nRoma,4,03/04/2024\nGladiator,4,25/04/2024\n", scale=10
    )
    assert (linked_profile.get_entry(7).stars, linked_profile.get_entry(7).rated_at) == (
        2,
        1712102400,
    )
