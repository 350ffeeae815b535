"""Neighbor weights, user summaries, rank changes and similarity derivations."""

import pytest

from seatmate.session import derivation, neighbors
from seatmate.session.session import Session
from support.factories import FARGO, MATRIX, write_dataset


@pytest.fixture
def session(starter, rated_profile):
    with Session(starter) as session:
        yield session


def test_users_are_sorted_by_weight_in_score(session):
    users = neighbors.find_user_neighbors(session).users
    assert [user.weight for user in users] == sorted((user.weight for user in users), reverse=True)
    parts = session.profile.recommender.explain(FARGO, "user-cf").parts
    weights = {user.id: user.weight for user in users}
    assert len(parts) > 5
    assert all(weights[part.user_id] == pytest.approx(part.amount) for part in parts)
    by_similarity = [
        user.id for user in neighbors.find_user_neighbors(session, 100, "similarity").users
    ]
    assert by_similarity == [
        neighbor.id for neighbor in session.profile.recommender.similar_users(100)
    ]
    assert by_similarity[: len(users)] != list(weights)
    for user in users[:10]:
        assert user.agreement_count == len(session.compare_with_user(user.id)["agree"])


def test_summary_names_overrepresented_genre_and_decade(tmp_path, open_cached_dataset):
    movies = {n: f"Film {n} ({1955 if n < 5 else 1995})" for n in range(1, 21)}
    ratings = [(1, n, 5 if n < 5 else 2) for n in movies]
    ratings += [(user, n, 4) for user in range(2, 8) for n in range(4, 21)]
    directory = write_dataset(tmp_path / "data", movies, ratings)
    rows = "".join(
        f"{n},{title},{'Western' if n < 5 else 'Comedy'}\n" for n, title in movies.items()
    )
    (directory / "movies.csv").write_text(f"movieId,title,genres\n{rows}")
    with Session(open_cached_dataset(directory)) as session:
        for movie_id, stars in {1: 5, 2: 4, 10: 5}.items():
            session.profile.rate(movie_id, stars)
        (user,) = neighbors.find_user_neighbors(session).users
    assert (user.id, user.preference_summary) == (1, "Western, the 1950s")
    assert (user.agreement_count, user.overlap_count, user.rating_count) == (2, 3, 20)
    assert {movie.year for movie in user.favorites} == {1955}


@pytest.mark.parametrize("settings", [{}, {"similarity": "pearson", "neighbors": 5}])
def test_derived_weight_matches_neighborhood(starter, rated_profile, settings):
    rated_profile.rate(FARGO, 1)
    with Session(starter, overrides=settings) as session:
        users = neighbors.find_user_neighbors(session, session.settings.neighbors + 1).users
        assert users[0].weight > users[-1].weight == 0
        for user in (*users[:3], *users[-3:]):
            steps = derivation.derive_user_similarity(session, user.id).weight_steps
            assert steps[-1].value == pytest.approx(user.weight)


def test_rank_changes_reflect_last_rating(session):
    def get_neighbors():
        movies = session.profile.recommender.similar_movies(FARGO, 20)
        return [user.id for user in neighbors.find_user_neighbors(session).users], movies

    previous_users, previous_movies = get_neighbors()
    session.profile.rate(FARGO, 4)
    session.profile.toggle_half_star(FARGO)
    current_users, current_movies = get_neighbors()
    changes = neighbors.compute_neighbor_changes(session)
    assert (changes.rated_movie.movie_id, changes.rated_movie.stars) == (FARGO, 4.5)
    change_types = {change.id: change.change_type for change in changes.user_changes}
    assert (
        {user_id for user_id in change_types if change_types[user_id] == "joined"}
        == set(current_users) - set(previous_users)
        != set()
    )
    assert {user_id for user_id in change_types if change_types[user_id] == "left"} == set(
        previous_users
    ) - set(current_users)
    retained_users = set(current_users) & set(previous_users)
    promoted_users = {
        user for user in retained_users if current_users.index(user) < previous_users.index(user)
    }
    assert (
        {user for user in change_types if change_types[user] == "rose"} == promoted_users != set()
    )
    assert {
        change.id: change.previous_value
        for change in changes.movie_changes
        if change.previous_value
    } == {neighbor.id: neighbor.similarity for neighbor in previous_movies}
    assert [change.value for change in changes.movie_changes if change.value] == [
        neighbor.similarity for neighbor in current_movies
    ]
    assert get_neighbors() == (current_users, current_movies)


@pytest.mark.parametrize(
    "settings", [{}, {"similarity": "pearson"}, {"shrinkage": 0, "min_shared": 3}]
)
def test_derived_similarity_matches_recommender(starter, rated_profile, settings):
    with Session(starter, overrides=settings) as session:
        for neighbor in session.profile.recommender.similar_users(5):
            result = derivation.derive_user_similarity(session, neighbor.id)
            assert result.steps[-1].value == pytest.approx(neighbor.similarity)
            assert len(result.shared_ratings) == neighbor.shared
        for neighbor in session.profile.recommender.similar_movies(MATRIX, 5):
            result = derivation.derive_movie_similarity(session, MATRIX, neighbor.id)
            assert result.steps[-1].value == pytest.approx(neighbor.similarity)
            assert sum(pair.count for pair in result.shared_ratings) == neighbor.shared
            assert sum(pair.count * pair.x * pair.y for pair in result.shared_ratings) == (
                result.steps[1].value
            )
