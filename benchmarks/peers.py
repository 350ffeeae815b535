"""Compare Seatmate with LensKit on the same ratings and the same test users.

    python benchmarks/peers.py accuracy [DATA] --peer PYTHON [--folds 5] [--seed 0]
    python benchmarks/peers.py speed [DATA] --peer PYTHON

PYTHON is the interpreter of another environment that has lenskit==2026.4.0. `accuracy` compares
the blend with LensKit's best system for each history size and metric. `speed` times a rating and
its new top 20 against LensKit's user-kNN.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from holdout import (
    HISTORY_SIZES,
    REPORTING_SEED,
    K,
    compute_ndcg,
    compute_rmse,
    estimate_difference,
    iter_splits,
)
from seatmate import Dataset, Recommender, open_dataset
from seatmate.model.rating_matrix import RatingColumns
from seatmate.util.types import Floats

SEATMATE_METHODS = ("blend", "user-cf", "item-cf")
TIMED_METHODS = ("blend", "user-cf")
PROFILE_SIZES = (20, 1_500)
SAMPLE_COUNT = 15
LIST_LENGTH = 20


def run_peer(
    python: str, task: str, dataset: Dataset, ratings: RatingColumns, **request: Any
) -> Any:
    """Train LensKit on `ratings`, and return its version and its response to `request`."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        np.savez(
            directory / "ratings.npz",
            user_id=ratings.user_ids,
            item_id=dataset.catalog.ids[ratings.rows],
            rating=ratings.half_stars.astype(np.float32) / 2,
        )
        (directory / "request.json").write_text(json.dumps(request))
        script_path = Path(__file__).with_name("peer_lenskit.py")
        subprocess.run([python, script_path, task, directory], check=True)
        return json.loads((directory / "response.json").read_text())


def format_by_history_size(values: Iterable[float]) -> str:
    return " / ".join("-" if np.isnan(value) else f"{value:.3f}" for value in values)


def select_best_results(
    systems: list[Floats], metric: Callable[[Floats], Floats], select_index: Callable[..., Any]
) -> Floats:
    """Combine `systems` into one that has the best system's results at each history size.

    Each system's results have shape (user_count, len(HISTORY_SIZES), value_count). `select_index`
    is `np.argmax` if a higher `metric` is better, and otherwise `np.argmin`.
    """
    best_indices = select_index([metric(results) for results in systems], axis=0)
    return np.stack([systems[best][:, index] for index, best in enumerate(best_indices)], axis=1)


def compare_accuracy(dataset: Dataset, python: str, seed: int, fold_count: int) -> None:
    results_by_user = defaultdict(list)
    for split in iter_splits(dataset, [seed], fold_count):
        for method in SEATMATE_METHODS:
            results_by_user[method].extend(split.measure(method, {}))
        cases = [(user, history_size) for user in split.users for history_size in HISTORY_SIZES]
        queries = [
            {
                "history": [*user.history.items()][:history_size],
                "excluded_ids": [*user.history],
                "test_ids": [*user.test],
            }
            for user, history_size in cases
        ]
        version, predictions_by_system = run_peer(
            python, "accuracy", dataset, split.training_ratings, k=K, queries=queries
        )
        for name, predictions in predictions_by_system.items():
            values = [
                user.measure(prediction)
                for (user, _), prediction in zip(cases, predictions, strict=True)
            ]
            shape = (len(split.users), len(HISTORY_SIZES), -1)
            results_by_user[f"LensKit {name}"].extend(np.reshape(values, shape))
    systems = {name: np.array(results) for name, results in results_by_user.items()}
    ranker_names = {
        name for name, results in systems.items() if not np.isnan(results[:, :, 0]).all()
    }
    print(f"{dataset}; seed {seed}; LensKit {version}\n")
    print("| History size 5 / 20 / all | NDCG@10 | RMSE |\n| --- | --- | --- |")
    for name, results in systems.items():
        ndcg = format_by_history_size(compute_ndcg(results)) if name in ranker_names else "-"
        print(f"| {name} | {ndcg} | {format_by_history_size(compute_rmse(results))} |")

    blend_results = systems["blend"]
    peer_rankers = [systems[name] for name in sorted(ranker_names - set(SEATMATE_METHODS))]
    peer_predictors = [results for name, results in systems.items() if name not in ranker_names]
    best_ranker = select_best_results(peer_rankers, compute_ndcg, np.argmax)
    best_predictor = select_best_results(peer_predictors, compute_rmse, np.argmin)
    ratios = compute_ndcg(blend_results) / compute_ndcg(best_ranker)
    print(
        f"\nblend's NDCG over the best peer's: {format_by_history_size(ratios)}, "
        f"mean {ratios.mean():.3f}"
    )
    for name, metric, best_results in (
        ("NDCG", compute_ndcg, best_ranker),
        ("RMSE", compute_rmse, best_predictor),
    ):
        difference, half_width = estimate_difference(metric, blend_results, best_results)
        print(
            f"Best peer's {name}: {format_by_history_size(metric(best_results))}; "
            f"blend's is {difference:+.4f} ± {half_width:.4f}"
        )


def time_updates(dataset: Dataset, method: str, ratings: list[tuple[Any, float]]) -> list[float]:
    """Return the seconds of rating and suggesting for each of the last `SAMPLE_COUNT` ratings."""
    recommender = Recommender(dataset)
    recommender.rate_many(dict(ratings[:-SAMPLE_COUNT]))
    recommender.suggest(LIST_LENGTH, method)
    durations = []
    for movie_id, stars in ratings[-SAMPLE_COUNT:]:
        start_time = time.perf_counter()
        recommender.rate(movie_id, stars)
        recommender.suggest(LIST_LENGTH, method)
        durations.append(time.perf_counter() - start_time)
    return durations


def compare_speed(dataset: Dataset, python: str, seed: int) -> None:
    rng, popularity = np.random.default_rng(seed), dataset.rating_matrix.item_rating_counts
    sizes = [size for size in PROFILE_SIZES if size + SAMPLE_COUNT <= np.count_nonzero(popularity)]
    durations, histories = {method: [] for method in TIMED_METHODS}, []
    for size in sizes:
        movie_ids = rng.choice(
            dataset.catalog.ids, size + SAMPLE_COUNT, replace=False, p=popularity / popularity.sum()
        )
        stars = rng.integers(4, 11, len(movie_ids)) / 2
        ratings = list(zip(movie_ids.tolist(), stars.tolist(), strict=True))
        for method in TIMED_METHODS:
            durations[method] += time_updates(dataset, method, ratings)
        histories += [ratings[: size + count] for count in range(1, SAMPLE_COUNT + 1)]
    version, peer_durations = run_peer(
        python,
        "speed",
        dataset,
        dataset.rating_matrix.to_columns(),
        k=LIST_LENGTH,
        histories=histories,
    )
    durations[f"LensKit {version} user-kNN"] = peer_durations
    print(f"{dataset}\n\n| Ratings | {' | '.join(durations)} |\n|{' --- |' * (len(durations) + 1)}")
    samples = np.reshape(list(durations.values()), (len(durations), len(sizes), SAMPLE_COUNT))
    for size, medians in zip(sizes, 1e3 * np.median(samples, axis=2).T, strict=True):
        print(f"| {size:,} | {' | '.join(f'{median:.2f} ms' for median in medians)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("accuracy", "speed"))
    parser.add_argument("data", nargs="?", default="starter")
    parser.add_argument("--peer", required=True, metavar="PYTHON")
    parser.add_argument("--folds", type=int, choices=range(1, 6), default=5)
    parser.add_argument("--seed", type=int, default=REPORTING_SEED)
    arguments = parser.parse_args()
    if not shutil.which(arguments.peer):
        parser.error(f"--peer must be an executable, got {arguments.peer!r}")
    dataset = open_dataset(arguments.data)
    if arguments.task == "accuracy":
        compare_accuracy(dataset, arguments.peer, arguments.seed, arguments.folds)
    else:
        compare_speed(dataset, arguments.peer, arguments.seed)


if __name__ == "__main__":
    main()
