import pytest

from seatmate.evaluation.plan import Plan
from seatmate.evaluation.runner import evaluate
from support.factories import generate_rating_matrix, write_rating_matrix


@pytest.fixture(scope="session")
def small_dataset(open_cached_dataset, tmp_path_factory):
    matrix = generate_rating_matrix(40, 60, 0.4, seed=5)
    return open_cached_dataset(write_rating_matrix(tmp_path_factory.mktemp("small"), matrix))


@pytest.fixture(scope="session")
def medium_dataset(open_cached_dataset, tmp_path_factory):
    """A data set with enough users that training fits the blend's weights to some of them."""
    matrix = generate_rating_matrix(200, 60, 0.5, seed=5)
    return open_cached_dataset(write_rating_matrix(tmp_path_factory.mktemp("medium"), matrix))


@pytest.fixture(scope="session")
def medium_evaluation(medium_dataset):
    """All methods and metrics on `medium_dataset`."""
    return evaluate(medium_dataset, Plan(told=(5, None), users=12))


@pytest.fixture(scope="session")
def starter_evaluation(starter):
    methods = "blend", "user-cf", "item-cf", "factors", "popular"
    return evaluate(starter, Plan(methods=methods, seed=7))
