"""Access to the operating system's clipboard."""

import os

lazy import pyperclip


def copy_to_system_clipboard(text: str) -> bool:
    """Copy `text`, and return whether the user's clipboard verifiably holds it. Blocks."""
    if "SSH_CONNECTION" in os.environ:  # This machine's clipboard is not the user's.
        return False
    try:
        pyperclip.copy(text)
        # pyperclip ignores the exit status of helper programs such as xclip.
        return pyperclip.paste().splitlines() == text.splitlines()
    except pyperclip.PyperclipException, OSError, UnicodeDecodeError:
        return False
