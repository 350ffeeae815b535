"""The contract tests for every method, and the tests specific to each."""

import subprocess
import sys

import numpy as np
import pytest

from seatmate import METHODS, Filters, InputError, Recommender, Settings
from seatmate.group import Group
from seatmate.quickstart import questions
from support.factories import ALIEN, FARGO, INCEPTION, MATRIX, SEVEN, TOY_STORY, list_stored_ratings

PROFILES = {
    "none": {},
    "one": {MATRIX: 4},
    "only fives": {MATRIX: 5, INCEPTION: 5, SEVEN: 5},
    "only dislikes": {MATRIX: 0.5, INCEPTION: 1, SEVEN: 1},
    "mixed": {MATRIX: 5, INCEPTION: 4.5, SEVEN: 4, TOY_STORY: 1, ALIEN: 3, FARGO: 2},
}
for_each_method = pytest.mark.parametrize("method", METHODS)


def create_recommender(dataset, ratings, settings=None):
    recommender = Recommender(dataset, settings)
    recommender.rate_many(ratings)
    return recommender


def get_movie_ids(suggestions):
    return [suggestion.movie_id for suggestion in suggestions]


@for_each_method
@pytest.mark.parametrize("profile_name", PROFILES)
@pytest.mark.parametrize("popularity", [0, -0.6, 1])
def test_breakdowns_sum_to_score_and_predicted_rating(starter, method, profile_name, popularity):
    recommender = create_recommender(starter, PROFILES[profile_name])
    suggestions = recommender.suggest(30, method, popularity=popularity)
    assert len(set(get_movie_ids(suggestions)) - set(PROFILES[profile_name])) == 30
    assert [each.score for each in suggestions] == sorted(
        (each.score for each in suggestions), reverse=True
    )
    assert recommender.predict(get_movie_ids(suggestions), method) == pytest.approx(
        [suggestion.stars for suggestion in suggestions]
    )
    for suggestion in suggestions[::7]:
        explanation = recommender.explain(suggestion.movie_id, method, popularity)
        assert explanation.text
        assert explanation.score == pytest.approx(suggestion.score, abs=1e-9)
        assert explanation.base + sum(part.amount for part in explanation.parts) == pytest.approx(
            suggestion.score, abs=1e-9
        )
        assert explanation.stars_base + sum(
            part.amount for part in explanation.stars_parts
        ) == pytest.approx(suggestion.stars)


@for_each_method
@pytest.mark.parametrize("profile_name", PROFILES)
@pytest.mark.parametrize("similarity", ["cosine", "pearson"])
def test_short_histories_get_finite_scores_and_valid_predictions(
    starter, method, profile_name, similarity
):
    recommender = create_recommender(starter, PROFILES[profile_name], Settings(similarity))
    stars = recommender.predict(starter.catalog.ids, method)
    assert ((stars >= 0.5) & (stars <= 5)).all()
    assert np.isfinite(recommender.ranker.compute_scores(method)).all()
    assert min(suggestion.ratings for suggestion in recommender.suggest(10, method)) >= 5


@for_each_method
def test_filters_and_marks_apply_before_top_k_selection(starter, method):
    recommender = create_recommender(starter, PROFILES["mixed"])
    full_ranking = recommender.suggest(len(starter.catalog), method)
    assert len(full_ranking) == len(starter.catalog) - len(PROFILES["mixed"])
    assert get_movie_ids(
        recommender.suggest(5, method, exclude=get_movie_ids(full_ranking[:3]))
    ) == get_movie_ids(full_ranking[3:8])
    matching_ids = [
        movie.movie_id
        for movie in map(starter.movie, get_movie_ids(full_ranking))
        if "Thriller" in movie.genres
        and "Crime" not in movie.genres
        and 1970 <= (movie.year or 0) <= 1979
    ]
    assert (
        get_movie_ids(
            recommender.suggest(10, method, filters=Filters(("thriller",), ("Crime",), 1970, 1979))
        )
        == matching_ids[:10]
    )
    recommender.mark(full_ranking[0].movie_id, seen=True)
    recommender.mark(full_ranking[1].movie_id, hidden=True)
    assert not set(get_movie_ids(full_ranking[:2])) & set(
        get_movie_ids(recommender.suggest(100, method))
    )


@pytest.mark.parametrize("method", ["blend", "user-cf", "item-cf", "also-liked", "factors"])
def test_list_popularity_increases_with_popularity_weight(starter, method):
    recommender = create_recommender(starter, PROFILES["mixed"])
    rankings = [
        recommender.suggest(20, method, popularity=popularity)
        for popularity in np.linspace(-1, 1, 5)
    ]
    mean_rating_counts = [
        np.mean([suggestion.ratings for suggestion in suggestions]) for suggestions in rankings
    ]
    assert all(np.diff(mean_rating_counts) > 0)
    assert min(suggestion.ratings for suggestion in rankings[0]) >= 5


@pytest.mark.parametrize("method", ["blend", "user-cf", "item-cf"])
def test_dislike_lowers_score_of_similar_movie(starter, method):
    base_ratings, aliens_id = {MATRIX: 5, SEVEN: 4, FARGO: 4.5}, 1200
    scores = [
        create_recommender(starter, base_ratings | extra_ratings).explain(aliens_id, method).score
        for extra_ratings in ({ALIEN: 0.5}, {}, {ALIEN: 5})
    ]
    assert scores == sorted(scores)


def test_seen_mark_raises_and_hidden_mark_lowers_similar_score(starter):
    scores = []
    for marks in ({"hidden": True}, {}, {"seen": True}):
        recommender = create_recommender(starter, {SEVEN: 4, FARGO: 4.5})
        recommender.mark(ALIEN, **marks)
        scores.append(recommender.explain(1200).score)
    assert scores[0] < scores[1] < scores[2]


def test_explanations_name_neighbors_and_movies(starter):
    recommender = create_recommender(starter, PROFILES["mixed"])
    explanation = recommender.explain(recommender.suggest(1, "user-cf")[0].movie_id, "user-cf")
    assert "Because similar users liked" in explanation.text
    assert f"User {explanation.parts[0].user_id} gave it" in explanation.text
    assert "Because you liked The Matrix" in recommender.explain(6365, "item-cf").text
    assert "did not care for Toy Story" in recommender.explain(3114, "item-cf").text


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"popular"}))
def test_fallback_is_reported_only_without_ratings(starter, method):
    assert "popularity" in Recommender(starter).explain(MATRIX, method).text
    assert not create_recommender(starter, PROFILES["mixed"]).fallback(method)


def test_top_ten_has_up_to_four_movies_of_one_series(starter):
    star_trek_movies = starter.search("star trek", 20)
    recommender = create_recommender(starter, {movie.movie_id: 5 for movie in star_trek_movies[:3]})
    assert (
        1
        <= sum(suggestion.title.startswith("Star Trek") for suggestion in recommender.suggest(10))
        <= 4
    )


def test_also_liked_matches_brute_force_co_like_counts(starter):
    liking_users = {}
    for user, movie_id, stars in list_stored_ratings(starter):
        liking_users.setdefault(movie_id, set()).update([user] * (stars >= 4))
    co_like_counts = {
        movie_id: len(users & liking_users[MATRIX])
        for movie_id, users in liking_users.items()
        if movie_id != MATRIX
    }
    recommender = Recommender(starter)
    uncorrected, corrected = (
        recommender.similar_movies(MATRIX, 10, "also-liked", is_corrected)
        for is_corrected in (False, True)
    )
    assert [neighbor.shared for neighbor in uncorrected] == sorted(
        co_like_counts.values(), reverse=True
    )[:10]
    assert all(
        neighbor.shared == co_like_counts[neighbor.id] for neighbor in uncorrected + corrected
    )
    assert sum(len(liking_users[neighbor.id]) for neighbor in corrected) < sum(
        len(liking_users[neighbor.id]) for neighbor in uncorrected
    )


def test_attribute_score_is_dot_product(starter):
    recommender = Recommender(starter)
    recommender.set_attributes((5, -2, 1, -5, 5))
    recommender.set_attributes((5, -2, 0, -5, 4), MATRIX)
    recommender.set_attributes((-5, 5, 1, 4, -5), FARGO)
    assert [part.amount for part in recommender.explain(MATRIX, "attributes").parts] == [
        25,
        4,
        0,
        25,
        20,
    ]
    assert recommender.explain(MATRIX, "attributes").score == 74
    assert recommender.explain(FARGO, "attributes").score == -79


def test_quiz_affects_ranking_and_decays_with_rating_count(starter):
    recommender = Recommender(starter)
    recommender.set_attributes((-4, 0, 5, 0, 0))
    romances = [
        suggestion
        for suggestion in recommender.suggest(10)
        if "Romance" in starter.movie(suggestion.movie_id).genres
    ]
    assert len(romances) >= 6

    def get_quiz_amount():
        return next(
            part.amount
            for part in recommender.explain(romances[0].movie_id).parts
            if "quiz" in part.scorers
        )

    initial_amount = get_quiz_amount()
    recommender.rate_many({movie.movie_id: 4 for movie in starter.search("man", 40)})
    assert 0 < get_quiz_amount() < initial_amount / 10


def test_quick_start_adapts_and_never_repeats(starter):
    recommender = Recommender(starter)
    initial_ids = get_movie_ids(questions(recommender, 10))
    recommender.rate(initial_ids[0], 5)
    updated_ids = get_movie_ids(questions(recommender, 8, not_seen=[initial_ids[1]]))
    assert not set(initial_ids[:2]) & set(updated_ids)
    assert updated_ids != initial_ids[2:]


def test_group_suggestions_have_high_predictions_for_all_members(starter):
    ann, bob = (
        create_recommender(starter, PROFILES["only fives"]),
        create_recommender(starter, {TOY_STORY: 5, SEVEN: 1, 356: 5}),
    )
    group = Group({"ann": ann, "bob": bob})
    picks = group.suggest(20)
    assert not {pick.film.movie_id for pick in picks} & {*ann.ratings, *bob.ratings}
    assert min(min(pick.stars.values()) for pick in picks[:10]) >= 3.3
    rewatch_ids = {pick.film.movie_id for pick in group.suggest(20, rewatch=True)}
    assert rewatch_ids & {MATRIX, 356}
    assert SEVEN not in rewatch_ids
    assert group.compare_members()[0].describe_disagreements(1) == ["Seven (1995): ann 5, bob 1"]


@pytest.mark.parametrize(
    "ratings", [{FARGO: 4, MATRIX: 4.2}, {FARGO: 4, -1: 4}, {MATRIX: float("nan")}]
)
def test_invalid_batch_leaves_ratings_unchanged(starter, ratings):
    recommender = Recommender(starter)
    with pytest.raises(InputError):
        recommender.rate_many(ratings)
    assert recommender.ratings == {}


def test_serving_imports_no_ui_or_training_library(starter):
    script = (
        "import sys, seatmate; r = seatmate.Recommender(seatmate.open_dataset()); r.rate(1, 5)\n"
        "assert all(r.suggest(5, method) for method in seatmate.METHODS)\n"
        "heavy = {'textual', 'rich', 'numba', 'scipy', 'pyarrow', 'requests'}\n"
        "print(sorted(heavy & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_user_cf_results_do_not_depend_on_batch_size(starter, monkeypatch):
    def compute_results():
        recommender = Recommender(starter)
        recommender.rate_many(
            dict(zip(starter.movie_ids[:40].tolist(), [5, 2, 4, 3.5] * 10, strict=True))
        )
        suggestions = recommender.suggest(10, "user-cf")
        return suggestions, recommender.explain(suggestions[0].movie_id, "user-cf").stars_parts

    monkeypatch.setattr("seatmate.incremental.user_neighbors.RATING_BATCH_SIZE", 10**9)
    expected = compute_results()
    monkeypatch.setattr("seatmate.incremental.user_neighbors.RATING_BATCH_SIZE", 500)
    assert compute_results() == expected
