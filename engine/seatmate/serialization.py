"""Conversion of results to the dicts behind JSON, CSV and `to_frame` output.

The keys are a public interface. They are spelled out here so that adding or renaming a field does
not change them.
"""

from collections.abc import Sequence
from typing import Any

from seatmate.catalog.movies import Movie
from seatmate.model.results import Explanation, MovieNeighbor, Neighbor, Part, Suggestion, Vote
from seatmate.model.settings import Settings
lazy from seatmate.evaluation.plan import Plan
lazy from seatmate.evaluation.results import Evaluation, ExampleUser, RunResult
lazy from seatmate.evaluation.verdict import PairedDifference, PopularityTradeoff, RunScore, Verdict

type Record = dict[str, Any]


def serialize_movie(movie: Movie) -> Record:
    """Return all metadata of `movie`."""
    return {
        "movie_id": movie.movie_id,
        "title": movie.title,
        "year": movie.year,
        "genres": movie.genres,
        "other_titles": movie.other_titles,
        "imdb_id": movie.imdb_id,
        "tmdb_id": movie.tmdb_id,
        "tags": movie.tags,
        "directors": movie.directors,
        "cast": movie.cast,
        "runtime": movie.runtime,
        "imdb_rating": movie.imdb_rating,
        "imdb_votes": movie.imdb_votes,
        "unreleased": movie.unreleased,
        "synopsis": movie.synopsis,
        "languages": movie.languages,
        "countries": movie.countries,
        "subjects": movie.subjects,
        "series": movie.series,
        "series_number": movie.series_number,
        "certifications": movie.certifications,
        "wikipedia_title": movie.wikipedia_title,
    }


def serialize_suggestion(suggestion: Suggestion) -> Record:
    """Return `suggestion` as a flat record."""
    return {
        "movie_id": suggestion.movie_id,
        "title": suggestion.title,
        "year": suggestion.year,
        "score": suggestion.score,
        "stars": suggestion.stars,
        "ratings": suggestion.ratings,
    }


def serialize_neighbor(neighbor: Neighbor) -> Record:
    """Return `neighbor` as a flat record, with `title` and `year` if it is a movie."""
    record: Record = {
        "id": neighbor.id,
        "similarity": neighbor.similarity,
        "shared": neighbor.shared,
    }
    if isinstance(neighbor, MovieNeighbor):
        record |= {"title": neighbor.title, "year": neighbor.year}
    return record


def serialize_vote(vote: Vote) -> Record:
    """Return `vote` with its neighbor as a nested record."""
    return {"neighbor": serialize_neighbor(vote.neighbor), "stars": vote.stars}


def serialize_part(part: Part) -> Record:
    """Return the public fields of `part` as a flat record."""
    return {
        "label": part.label,
        "amount": part.amount,
        "movie_id": part.movie_id,
        "user_id": part.user_id,
    }


def serialize_explanation(explanation: Explanation) -> Record:
    """Return `explanation` with its parts and votes as lists of records."""
    return {
        "movie_id": explanation.movie_id,
        "method": explanation.method,
        "text": explanation.text,
        "score": explanation.score,
        "base": explanation.base,
        "parts": [serialize_part(part) for part in explanation.parts],
        "stars": explanation.stars,
        "stars_base": explanation.stars_base,
        "stars_parts": [serialize_part(part) for part in explanation.stars_parts],
        "votes": [serialize_vote(vote) for vote in explanation.votes],
        "formula": explanation.formula,
    }


def flatten_explanation(explanation: Explanation, include_totals: bool = False) -> list[Record]:
    """Return one record per term of the two sums of `explanation`, each starting with its base.

    The key `sum` is "score" or "stars". With `include_totals`, each sum ends with its total.
    """

    def flatten_sum(name: str, base: float, parts: Sequence[Part], total: float) -> list[Record]:
        terms = [Part("Base", base), *parts, *([Part("Total", total)] if include_totals else [])]
        return [{"sum": name} | serialize_part(term) for term in terms]

    return [
        *flatten_sum("score", explanation.base, explanation.parts, explanation.score),
        *flatten_sum("stars", explanation.stars_base, explanation.stars_parts, explanation.stars),
    ]


def serialize_settings(settings: Settings) -> Record:
    """Return the k-NN `settings` as a flat record."""
    return {
        "similarity": settings.similarity,
        "min_shared": settings.min_shared,
        "neighbors": settings.neighbors,
        "shrinkage": settings.shrinkage,
        "predictor": settings.predictor,
    }


def serialize_result(result: RunResult, missing_value: float | None = None) -> Record:
    """Return `result` as a flat record with `<metric>`, `<metric>_low` and `<metric>_high` keys.

    A metric that could not be measured has `missing_value` under all three keys.
    """
    record: Record = {"method": result.method, "dial": result.dial, "told": result.history_label}
    for name, estimate in result.metrics.items():
        record[name] = estimate.value if estimate else missing_value
        record[f"{name}_low"] = estimate.low if estimate else missing_value
        record[f"{name}_high"] = estimate.high if estimate else missing_value
    record |= {"milliseconds": result.milliseconds, "label": result.label}
    return record | serialize_settings(result.settings)


def serialize_evaluation(evaluation: Evaluation) -> Record:
    """Return `evaluation` as nested records, starting with the sentences of its verdict."""
    return {
        "verdict": evaluation.verdict.format_sentences(),
        "plan": _serialize_plan(evaluation.plan),
        "data": evaluation.data,
        "ratings": evaluation.ratings,
        "films": evaluation.films,
        "users": evaluation.users,
        "tested": evaluation.tested,
        "results": [serialize_result(result) for result in evaluation.results],
        "examples": [serialize_example(example) for example in evaluation.examples],
        "build_seconds": evaluation.build_seconds,
        "test_seconds": evaluation.test_seconds,
        "verdicts": [serialize_verdict(verdict) for verdict in evaluation.verdicts],
    }


def serialize_example(example: ExampleUser) -> Record:
    """Return `example` with its neighbors as a list of records."""
    return {
        "user_id": example.user_id,
        "favorites": example.favorites,
        "suggestions": example.suggestions,
        "neighbors": [serialize_neighbor(neighbor) for neighbor in example.neighbors],
    }


def serialize_verdict(verdict: Verdict) -> Record:
    """Return the figures of `verdict` as nested records, with None for each absent part."""
    overlaps = verdict.echoes
    return {
        "told": verdict.told,
        "metric": verdict.metric,
        "winner": verdict.winner and _serialize_run_score(verdict.winner),
        "lead": verdict.lead and _serialize_difference(verdict.lead),
        "trade": verdict.trade and _serialize_tradeoff(verdict.trade),
        "echoes": None if overlaps is None else [_serialize_run_score(score) for score in overlaps],
    }


def _serialize_plan(plan: Plan) -> Record:
    return {
        "methods": plan.methods,
        "settings": serialize_settings(plan.settings),
        "split": plan.split,
        "told": plan.told,
        "k": plan.k,
        "seed": plan.seed,
        "users": plan.users,
        "folds": plan.folds,
        "sample_ratings": plan.sample_ratings,
        "popularity": plan.popularity,
        "dial": plan.dial,
        "compare": [serialize_settings(settings) for settings in plan.compare],
        "metrics": plan.metrics,
    }


def _serialize_run_score(score: RunScore) -> Record:
    return {"label": score.label, "value": score.value}


def _serialize_difference(difference: PairedDifference) -> Record:
    gap = difference.gap
    return {
        "rival": _serialize_run_score(difference.rival),
        "gap": {"value": gap.value, "low": gap.low, "high": gap.high},
        "people": difference.people,
        "significant": difference.significant,
    }


def _serialize_tradeoff(tradeoff: PopularityTradeoff) -> Record:
    return {
        "label": tradeoff.label,
        "accuracy": tradeoff.accuracy,
        "popularity": tradeoff.popularity,
    }
