"""Tests of the text helpers."""

from seatmate.model.attributes import ATTRIBUTE_NAMES
from seatmate_tui.formatting import describe_attributes, draw_signed_bar


def test_signed_bar_extends_to_side_of_its_sign():
    bars = [draw_signed_bar(fraction, half_width=4) for fraction in (1, 0.5, -0.375, -0.001)]
    assert bars == ["    │████", "    │██", "  ▐█│", "   ▐│"]


def test_only_pronounced_attributes_are_described_strongest_first():
    attributes = dict(zip(ATTRIBUTE_NAMES, (0, -3, 4.5, 2, -2), strict=True))
    assert describe_attributes(attributes) == "Romantic · light"
    assert describe_attributes(dict.fromkeys(ATTRIBUTE_NAMES, 5)).count("·") == 4
