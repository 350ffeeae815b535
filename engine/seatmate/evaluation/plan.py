"""The configuration of an evaluation, and the runs that it expands to."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from numbers import Integral, Real
from typing import Any

from seatmate.evaluation.requirements import has_selectable_predictor, is_neighbor_based
from seatmate.evaluation.splits import FOLD_COUNT, SPLITS
from seatmate.methods import METHODS, get_method_type
from seatmate.model.settings import Settings
from seatmate.util.errors import InputError

POPULARITY_MEASURES = ("ratings", "likes", "share")
MAX_K = 1_000
METRIC_LABELS = {
    "precision": "Precision@K",
    "recall": "Recall@K",
    "ndcg": "NDCG@K",
    "map": "mAP@K",
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "coverage": "Coverage",
    "long_tail": "Long tail",
    "popularity": "Avg Pop@K",
    "median_popularity": "Median Pop@K",
}
# In order of preference for choosing a winner.
RANKING_METRICS = ("ndcg", "map", "precision", "recall", "auc")
# Rating prediction errors, which need no ranked list. Lower is better.
ERROR_METRICS = ("rmse", "mae")
POPULARITY_METRICS = ("coverage", "long_tail", "popularity", "median_popularity")
ACCURACY_METRICS = tuple(name for name in METRIC_LABELS if name not in POPULARITY_METRICS)
# The format of each field of `Settings` in a run's label.
_SETTING_FORMATS = {
    "similarity": "{}",
    "neighbors": "n={}",
    "min_shared": "shared={}",
    "shrinkage": "shrink={:g}",
    "predictor": "{}",
}


def combinations(base: Settings, **choices: Sequence[Any]) -> tuple[Settings, ...]:
    """Return a copy of `base` for each element of the Cartesian product of `choices`.

    Each keyword is a field of `Settings`, as in `neighbors=(20, 80)`. An empty one is ignored.
    """
    if unknown_names := choices.keys() - _SETTING_FORMATS.keys():
        raise InputError(
            f"There is no setting {min(unknown_names)!r}; expected one of "
            f"{', '.join(_SETTING_FORMATS)}."
        )
    grid = {name: values for name, values in choices.items() if values}
    return tuple(
        replace(base, **dict(zip(grid, values, strict=True))) for values in product(*grid.values())
    )


@dataclass(frozen=True)
class Run:
    """One configuration to measure.

    Attributes:
        method: The name of a registered method.
        dial: The popularity weight, in [−1, 1].
        settings: The k-NN settings.
        variant: The settings that the plan varies, as text; empty if it varies none.
    """

    method: str
    dial: float
    settings: Settings
    variant: str

    @property
    def label(self) -> str:
        """A name that is unique within a plan, such as "user-cf pearson n=20 -0.5"."""
        weight_text = f"{self.dial:+g}" if self.dial else ""
        return " ".join(filter(None, [self.method, self.variant, weight_text]))


@dataclass(frozen=True)
class Plan:
    """The arguments of an evaluation. An invalid field raises `InputError`.

    Attributes:
        methods: The names of the methods to compare.
        settings: The k-NN settings, unless `compare` is given.
        split: One of `SPLITS`.
        told: The numbers of ratings revealed for a test user (the given-N protocol), where None
            means all. Only the "newcomer" split uses it.
        k: The length of a ranked list.
        seed: The seed of the split and the sample.
        users: The maximum number of test users in a fold.
        folds: The number of folds to run, out of `FOLD_COUNT`.
        sample_ratings: The approximate number of ratings to keep, by sampling whole users.
        popularity: One of `POPULARITY_MEASURES`.
        dial: Additional popularity weights in [−1, 1] at which the first method is run.
        compare: Several k-NN settings. Neighbor-based methods are run with each.
        metrics: Keys of `METRIC_LABELS`. Work that none of them needs is skipped.
    """

    methods: tuple[str, ...] = field(default_factory=lambda: tuple(METHODS))
    settings: Settings = field(default_factory=Settings)
    split: str = "newcomer"
    told: tuple[int | None, ...] = (5, 20, None)
    k: int = 10
    seed: int = 0
    users: int = 1_000
    folds: int = 1
    sample_ratings: int | None = None
    popularity: str = "ratings"
    dial: tuple[float, ...] = ()
    compare: tuple[Settings, ...] = ()
    metrics: tuple[str, ...] = tuple(METRIC_LABELS)

    def __post_init__(self) -> None:
        _check_items("methods", self.methods, lambda name: isinstance(name, str), "method names")
        for method in self.methods:
            get_method_type(method)
        if not isinstance(self.settings, Settings):
            raise InputError(f"settings must be a Settings, got {self.settings!r}.")
        _check_choice("split", self.split, SPLITS)
        _check_items("told", self.told, _is_history_size, "non-negative integers or None")
        _check_integer("k", self.k, 1, MAX_K)
        _check_integer("seed", self.seed, 0)
        _check_integer("users", self.users, 1)
        _check_integer("folds", self.folds, 1, FOLD_COUNT)
        if self.sample_ratings is not None:
            _check_integer("sample_ratings", self.sample_ratings, 1)
        _check_choice("popularity", self.popularity, POPULARITY_MEASURES)
        _check_items(
            "dial", self.dial, _is_popularity_weight, "numbers from -1 to 1", allow_empty=True
        )
        _check_items(
            "compare",
            self.compare,
            lambda settings: isinstance(settings, Settings),
            "Settings",
            allow_empty=True,
        )
        metric_names = f"metric names ({', '.join(METRIC_LABELS)})"
        _check_items("metrics", self.metrics, tuple(METRIC_LABELS).__contains__, metric_names)

    @property
    def has_list_metrics(self) -> bool:
        """Whether any metric needs a ranked list."""
        return not set(self.metrics) <= set(ERROR_METRICS)

    @property
    def has_error_metrics(self) -> bool:
        """Whether any metric needs predicted ratings."""
        return bool(set(self.metrics) & set(ERROR_METRICS))

    @property
    def primary_metric(self) -> str:
        """The metric that determines the winner."""
        if self.has_list_metrics:
            return next(
                (name for name in RANKING_METRICS if name in self.metrics), RANKING_METRICS[0]
            )
        return next(name for name in ERROR_METRICS if name in self.metrics)

    def list_settings(self) -> list[Settings]:
        """Return the distinct elements of `compare`, or `[settings]` if it is empty."""
        return list(dict.fromkeys(self.compare or [self.settings]))

    def list_runs(self) -> list[Run]:
        """Return a run per method and applicable settings, then one per weight in `dial`."""
        all_settings = self.list_settings()
        runs = []
        for method in self.methods:
            grid = all_settings if is_neighbor_based(method) else all_settings[:1]
            if not has_selectable_predictor(method):
                grid = [replace(settings, predictor=grid[0].predictor) for settings in grid]
            runs += [
                Run(method, 0.0, settings, _format_variant(settings, grid)) for settings in grid
            ]
        runs += [replace(runs[0], dial=weight) for weight in self.dial]
        return list(dict.fromkeys(runs))

    def list_history_sizes(self) -> list[int | None]:
        """Return the numbers of ratings to reveal, in ascending order with None (all) last."""
        sizes = set(self.told) if self.split == "newcomer" else {None}
        return sorted(sizes, key=lambda size: math.inf if size is None else size)


def format_plan_options(plan: Plan) -> list[str]:
    """Return the options of `seatmate evaluate` for `plan`, whose `compare` must be a full grid.

    Defaults are included, so that the command still means the same if they change.
    """
    grid = plan.list_settings()
    values_by_option: dict[str, Iterable[object]] = {
        "method": plan.methods,
        "metric": () if set(plan.metrics) == METRIC_LABELS.keys() else plan.metrics,
        "split": [plan.split],
        "told": ["all" if size is None else size for size in plan.list_history_sizes()],
        "k": [plan.k],
        "seed": [plan.seed],
        "users": [plan.users],
        "folds": [plan.folds],
        "sample-ratings": [plan.sample_ratings] if plan.sample_ratings else (),
        "popularity-as": [plan.popularity],
        "dial": plan.dial,
    }
    for name in _SETTING_FORMATS:
        values = dict.fromkeys(getattr(settings, name) for settings in grid)
        values_by_option[name.replace("_", "-")] = values
    return [
        argument
        for option, values in values_by_option.items()
        if (text := ",".join(map(str, values)))
        for argument in (f"--{option}", text)
    ]


def _format_variant(settings: Settings, grid: Sequence[Settings]) -> str:
    """Return the fields of `settings` that vary within `grid`, as text."""
    return " ".join(
        template.format(getattr(settings, name))
        for name, template in _SETTING_FORMATS.items()
        if len({getattr(other, name) for other in grid}) > 1
    )


def _is_integer(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _is_history_size(value: Any) -> bool:
    return value is None or (_is_integer(value) and value >= 0)


def _is_popularity_weight(value: object) -> bool:
    return isinstance(value, Real) and -1 <= float(value) <= 1


def _check_integer(name: str, value: int, minimum: int, maximum: float = math.inf) -> None:
    if not (_is_integer(value) and minimum <= value <= maximum):
        bounds = f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum}"
        raise InputError(f"{name} must be an integer {bounds}, got {value!r}.")


def _check_choice(name: str, value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, got {value!r}.")


def _check_items(
    name: str,
    values: object,
    is_valid: Callable[[Any], bool],
    expected: str,
    allow_empty: bool = False,
) -> None:
    """Raise `InputError` unless `values` is a collection whose items all satisfy `is_valid`."""
    if (
        not isinstance(values, Collection)
        or isinstance(values, str)
        or not (allow_empty or len(values))
        or not all(map(is_valid, values))
    ):
        container = "tuple" if allow_empty else "non-empty tuple"
        raise InputError(f"{name} must be a {container} of {expected}, got {values!r}.")
