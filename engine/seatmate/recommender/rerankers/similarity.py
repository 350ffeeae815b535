"""Reranking toward the movies that are similar to one or more seed movies."""

import numpy as np

from seatmate.model.dataset import Dataset
from seatmate.recommender.similar_movies import find_similar_by_hybrid
from seatmate.util.arrays import select_top_k
from seatmate.util.text import join_names
from seatmate.util.types import Floats, Scores

# Over the `CANDIDATE_COUNT` most similar movies, the boost has `SIMILARITY_WEIGHT` times the
# standard deviation of the method's scores. Both were chosen by inspecting lists.
CANDIDATE_COUNT = 100
SIMILARITY_WEIGHT = 2.0
# A sentence names at most this many shared values of one feature.
MAX_NAMED_VALUES = 3


class SimilarityReranker:
    """Boosts each movie by its mean hybrid similarity to the movies at `seed_rows`."""

    def __init__(self, dataset: Dataset, seed_rows: tuple[int, ...]) -> None:
        self.seed_rows = seed_rows
        self._features, self._titles = dataset.features, dataset.catalog.titles
        # Shape (len(seed_rows), movie_count).
        self._seed_similarities = np.zeros((len(seed_rows), len(dataset.catalog)))
        for similarities, seed_row in zip(self._seed_similarities, seed_rows, strict=True):
            rows, values = find_similar_by_hybrid(dataset, seed_row, len(dataset.catalog))
            similarities[rows] = values
        self._similarities = self._seed_similarities.mean(axis=0)
        self._similarities[list(seed_rows)] = 0
        self._candidate_rows = select_top_k(self._similarities, CANDIDATE_COUNT, min_score=0)

    @property
    def label(self) -> str:
        """The boost's label in a score breakdown."""
        return f"Its likeness to {join_names([self._titles[row] for row in self.seed_rows])}"

    def compute_boosts(self, scores: Scores) -> Floats:
        """Return the boosts on the scale of `scores`. Both have shape (movie_count,)."""
        rows, similarities = self._candidate_rows, self._similarities
        if len(rows) < 2:
            return similarities
        scale = (scores[rows].std() or 1) / (similarities[rows].std() or 1)
        return np.asarray(SIMILARITY_WEIGHT * scale * (similarities - similarities[rows].mean()))

    def describe_similarity(self, row: int) -> str:
        """Return a sentence on what the movie at `row` has in common with the nearest seed."""
        seed_row = self.seed_rows[int(self._seed_similarities[:, row].argmax())]
        seed_title = self._titles[seed_row]
        clauses = []
        for feature in self._features:
            if not feature.shared_template:
                continue
            seed_names, names = (
                [
                    feature.describe_value(value)
                    for value in feature.get_distinctive_values(each).tolist()
                ]
                for each in (seed_row, row)
            )
            if shared_names := [name for name in seed_names if name in names][:MAX_NAMED_VALUES]:
                clauses.append(feature.shared_template.format(join_names(shared_names)))
        if clauses:
            return f"Like {seed_title}, it {'. It '.join(clauses)}."
        if row in self._candidate_rows:
            return f"It appeals to the same tastes as {seed_title}."
        return f"It has little in common with {seed_title}."
