from seatmate import Recommender
from seatmate.quickstart import questions
from support.recommenders import override_parameters


def test_questions_adapt_to_seen_and_unseen_answers(starter):
    def count_animation(recommender, not_seen=()):
        return sum("Animation" in movie.genres for movie in questions(recommender, 50, not_seen))

    movie_ids = [m.movie_id for m in starter.search("", 150) if "Animation" in m.genres][:6]
    non_adaptive_dataset = override_parameters(starter, {"quick_start.adaptation": 0})
    recommender = Recommender(starter)
    for movie_id in movie_ids:
        recommender.mark(movie_id, seen=True)
    unseen_count = count_animation(Recommender(starter), movie_ids)
    non_adaptive_count = count_animation(Recommender(non_adaptive_dataset), movie_ids)
    assert unseen_count <= non_adaptive_count < count_animation(recommender)
