"""Fixtures for tests of imports and exports."""

import pytest

from seatmate.profiles.profile import Profile
from support.imports import import_path


@pytest.fixture
def linked_profile(linked_dataset):
    with Profile(linked_dataset) as profile:
        yield profile


@pytest.fixture
def import_text(tmp_path):
    """A function that writes text to a file, imports it into a profile and returns the `Import`."""

    def write_and_import(profile, text, file_name="export.csv", encoding="utf-8", **options):
        (tmp_path / file_name).write_bytes(text.encode(encoding))
        return import_path(profile, str(tmp_path / file_name), **options)

    return write_and_import
