from support.recommenders import create_recommender
from support.scorer_outputs import compute_scorer_outputs


def test_genre_and_era_affinity_follow_sign_of_ratings(starter):
    catalog = starter.catalog
    is_western, is_old = catalog.has_genre("Western"), (catalog.years > 0) & (catalog.years < 1970)
    movie_ids = catalog.ids[is_western & is_old][:8].tolist()
    after_likes, after_dislikes = (
        compute_scorer_outputs(
            create_recommender(starter, dict.fromkeys(movie_ids, stars)).ranker.state
        )
        for stars in (5, 1)
    )
    for name, mask in (("genre_affinity", is_western), ("era_affinity", is_old)):
        assert after_likes[name][mask].mean() > 0 > after_likes[name][~mask].mean()
        assert after_dislikes[name][mask].mean() < 0 < after_dislikes[name][~mask].mean()
