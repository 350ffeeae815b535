import pytest

from seatmate import Filters, InputError
from seatmate.search.filters import parse_years


def test_parse_years():
    ranges = [parse_years(text) for text in ("1970s", "1994", "2000-", "-1960", "")]
    assert ranges == [(1970, 1979), (1994, 1994), (2000, None), (None, 1960), (None, None)]
    with pytest.raises(InputError):
        parse_years("2000-1990")


def test_dataset_search_rejects_list_filter(starter):
    with pytest.raises(InputError, match="no lists"):
        starter.search("", 5, Filters(from_lists="owned"))
