"""Opening a URL in the user's browser without letting it take over the terminal."""

import os
import subprocess
import sys
from contextlib import suppress
from threading import Thread


def open_url(url: str) -> None:
    """Start a browser on `url` in a detached process. Does not wait, or report failure."""
    # Without TERM, the webbrowser module skips text browsers such as lynx.
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    with suppress(OSError):  # The caller displays the URL in any case.
        process = subprocess.Popen(
            [sys.executable, "-I", "-m", "webbrowser", "-t", url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,
        )
        Thread(target=process.wait, daemon=True).start()
