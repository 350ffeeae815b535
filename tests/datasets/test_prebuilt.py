"""The prebuilt starter data. If a test here fails after a change, run `make starter`."""

import subprocess
import sys

import numpy as np
import pytest

from seatmate import Recommender, open_dataset
from seatmate.datasets import prebuilt, serialization
from seatmate.datasets.build import build_dataset
from seatmate.datasets.source import get_starter_source
from seatmate.util.progress import discard_progress

FIRST_LAUNCH_SCRIPT = """
import sys, seatmate
dataset = seatmate.open_dataset("starter")
recommender = seatmate.Recommender(dataset)
recommender.rate_many({1: 5, 260: 4, 318: 1})
movie_id = recommender.suggest(20)[0].movie_id
recommender.explain(movie_id)
recommender.similar_movies(movie_id, method="alike")
dataset.search("matrix")
print(*{"numba", "scipy", "pyarrow", "pandas"} & set(sys.modules))
"""


def test_prebuilt_starter_matches_fresh_build():
    shipped = prebuilt.load_starter(get_starter_source())
    built = build_dataset(get_starter_source(), discard_progress)
    assert shipped is not None
    assert not built.problems
    shipped_arrays, built_arrays = serialization.to_arrays(shipped), serialization.to_arrays(built)
    assert set(shipped_arrays) == set(built_arrays)
    for name in (name for name in shipped_arrays if not name.startswith("models.")):
        np.testing.assert_allclose(
            shipped_arrays[name], built_arrays[name], atol=1e-4, err_msg=name
        )
    # Rounding and eigenvector signs vary between CPUs, so models are compared by their scores.
    ratings = dict(zip(built.movie_ids[:400:10].tolist(), [5, 4, 2, 4.5] * 10, strict=True))
    for method in ("blend", "also-liked", "factors", "attributes"):
        scores = []
        for dataset in (shipped, built):
            recommender = Recommender(dataset)
            recommender.rate_many(ratings)
            scores.append([suggestion.score for suggestion in recommender.suggest(50, method)])
        assert scores[0] == pytest.approx(scores[1], abs=0.05), method


def test_first_launch_imports_no_training_or_parsing_library(tmp_path, monkeypatch):
    monkeypatch.setenv("SEATMATE_HOME", str(tmp_path / "new"))
    result = subprocess.run(
        [sys.executable, "-c", FIRST_LAUNCH_SCRIPT], capture_output=True, text=True
    )
    assert (result.stdout.split(), result.stderr) == ([], "")


def test_cache_with_neighbor_lists_is_under_40_mb(tmp_path, monkeypatch):
    monkeypatch.setenv("SEATMATE_HOME", str(tmp_path / "new"))
    assert len(Recommender(open_dataset("starter")).similar_movies(1, 5, "item-cf")) == 5
    files = list((tmp_path / "new").rglob("*.npy"))
    assert any(file.name == "reverse_index.npy" for file in files)
    assert sum(file.stat().st_size for file in files) < 40e6


def test_stale_prebuilt_starter_is_ignored(monkeypatch):
    monkeypatch.setattr(serialization, "FORMAT_REVISION", serialization.FORMAT_REVISION + 1)
    assert prebuilt.load_starter(get_starter_source()) is None
