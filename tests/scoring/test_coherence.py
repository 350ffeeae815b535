from dataclasses import replace

import numpy as np

from support.recommenders import create_with_likes, find_movie_ids, list_popular_ids
from support.scorer_outputs import OUTPUT_NAMES, compute_scorer_outputs


def compute_coherence(dataset, liked_ids):
    return compute_scorer_outputs(create_with_likes(dataset, liked_ids).ranker.state)["coherence"]


def test_coherent_likes_promote_related_movies_without_facts(starter):
    liked_ids = find_movie_ids(starter, "annie hall", "manhattan", "hannah sisters", "misdemeanors")
    related_ids = find_movie_ids(starter, "sleeper", "bananas", "purple rose of cairo")
    blend = starter.models.blend
    ablated_blend = replace(blend, weights=blend.weights * (np.array(OUTPUT_NAMES) != "coherence"))
    ablated_dataset = replace(starter, models=replace(starter.models, blend=ablated_blend))
    related_count, ablated_count = (
        sum(s.movie_id in related_ids for s in create_with_likes(dataset, liked_ids).suggest(20))
        for dataset in (starter, ablated_dataset)
    )
    assert related_count >= 2 > ablated_count
    explanation = create_with_likes(starter, liked_ids).explain(related_ids[0])
    assert explanation.text.startswith("Because you liked ")
    assert sum(part.amount for part in explanation.parts if part.movie_id) > 2


def test_coherence_is_zero_for_unrelated_likes_and_long_histories(starter):
    queries = "totoro", "rambo first blood", "notting hill", "saw 2004", "gandhi"
    assert not compute_coherence(starter, find_movie_ids(starter, *queries)).any()
    animation_ids = list_popular_ids(starter, 16, "Animation")
    assert compute_coherence(starter, animation_ids[:15]).max() > 0.5
    assert not compute_coherence(starter, animation_ids).any()
