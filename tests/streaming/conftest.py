import pytest

from seatmate.streaming.credentials import KEY_VARIABLE
from support.factories import ALIEN, FARGO, MATRIX
from support.watchmode_server import HULU, KEY, NETFLIX, make_titles, run_watchmode_server


@pytest.fixture
def server(starter, monkeypatch):
    """Netflix has The Matrix, Fargo and 598 obscure movies, and Hulu has Fargo and Alien."""
    monkeypatch.setenv(KEY_VARIABLE, KEY)
    with run_watchmode_server() as server:
        obscure_ids = starter.movie_ids[5_000:5_598].tolist()
        server.catalogs[NETFLIX] = make_titles(starter, [MATRIX, *obscure_ids, FARGO])
        server.catalogs[HULU] = make_titles(starter, [FARGO, ALIEN])
        yield server


@pytest.fixture
def connected_server(cli, server, monkeypatch):
    """`server`, after choosing both services and refreshing. The key is only in storage."""
    assert cli("streaming", "connect", "--region", "us", "--url", server.url).returncode == 0
    monkeypatch.delenv(KEY_VARIABLE)
    assert cli("streaming", "services", "netflix", "Hulu").returncode == 0
    assert cli("streaming", "refresh").returncode == 0
    server.requests.clear()
    return server
