"""Release downloads, against an HTTP server on loopback."""

import hashlib
import io
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import requests

from seatmate.datasets import registry
from seatmate.datasets.releases import RELEASES, Release

with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
    archive.writestr("ml-test/movies.csv", "movieId,title,genres\n1,Heat (1995),Crime\n")
    archive.writestr("ml-test/ratings.csv", "userId,movieId,rating\n1,1,4\n")
ZIP_BYTES = buffer.getvalue()
BODIES = {
    "/good": ZIP_BYTES,
    "/truncated": ZIP_BYTES[:50],
    "/corrupt": ZIP_BYTES[::-1],
    "/oversized": ZIP_BYTES * 2,
}


class ReleaseHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in BODIES else 404)
        self.send_header("Content-Length", max(len(ZIP_BYTES), len(BODIES.get(self.path, b""))))
        self.end_headers()
        self.wfile.write(BODIES.get(self.path, b""))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(
        RELEASES,
        "ml-test",
        Release("ml-test", "", len(ZIP_BYTES), hashlib.sha256(ZIP_BYTES).hexdigest()),
    )
    with HTTPServer(("127.0.0.1", 0), ReleaseHandler) as http_server:
        threading.Thread(target=http_server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{http_server.server_port}"
        http_server.shutdown()


def test_get_installs_release_and_remove_deletes_it(cli, server, home):
    result = cli("data", "get", "ml-test", "--url", f"{server}/good")
    assert result.returncode == 0
    assert "GroupLens" in result.stderr
    assert [movie["title"] for movie in cli.json("search", "heat")] == ["Heat"]
    assert cli("data", "remove", "ml-test").returncode == 0
    assert not list((home / "downloads").iterdir())
    assert [row["name"] for row in cli.json("data", "list") if row["in_use"]] == ["starter"]


@pytest.mark.parametrize(
    ("path", "cause"),
    [("truncated", "cut off"), ("corrupt", "checksum"), ("oversized", "larger"), ("none", "404")],
)
def test_invalid_response_installs_nothing(cli, server, home, path, cause):
    result = cli("data", "get", "ml-test", "--url", f"{server}/{path}")
    assert result.returncode == 1
    assert all(text in result.stderr for text in (cause, "data add", "--url"))
    assert list(registry.get_installed_sources()) == ["starter"]
    assert not list((home / "downloads").iterdir())


def test_certificate_error_is_reported_and_verification_stays_on(cli, server, monkeypatch):
    verify_flags = []

    def raise_ssl_error(adapter, request, verify, **_):
        verify_flags.append(bool(verify))
        raise requests.exceptions.SSLError

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", raise_ssl_error)
    assert "certificate" in cli("data", "get", "ml-test", "--url", f"{server}/good").stderr
    assert verify_flags == [True]


def test_unreachable_socks_proxy_is_reported(cli, server, monkeypatch):
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{unused_socket.getsockname()[1]}")
        message = cli("data", "get", "ml-test", "--url", f"{server}/good").stderr
    assert "out of reach, or else the proxy" in message


def test_terms_state_whether_release_is_redistributable(cli, server):
    assert "may not be redistributed" in cli("data", "get", "ml-1m", "--url", f"{server}/x").stderr
    assert "under the same terms" in cli("data", "get", "ml-32m", "--url", f"{server}/x").stderr


@pytest.fixture
def set_release_urls(server, monkeypatch):
    """Point the primary URL and the mirror URLs of every release at paths on `server`."""

    def set_urls(primary_path, *mirror_paths):
        monkeypatch.setattr(Release, "url", f"{server}/{primary_path}")
        monkeypatch.setattr(Release, "mirror_urls", [f"{server}/{path}" for path in mirror_paths])

    return set_urls


@pytest.mark.parametrize("failing_path", ["none", "truncated", "corrupt"])
def test_download_falls_back_to_mirror_with_pinned_checksum(
    cli, set_release_urls, home, failing_path
):
    set_release_urls(failing_path, "corrupt", "good")
    assert cli("data", "get", "ml-test").returncode == 0
    assert (home / "downloads" / "ml-test.zip").read_bytes() == ZIP_BYTES


@pytest.mark.parametrize("mirror_paths", [(), ("corrupt",)])
def test_failure_of_every_url_gives_manual_steps(cli, set_release_urls, home, mirror_paths):
    set_release_urls("none", *mirror_paths)
    message = cli("data", "get", "ml-test").stderr
    assert "/none: the server answered 404" in message
    assert ("published checksum" in message) == bool(mirror_paths)
    assert hashlib.sha256(ZIP_BYTES).hexdigest() in message
    assert "seatmate data add ml-test.zip" in message
    assert not list((home / "downloads").iterdir())


def test_explicit_url_disables_mirrors(cli, server, set_release_urls):
    set_release_urls("good", "good")
    assert cli("data", "get", "ml-test", "--url", f"{server}/none").returncode == 1
