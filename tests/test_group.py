"""Validation of a group's members."""

from dataclasses import replace

import pytest

from seatmate import InputError, Recommender
from seatmate.group import Group
from support.factories import write_dataset

TITLES = {1: "Heat (1995)", 2: "Up (2009)"}
RATINGS = [(1, 1, 5), (1, 2, 3), (2, 1, 4)]


@pytest.mark.parametrize(
    ("titles", "ratings"),
    [
        (TITLES | {3: "Roma (2018)"}, RATINGS),
        (TITLES | {2: "Roma (2018)"}, RATINGS),
        (TITLES, [(1, 1, 1), *RATINGS[1:]]),
    ],
)
def test_group_rejects_members_of_different_datasets(
    open_cached_dataset, tmp_path, titles, ratings
):
    left = open_cached_dataset(write_dataset(tmp_path / "left", TITLES, RATINGS))
    right = replace(
        open_cached_dataset(write_dataset(tmp_path / "right", titles, ratings)), name=left.name
    )
    with pytest.raises(InputError, match=r"same data set.*'ann'.*'cy'"):
        Group({"ann": Recommender(left), "bob": Recommender(left), "cy": Recommender(right)})


def test_group_accepts_dataset_opened_twice(open_cached_dataset, starter):
    ann = Recommender(starter)
    expected = Group({"ann": ann, "bob": Recommender(starter)}).suggest(3)
    assert (
        Group({"ann": ann, "bob": Recommender(open_cached_dataset("starter"))}).suggest(3)
        == expected
    )
