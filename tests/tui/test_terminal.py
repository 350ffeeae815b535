"""Tests of the app as a process on a pseudo-terminal."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from seatmate.profiles.profile import Profile
from support.factories import FARGO

termios = pytest.importorskip("termios")
EXIT_ALTERNATE_SCREEN = b"\x1b[?1049l"
TIMEOUT_SECONDS = 60
# Makes the terminal the controlling terminal, which sends SIGHUP when it closes.
ACQUIRE_TERMINAL = "import os; os.login_tty(0); "
RUN_APP = "from seatmate_tui.cli import main; main()"


class Terminal:
    """The master side of a pseudo-terminal, and the app process on its other side."""

    def __init__(self, master, process):
        self.master, self.process, self.output = master, process, bytearray()

    def wait_for_output(self, expected):
        while expected not in self.output:
            is_readable = select.select([self.master], [], [], TIMEOUT_SECONDS)[0]
            assert is_readable, f"{expected} never appeared"
            self.output.extend(self.master.read(1 << 16))


@contextmanager
def launch_app(early_input=b"", size=(24, 80), is_controlling=False):
    """Yield a `Terminal` of `size` (rows, columns) that has `early_input` queued at startup."""
    master_descriptor, slave_descriptor = os.openpty()
    termios.tcsetwinsize(slave_descriptor, size)
    command = [sys.executable, "-c", ACQUIRE_TERMINAL * is_controlling + RUN_APP]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave_descriptor)
    with os.fdopen(master_descriptor, "r+b", buffering=0) as master:
        master.write(early_input)
        with subprocess.Popen(command, **streams) as process:
            os.close(slave_descriptor)
            try:
                yield Terminal(master, process)
            finally:
                process.kill()


def test_keys_typed_before_first_frame_are_applied(starter):
    with launch_app(b"/fargo\r4") as terminal:
        terminal.wait_for_output(b"Rated Fargo")
    with Profile(starter) as profile:
        assert profile.recommender.ratings == {FARGO: 4}


def test_app_runs_on_terminal_that_reports_zero_size(starter):
    with launch_app(b"/fargo\r4", size=(0, 0)) as terminal:
        terminal.wait_for_output(b"Rated Fargo")
        terminal.master.write(b"q")
        terminal.wait_for_output(EXIT_ALTERNATE_SCREEN)
        assert terminal.process.wait(TIMEOUT_SECONDS) == 0


def test_sigterm_restores_terminal(starter):
    with launch_app() as terminal:
        terminal.wait_for_output(b"Shawshank")
        terminal.process.terminate()
        terminal.wait_for_output(EXIT_ALTERNATE_SCREEN)
        assert terminal.process.wait() == 128 + signal.SIGTERM


@pytest.mark.parametrize("is_controlling", [True, False])
@pytest.mark.parametrize("last_keys", [b"", b"ytnh" * 10], ids=["idle", "drawing"])
def test_closing_terminal_exits_and_keeps_ratings(starter, is_controlling, last_keys):
    with launch_app(b"/fargo\r4", is_controlling=is_controlling) as terminal:
        terminal.wait_for_output(b"Rated Fargo")
        if last_keys:
            terminal.master.write(last_keys)
            terminal.wait_for_output(b"Lists")
        terminal.master.close()
        assert terminal.process.wait(TIMEOUT_SECONDS) == 128 + signal.SIGHUP
    with Profile(starter) as profile:
        assert profile.recommender.ratings == {FARGO: 4}


def test_last_repeat_of_held_key_is_drawn(rated_profile):
    with launch_app(b"j" * 8) as terminal:
        terminal.wait_for_output("▸ 9 ".encode())
