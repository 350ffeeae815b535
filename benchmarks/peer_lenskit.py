"""LensKit's side of peers.py, which runs this file with the peer's own interpreter.

    python peer_lenskit.py accuracy | speed  DIRECTORY

It reads ratings.npz and request.json from DIRECTORY, and writes response.json. It receives no test
rating, and does not import Seatmate.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lenskit
import numpy as np
import pandas as pd
from lenskit import als, basic, knn
from lenskit.data import ItemList, RecQuery, from_interactions_df

MIN_LIKE_STARS = 4.0
# Pairs of item id and rating.
type History = list[tuple[Any, float]]


def iter_rankers() -> Iterator[tuple[str, Any]]:
    """Yield LensKit's top-N scorers by name. They are trained on likes as implicit feedback."""
    yield "user-kNN", knn.UserKNNScorer(max_nbrs=30, feedback="implicit")
    for neighbor_count, saved_count in ((20, None), (200, 200)):
        scorer = knn.ItemKNNScorer(
            max_nbrs=neighbor_count, save_nbrs=saved_count, feedback="implicit"
        )
        yield f"item-kNN {neighbor_count}", scorer
    yield "implicit ALS", als.ImplicitMFScorer(embedding_size=32, weight=2, regularization=15)
    for ridge in (150, 500, 3_000):
        yield f"EASE {ridge}", knn.EASEScorer(regularization=ridge)
    for ridge in (50, 300):
        yield f"SLIM {ridge}", knn.SLIMScorer(l1_reg=0.5, l2_reg=ridge, max_nbrs=300)
    yield "lift", knn.AssociationScorer(method="lift", damping=300)


def iter_predictors() -> Iterator[tuple[str, Any]]:
    """Yield LensKit's rating predictors by name. The first is the fallback for the others."""
    yield "bias", basic.BiasScorer(damping=5)
    yield "user-kNN stars", knn.UserKNNScorer(max_nbrs=40, min_nbrs=2)
    yield "item-kNN stars", knn.ItemKNNScorer(max_nbrs=30, min_nbrs=2)
    for ridge in (0.06, 0.12):
        yield f"ALS {ridge}", als.BiasedMFScorer(embedding_size=64, regularization=ridge)


def score_items(scorer: Any, history: History, items: ItemList) -> ItemList:
    item_ids, ratings = zip(*history, strict=True)
    history_items = ItemList(item_ids=list(item_ids), rating=np.array(ratings, np.float32))
    return scorer(RecQuery(history_items=history_items), items)


def predict_queries(ratings: pd.DataFrame, request: dict[str, Any]) -> dict[str, list[Any]]:
    """Return each system's predictions: (ranking, None) or (None, ratings) for each query."""
    predictions: dict[str, list[Any]] = {}
    likes = ratings.loc[ratings.rating >= MIN_LIKE_STARS, ["user_id", "item_id"]]
    # Sorted by popularity, so that a stable sort ranks equal and missing scores by popularity.
    item_ids = likes.item_id.value_counts().index.to_numpy()
    dataset, known_ids = from_interactions_df(likes), set(item_ids.tolist())
    candidates = ItemList(item_ids=item_ids, vocabulary=dataset.items)
    for name, scorer in iter_rankers():
        scorer.train(dataset)
        predictions[name] = []
        for query in request["queries"]:
            history = [
                (item_id, 1.0)
                for item_id, stars in query["history"]
                if stars >= MIN_LIKE_STARS and item_id in known_ids
            ]
            scores = np.zeros(len(item_ids))
            if history:
                scores = score_items(scorer, history, candidates).scores()
            order = np.argsort(-np.where(np.isnan(scores), -np.inf, scores), kind="stable")
            ranking = item_ids[order][~np.isin(item_ids[order], query["excluded_ids"])]
            predictions[name].append((ranking[: request["k"]].tolist(), None))
    dataset = from_interactions_df(ratings)
    for name, scorer in iter_predictors():
        scorer.train(dataset)
        predictions[name] = []
        for index, query in enumerate(request["queries"]):
            test_items = ItemList(item_ids=query["test_ids"])
            stars = score_items(scorer, query["history"], test_items).scores()
            if name != "bias":
                stars = np.where(np.isnan(stars), predictions["bias"][index][1], stars)
            predictions[name].append((None, stars.tolist()))
    return predictions


def time_user_knn(ratings: pd.DataFrame, request: dict[str, Any]) -> list[float]:
    """Return the seconds that user-kNN takes to rank the top k for each history."""
    dataset, scorer = from_interactions_df(ratings), knn.UserKNNScorer(max_nbrs=40)
    scorer.train(dataset)
    candidates = ItemList(item_ids=dataset.items.ids(), vocabulary=dataset.items)
    durations = []
    for history in request["histories"]:
        start_time = time.perf_counter()
        score_items(scorer, history, candidates).top_n(request["k"])
        durations.append(time.perf_counter() - start_time)
    return durations


def main() -> None:
    task = {"accuracy": predict_queries, "speed": time_user_knn}[sys.argv[1]]
    directory = Path(sys.argv[2])
    ratings = pd.DataFrame(dict(np.load(directory / "ratings.npz")))
    response = task(ratings, json.loads((directory / "request.json").read_text()))
    (directory / "response.json").write_text(json.dumps([lenskit.__version__, response]))


if __name__ == "__main__":
    main()
