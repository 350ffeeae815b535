"""The non-personalized baseline."""

from typing import override

from seatmate.methods.base import Method
from seatmate.model.results import Part
from seatmate.scoring.base import ScoreBreakdown
from seatmate.scoring.sentences import describe_like_count
from seatmate.util.types import Scores


class Popular(Method):
    """score = like_count / user_count"""

    name = "popular"
    summary = "what most people liked; the same for everyone"
    formula = "score = people who liked the film ÷ all people"
    requires_item_ratings = True

    @override
    def scores(self) -> Scores:
        return self.rating_matrix.liked_fraction.copy()

    @override
    def account(self, row: int) -> ScoreBreakdown:
        like_count, user_count = (
            self.rating_matrix.like_counts[row],
            len(self.rating_matrix.user_ids),
        )
        label = f"{like_count:,} of {user_count:,} people liked it"
        text = f"Because it is popular: {describe_like_count(self.rating_matrix, row)}"
        return ScoreBreakdown(
            0.0, [Part(label, float(self.rating_matrix.liked_fraction[row]))], text
        )
