"""Downloads of IMDb's files, against an HTTP server on loopback."""

import gzip
import threading
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from seatmate.datasets.imdb import store
from seatmate.io import http
from support.imdb_files import ImdbTitle, format_imdb_files

BASICS = "/title.basics.tsv.gz"


def create_response_bodies(*titles):
    imdb_titles = [
        ImdbTitle(key, title, 2020, directors=("Ana",), cast=("Bo",))
        for key, title in enumerate(titles, 1)
    ]
    return {
        f"/{key}.tsv.gz": gzip.compress(text.encode(), mtime=0)
        for key, text in format_imdb_files(imdb_titles).items()
    }


class RangeHandler(BaseHTTPRequestHandler):
    """Serves `server.files`, cuts `truncated_path` in half, and counts `sent_bytes` by path."""

    def do_GET(self):
        server, body = self.server, self.server.files.get(self.path)
        etag, start = f'"{zlib.crc32(body or b"")}"', 0
        if server.supports_ranges and self.headers["If-Range"] == etag:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        if body is None:
            self.send_error(404)
            return
        self.send_response(416 if start == len(body) else 206 if start else 200)
        if start:
            byte_range = "*" if start == len(body) else f"{start}-{len(body) - 1}"
            self.send_header("Content-Range", f"bytes {byte_range}/{len(body)}")
        self.send_header("ETag", etag)
        self.send_header("Last-Modified", "Tue, 01 Dec 2026 08:00:00 GMT")
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        sent = body[start : len(body) // 2 if self.path == server.truncated_path else None]
        server.sent_bytes[self.path] = server.sent_bytes.get(self.path, 0) + len(sent)
        self.wfile.write(sent)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(http, "CHUNK_SIZE", 8)
    with HTTPServer(("127.0.0.1", 0), RangeHandler) as http_server:
        http_server.files, http_server.truncated_path, http_server.sent_bytes = (
            create_response_bodies("One", "Two"),
            "",
            {},
        )
        http_server.supports_ranges, http_server.url = (
            True,
            f"http://127.0.0.1:{http_server.server_port}/",
        )
        threading.Thread(target=http_server.serve_forever, args=[0.01]).start()
        yield http_server
        http_server.shutdown()


def test_get_prints_size_and_terms_and_deletes_raw_files(cli, server, home):
    result = cli("facts", "get", "--url", server.url, "--no-cast")
    assert all(text in result.stderr for text in ("637 MB", "non-commercial", "courtesy of IMDb"))
    assert "/title.principals.tsv.gz" not in server.sent_bytes
    assert "2026-12-01" in result.stdout
    assert not list(home.glob("facts/**/*.gz"))
    server.files = create_response_bodies("One", "Two", "Three")
    cli("facts", "get", "--url", server.url)
    assert (store.load_facts()[1].movie_count, store.load_facts()[1].has_cast) == (3, True)


def test_interrupted_download_resumes(cli, server):
    server.truncated_path = BASICS
    assert "cut off" in cli("facts", "get", "--url", server.url).stderr
    assert store.load_facts() is None
    server.truncated_path = ""
    assert cli("facts", "get", "--url", server.url).returncode == 0
    assert all(sent < len(server.files[path]) + 8 for path, sent in server.sent_bytes.items())


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_download_restarts_if_file_changed_or_ranges_are_unsupported(cli, server, supports_ranges):
    server.truncated_path, server.supports_ranges = BASICS, supports_ranges
    cli("facts", "get", "--url", server.url)
    server.truncated_path, server.files = "", create_response_bodies("Three", "Two", "One")
    assert cli("facts", "get", "--url", server.url).returncode == 0
    assert store.load_facts()[1].movie_count == 3


@pytest.mark.parametrize(
    ("body", "cause"), [(None, "404"), (b"<html>Please sign in</html>", "not a gzip")]
)
def test_invalid_response_preserves_facts_and_retry_succeeds(cli, server, body, cause):
    cli("facts", "get", "--url", server.url)
    previous_status, valid_files = store.load_facts()[1], server.files
    server.files = valid_files | {BASICS: body}
    assert cause in cli("facts", "get", "--url", server.url).stderr
    assert store.load_facts()[1] == previous_status
    server.files = valid_files
    assert cli("facts", "get", "--url", server.url).returncode == 0
