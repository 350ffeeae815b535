"""Storage of the API key: in the system keyring, or else in a file that only its owner can read."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

lazy import keyring
lazy from keyring.errors import KeyringError, NoKeyringError

from seatmate.streaming.store import delete_file, get_streaming_directory, write_private_file
from seatmate.util.errors import InputError, StorageError, translate_os_errors

KEY_VARIABLE = "SEATMATE_WATCHMODE_KEY"
KEYRING_SERVICE = "seatmate-watchmode"


@dataclass(frozen=True)
class ApiKey:
    """A Watchmode key. Its repr omits `value`, which keeps it out of tracebacks and logs."""

    value: str = field(repr=False)

    def __post_init__(self) -> None:
        # An HTTP library would quote an invalid header value in its error message.
        if not re.fullmatch(r"[!-~]{1,200}", self.value):
            raise InputError("A Watchmode key is one word of ASCII letters and digits.")


def get_key_path() -> Path:
    """Return the path of the key where there is no usable keyring."""
    return get_streaming_directory() / "key"


def _get_keyring_username() -> str:
    """Return the name of this data directory's entry, so that each `SEATMATE_HOME` has its own."""
    return str(get_streaming_directory().resolve())


def save_key(key: ApiKey) -> Path | None:
    """Store `key`. Return its file's path, or None if the keyring took it."""
    with suppress(KeyringError):
        keyring.set_password(KEYRING_SERVICE, _get_keyring_username(), key.value)
        # The null backend, which disables the keyring, accepts a password and stores nothing.
        if keyring.get_password(KEYRING_SERVICE, _get_keyring_username()) == key.value:
            delete_file(get_key_path())
            return None
    write_private_file(get_key_path(), key.value.encode())
    return get_key_path()


def load_key() -> ApiKey | None:
    """Return the stored key, or None if there is none or the keyring is inaccessible."""
    path, value = get_key_path(), None
    if path.exists():
        with translate_os_errors(f"read {path}"):
            value = path.read_text(encoding="ascii", errors="replace").strip()
    else:
        with suppress(KeyringError):
            value = keyring.get_password(KEYRING_SERVICE, _get_keyring_username())
    return ApiKey(value) if value else None


def delete_key() -> None:
    """Delete the key from its file and from the keyring.

    Raises:
        StorageError: If the key can only be in the keyring, and that refuses access.
    """
    was_in_file = delete_file(get_key_path())
    try:
        if keyring.get_password(KEYRING_SERVICE, _get_keyring_username()) is not None:
            keyring.delete_password(KEYRING_SERVICE, _get_keyring_username())
    except NoKeyringError:
        return
    except KeyringError as error:
        if not was_in_file:
            raise StorageError(
                f"Could not delete the key from the system keyring, where it is under "
                f"{KEYRING_SERVICE}. Unlock the keyring and disconnect again."
            ) from error
