"""Formatting of the `seatmate` commands that messages suggest to the user."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

# Maps a suggested command's arguments to the options that must be appended to them.
type OptionProvider = Callable[[Sequence[str]], Sequence[str]]

_option_provider: ContextVar[OptionProvider] = ContextVar(
    "option_provider", default=lambda _arguments: ()
)


def format_command(*arguments: str) -> str:
    """Return the shell-quoted command line `seatmate <arguments>`.

    During a CLI invocation, its `--data` and `--profile` are appended if the suggested command
    accepts them, so that both commands act on the same profile. Call this when the message is
    built, and not at import time.
    """
    return shlex.join(["seatmate", *arguments, *_option_provider.get()(arguments)])


@contextmanager
def use_option_provider(provider: OptionProvider) -> Iterator[None]:
    """Make `format_command` append `provider(arguments)` within the `with` block."""
    with _option_provider.set(provider):
        yield
