"""The keys of JSON and CSV output, which scripts depend on."""

import pytest

from support.factories import generate_rating_matrix, write_rating_matrix

MOVIE = "movie_id title year stars"
SUGGESTION = "movie_id title year score stars ratings"
CREDITS = "directors runtime"
PART = "label amount movie_id user_id"
NEIGHBOR = "id similarity shared"
SETTINGS = "similarity min_shared neighbors shrinkage predictor"
RESULT = f"method dial told ndcg ndcg_low ndcg_high milliseconds label {SETTINGS}"


def join_keys(record):
    return " ".join(record)


def get_csv_header(cli, *arguments):
    return cli(*arguments, "--format", "csv").stdout.partition("\n")[0].replace(",", " ")


@pytest.mark.parametrize(
    ("command", "expected_keys"),
    {
        "suggest": f"{SUGGESTION} {CREDITS}",
        "search alien": f"{MOVIE} rated genres tags directors cast runtime imdb_id imdb_rating "
        "imdb_votes guess",
        "similar Fargo": f"{MOVIE} rated similarity shared {CREDITS}",
        "explain Fargo --what-if Casablanca": "given place predicted is_actual",
        "neighbors": "id weight similarity shared agreed ratings loves favorites",
        "neighbors 15": f"{MOVIE} theirs group",
        "neighbors --moves": "list move id name place_before place before after",
        "rate Fargo 4": MOVIE,
        "unrate --id 47": MOVIE,
        "ratings": f"{MOVIE} rated_at predicted {CREDITS}",
        "traits": "axis value",
        "data list": "name about installed in_use",
        "profile list": "name ratings in_use",
    }.items(),
)
def test_record_keys(cli, rated_profile, command, expected_keys):
    assert join_keys(cli.json(*command.split())[0]) == expected_keys
    rated_profile.rate(47, 4)
    assert get_csv_header(cli, *command.split()) == expected_keys


def test_group_suggestion_keys(cli, rated_profile):
    cli("profile", "create", "kim")
    command = "suggest", "--with", "kim", "-n", 1
    (record,) = cli.json(*command)
    assert join_keys(record) == get_csv_header(cli, *command) == f"{SUGGESTION} people {CREDITS}"
    assert join_keys(record["people"][0]) == "name stars reason"


def test_explanation_keys(cli, rated_profile):
    record = cli.json("explain", "Fargo")
    assert join_keys(record) == (
        f"{MOVIE} method text score base parts stars_base stars_parts votes formula"
    )
    assert join_keys(record["parts"][0]) == join_keys(record["stars_parts"][0]) == PART
    assert join_keys(record["votes"][0]) == "neighbor stars"
    assert join_keys(record["votes"][0]["neighbor"]) == NEIGHBOR
    assert get_csv_header(cli, "explain", "Fargo") == f"sum {PART}"


@pytest.mark.parametrize("command", ["neighbors 15 --check", "similar Fargo --check Casablanca"])
def test_similarity_derivation_keys(cli, rated_profile, command):
    record = cli.json(*command.split())
    assert join_keys(record) == "x y shared steps weight_steps"
    assert join_keys(record["shared"][0]) == "label x y count"
    assert join_keys(record["steps"][0]) == "name sum value"
    assert get_csv_header(cli, *command.split()) == "label x y count xy"


def test_evaluation_keys(cli, tmp_path):
    data_path = write_rating_matrix(tmp_path / "club", generate_rating_matrix(25, 40, 0.5, seed=2))
    command = "evaluate", "--data", data_path, "--method", "popular,user-cf", "--metric", "ndcg"
    command += "--neighbors", "5,9", "--dial", "-1", "--k", 3
    record = cli.json(*command)
    assert join_keys(record) == (
        "verdict plan data ratings films users tested results examples build_seconds "
        "test_seconds verdicts"
    )
    plan, example, verdict = record["plan"], record["examples"][0], record["verdicts"][0]
    assert join_keys(plan) == (
        "methods settings split told k seed users folds sample_ratings popularity dial compare "
        "metrics"
    )
    assert join_keys(plan["settings"]) == join_keys(plan["compare"][0]) == SETTINGS
    assert join_keys(record["results"][0]) == get_csv_header(cli, *command) == RESULT
    assert join_keys(example) == "user_id favorites suggestions neighbors"
    assert join_keys(example["neighbors"][0]) == NEIGHBOR
    assert join_keys(verdict) == "told metric winner lead trade echoes"
    assert join_keys(verdict["lead"]) == "rival gap people significant"
    assert join_keys(verdict["lead"]["gap"]) == "value low high"
    assert join_keys(verdict["trade"]) == "label accuracy popularity"
    for score in (verdict["winner"], verdict["lead"]["rival"], verdict["echoes"][0]):
        assert join_keys(score) == "label value"
