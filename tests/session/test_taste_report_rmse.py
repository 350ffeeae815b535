"""The leave-one-out error of the taste report."""

import numpy as np
import pytest

from seatmate import Recommender
from seatmate.session.taste_report import build_taste_report


def test_model_rmse_matches_explicit_leave_one_out(starter):
    ratings = dict(zip(starter.catalog.ids[:60:5].tolist(), [5, 1, 4, 3] * 3, strict=True))
    recommender, errors = Recommender(starter), []
    recommender.rate_many(ratings)
    report = build_taste_report(recommender)
    for movie_id, stars in ratings.items():
        recommender.unrate(movie_id)
        errors.append(recommender.predict([movie_id])[0] - stars)
        recommender.rate(movie_id, stars)
    assert report.model_rmse == pytest.approx(np.sqrt(np.mean(np.square(errors))), abs=1e-5)
    assert (report.overall.user_mean, report.differences[0].yours) == (3.25, 1)
    assert report.popularity_percentile > 0.8
