import json

import pytest

from seatmate import StorageError
from seatmate.io.config import edit_config, read_config

STORED_CONFIG = {
    "profile": "sam",
    "dataset": "class",
    "theme": "nord",
    "datasets": {
        "class": {"path": "/data/caf\udce9", "sample": None, "scale": [1.0, 7.0]},
        "small": {"path": "/data/small", "sample": 1000},
    },
}


def test_stored_keys_survive_an_edit(home):
    config_path = home / "config.json"
    config_path.write_text(json.dumps(STORED_CONFIG))
    with edit_config() as config:
        config.theme = "gruvbox"
    assert json.loads(config_path.read_text()) == STORED_CONFIG | {"theme": "gruvbox"}


@pytest.mark.parametrize(
    "content",
    [b"", b"\xff", b"[]", b'{"profile": 1}', b'{"datasets": {"a": {}}}', b"[" * 100_000],
    ids=["empty", "binary", "array", "wrong-type", "missing-key", "deep-nesting"],
)
def test_invalid_config_is_reported_as_damaged(home, content):
    (home / "config.json").write_bytes(content)
    with pytest.raises(StorageError, match="is damaged"):
        read_config()
