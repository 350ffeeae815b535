"""The options that apply to all profiles, stored in `config.json`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NotRequired, TypedDict

import msgspec

from seatmate.io.files import lock_path, write_files
from seatmate.io.paths import get_data_directory
from seatmate.util.errors import StorageError, translate_os_errors


class DatasetConfig(TypedDict):
    """A data set that the user added: its source, sample size and (minimum, maximum) rating."""

    path: str
    sample: int | None
    scale: NotRequired[list[float]]
    rows: NotRequired[Literal["users", "films"]]
    encoding: NotRequired[str]


class Config(msgspec.Struct, forbid_unknown_fields=True):
    """Options that apply to all profiles. The field names are the keys of `config.json`."""

    profile: str = "default"
    dataset: str = "starter"
    theme: str = "textual-dark"
    # The app's last recommendation method and popularity weight.
    method: str | msgspec.UnsetType = msgspec.UNSET
    popularity: float | msgspec.UnsetType = msgspec.UNSET
    datasets: dict[str, DatasetConfig] = {}


def read_config() -> Config:
    """Return the stored configuration, or the defaults if there is no `config.json`."""
    path = get_data_directory() / "config.json"
    with translate_os_errors(f"read {path}"):
        if not path.exists():
            return Config()
        content = path.read_bytes()
    try:
        # json, unlike msgspec, accepts the surrogates that stand for a path's non-UTF-8 bytes.
        return msgspec.convert(json.loads(content), Config)
    except (ValueError, RecursionError) as error:
        message = f"{path} is damaged ({error}). It holds no ratings: delete it and start again."
        raise StorageError(message) from error


@contextmanager
def edit_config() -> Iterator[Config]:
    """Yield the configuration for modification and save it, under a lock across processes."""
    path = get_data_directory() / "config.json"
    with translate_os_errors(f"save {path}"), lock_path(path):
        config = read_config()
        yield config
        write_files({path: json.dumps(msgspec.to_builtins(config), indent=2)})
