"""Fault injection."""

import errno
import itertools
import os
from contextlib import contextmanager
from pathlib import Path

import pytest


@contextmanager
def simulate_full_disk(failing_call_number):
    """Raise ENOSPC from the n-th call, counted from 1, that creates or flushes a file."""
    call_numbers = itertools.count(1)

    def wrap_function(function):
        def call(*arguments, **options):
            if next(call_numbers) == failing_call_number:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return function(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", wrap_function(os.fsync))
        patch.setattr(Path, "touch", wrap_function(Path.touch))
        yield
