"""The location and the invalidation of numba's cache."""

import os
import subprocess
import sys

from seatmate.kernels.jit import compute_source_digest

SOURCE = "from seatmate.kernels.pairwise import _pack_similarity; print(_pack_similarity(0.0))"


def run_kernel(home_directory):
    environment = os.environ | {
        "SEATMATE_HOME": str(home_directory),
        # Disables numba's own cache directories, as in a read-only installation.
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    return subprocess.check_output([sys.executable, "-c", SOURCE], env=environment, text=True)


def test_kernels_are_cached_in_seatmate_home(tmp_path):
    assert run_kernel(tmp_path) == "0\n"
    assert list(tmp_path.glob("cache/kernels/*/**/*.nbi"))


def test_kernels_compile_without_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert run_kernel(tmp_path / "file" / "home") == "0\n"


def test_constant_in_any_module_changes_source_digest(tmp_path):
    digests = set()
    for value in (8, 7):
        (tmp_path / "rating_scale.py").write_text(f"LIKE_THRESHOLD = {value}")
        digests.add(compute_source_digest(tmp_path))
    assert len(digests) == 2
