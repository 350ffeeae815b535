"""Tune parameters by coordinate descent, and validate the result on a seed outside the search.

    python benchmarks/tune.py item_cf.stars_damping item_cf.least_agreement=0,0.07,0.2 \\
        --method item-cf --metric rmse [--data DATA] [--seeds 1 2] [--check 3] [--folds 5]

A name without values tries half and double its default. Values are Python literals. `--list` prints
every parameter. The script writes nothing: to adopt a value, edit the default in its section.
"""

import argparse
import ast
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from holdout import (
    METRICS,
    HoldoutSplit,
    ParameterOverrides,
    estimate_difference,
    iter_splits,
    parse_tuning_seed,
)
from seatmate import METHODS, open_dataset
from seatmate.util.parameters import DEFAULT_PARAMETERS
from seatmate.util.types import Floats

DEFAULT_VALUES = DEFAULT_PARAMETERS.to_dict()


def parse_grid_argument(text: str) -> tuple[str, list[Any]]:
    """Parse `NAME` or `NAME=VALUES` into the parameter name and its candidate values."""
    name, _, values_text = text.partition("=")
    if name not in DEFAULT_VALUES:
        raise argparse.ArgumentTypeError(f"there is no parameter {name!r}: see --list")
    if values_text:
        try:
            return name, ast.literal_eval(f"[{values_text}]")
        except SyntaxError, ValueError:
            message = f"expected comma-separated Python literals for {name}, got {values_text!r}"
            raise argparse.ArgumentTypeError(message) from None
    default = DEFAULT_VALUES[name]
    if not isinstance(default, int | float):
        raise argparse.ArgumentTypeError(f"{name} is not a scalar, so it requires {name}=VALUES")
    return name, [max(default // 2, 1) if isinstance(default, int) else default / 2, 2 * default]


def search_grid(
    grid: dict[str, list[Any]], compute_loss: Callable[[ParameterOverrides], float]
) -> dict[str, Any]:
    """Return the best values by coordinate descent from the defaults, until a pass has no gain."""
    best = {name: DEFAULT_VALUES[name] for name in grid}
    # Keyed by repr, because a value may be unhashable.
    losses, has_improved = {repr(best): compute_loss(best)}, True
    while has_improved:
        has_improved = False
        for name, values in grid.items():
            for value in values:
                candidate = best | {name: value}
                if repr(candidate) not in losses:
                    losses[repr(candidate)] = compute_loss(candidate)
                if losses[repr(candidate)] < losses[repr(best)]:
                    best, has_improved = candidate, True
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", nargs="*", type=parse_grid_argument, metavar="NAME[=VALUES]")
    parser.add_argument("--list", action="store_true")
    parser.add_argument("--data", default="starter")
    parser.add_argument("--method", choices=METHODS, default="blend")
    parser.add_argument("--metric", choices=METRICS, default="ndcg")
    parser.add_argument("--seeds", type=parse_tuning_seed, nargs="+", default=[1, 2])
    parser.add_argument("--check", type=parse_tuning_seed, default=3)
    parser.add_argument("--folds", type=int, choices=range(1, 6), default=5)
    arguments = parser.parse_args()
    if arguments.list:
        print("\n".join(f"{name} = {value}" for name, value in DEFAULT_VALUES.items()))
        return
    if not arguments.grid:
        parser.error("expected at least one parameter name: see --list")
    if arguments.check in arguments.seeds:
        parser.error(f"--check must differ from --seeds {arguments.seeds}, got {arguments.check}")
    dataset, metric = open_dataset(arguments.data), METRICS[arguments.metric]
    search_splits = list(iter_splits(dataset, arguments.seeds, arguments.folds))

    def measure(splits: Iterable[HoldoutSplit], overrides: ParameterOverrides) -> Floats:
        return np.concatenate([split.measure(arguments.method, overrides) for split in splits])

    def compute_loss(overrides: ParameterOverrides) -> float:
        value = float(metric(measure(search_splits, overrides)).mean())
        print(f"{arguments.metric} {value:.5f}  {overrides}", flush=True)
        return -value if arguments.metric == "ndcg" else value

    best = search_grid(dict(arguments.grid), compute_loss)
    search_splits.clear()  # Frees their trained models.
    validation_splits = list(iter_splits(dataset, [arguments.check], arguments.folds))
    difference, half_width = estimate_difference(
        metric, measure(validation_splits, best), measure(validation_splits, {})
    )
    print(f"best: {best}")
    print(f"against the defaults on seed {arguments.check}: {difference:+.5f} ± {half_width:.5f}")


if __name__ == "__main__":
    main()
