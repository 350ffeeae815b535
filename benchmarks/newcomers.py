"""Simulate held-out users, to measure interval coverage and the quick start's question order.

    python benchmarks/newcomers.py [NAME | DIRECTORY | ZIP] [--folds 5] [--seed 0]

A simulated user answers a question with their rating if the movie is in their history, and with
"not seen" otherwise. Suggestions exclude the whole history, so a question improves NDCG only
through the information in its answer.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from seatmate import Recommender, open_dataset
from seatmate.evaluation.fold import FoldModel
from seatmate.evaluation.metrics import compute_ranking_metrics
from seatmate.evaluation.plan import Plan
from seatmate.evaluation.splits import make_folds
from seatmate.quickstart import questions
from seatmate.util.progress import discard_progress
from seatmate.util.types import Indices, MovieId

MAX_QUESTION_COUNT, REPORTED_QUESTION_COUNT, K = 40, 20, 10

type Ratings = dict[MovieId, float]
# Returns the next movie to ask about, from the recommender, the unseen ids and the question index.
type Strategy = Callable[[Recommender, list[MovieId], int], MovieId]

STRATEGIES: dict[str, Strategy] = {
    "quick start": lambda recommender, unseen_ids, _: (
        questions(recommender, 1, unseen_ids)[0].movie_id
    ),
    "most popular": lambda recommender, _, index: recommender.data.movie_ids[index].item(),
}


def simulate_questions(
    recommender: Recommender, strategy: Strategy, history: Ratings, liked_ids: set[MovieId]
) -> Iterator[float]:
    """Yield NDCG@10 against `liked_ids` after each question."""
    unseen_ids: list[MovieId] = []
    ndcg = None
    for index in range(MAX_QUESTION_COUNT):
        movie_id = strategy(recommender, unseen_ids, index)
        if movie_id in history:
            recommender.rate(movie_id, history[movie_id])
        else:
            unseen_ids.append(movie_id)
        if movie_id in history or ndcg is None:
            suggestions = recommender.suggest(K, exclude=history)
            hits = np.array([suggestion.movie_id in liked_ids for suggestion in suggestions])
            ndcg = compute_ranking_metrics(hits, len(liked_ids), K)["ndcg"]
        yield ndcg


def get_ratings(model: FoldModel, indices: Indices) -> Ratings:
    """Return the stars of the ratings at `indices`, by movie id."""
    rows, half_stars = model.get_ratings(indices)
    return dict(zip(model.dataset.movie_ids[rows].tolist(), (half_stars / 2).tolist(), strict=True))


def print_strategy_comparison(ndcg_curves: dict[str, list[list[float]]]) -> None:
    """Compare the strategies, each of which has one NDCG curve per user in `ndcg_curves`."""
    count = REPORTED_QUESTION_COUNT
    mean_curves = {name: np.mean(curves, axis=0) for name, curves in ndcg_curves.items()}
    targets = [curve[count - 1] for curve in mean_curves.values()]
    for name, curve in mean_curves.items():
        required_counts = [
            str(np.argmax(curve >= target) + 1) if curve.max() >= target else f"over {len(curve)}"
            for target in targets
        ]
        print(
            f"{name}: NDCG@10 {curve[count - 1]:.4f} after {count} questions; needs "
            f"{' and '.join(required_counts)} to match the {count} of {' and '.join(mean_curves)}"
        )
    differences = np.subtract(*(np.array(curves)[:, count - 1] for curves in ndcg_curves.values()))
    half_width = 1.96 * differences.std() / len(differences) ** 0.5
    print(f"difference at {count}: {differences.mean():+.4f} ± {half_width:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default="starter")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    dataset = open_dataset(arguments.data)
    ratings = dataset.rating_matrix.to_columns()
    ndcg_curves, coverage_by_size = defaultdict(list), defaultdict(list)
    for fold in make_folds(ratings, "newcomer", arguments.folds, 1_000, arguments.seed):
        model = FoldModel.train(dataset, ratings, fold, Plan(), discard_progress)
        for user in fold.users:
            history = get_ratings(model, user.history_indices)
            test_ratings = get_ratings(model, user.test_indices)
            recommender = model.create_recommender(user)
            stars = np.array(list(test_ratings.values()))
            for history_size in (5, 20, None):
                recommender.rate_many(dict(list(history.items())[:history_size]))
                lower, upper = recommender.interval(test_ratings).T
                coverage_by_size[history_size or "all"].extend((lower <= stars) & (stars <= upper))
            if liked_ids := {movie_id for movie_id, rating in test_ratings.items() if rating >= 4}:
                for name, strategy in STRATEGIES.items():
                    recommender = model.create_recommender(user)
                    curve = simulate_questions(recommender, strategy, history, liked_ids)
                    ndcg_curves[name].append(list(curve))
    for history_size, is_covered in coverage_by_size.items():
        print(f"80% intervals, {history_size} ratings revealed: coverage {np.mean(is_covered):.1%}")
    print_strategy_comparison(ndcg_curves)


if __name__ == "__main__":
    main()
