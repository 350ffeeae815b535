"""A stand-in for Watchmode's API on loopback, with invented catalogs and fault injection."""

import json
import math
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import keyring.core
from keyring.backends import fail

from seatmate.io import http

KEY = "invented0key1for2tests"
NETFLIX, HULU, TUBI = 203, 157, 296
SOURCES = [
    {"id": NETFLIX, "name": "Netflix", "type": "sub", "regions": ["US", "GB"]},
    {"id": 440, "name": "Netflix Free", "type": "free", "regions": ["US"]},
    {"id": HULU, "name": "Hulu", "type": "sub", "regions": ["US"]},
    {"id": TUBI, "name": "Tubi TV", "type": "free", "regions": ["US"]},
    {"id": 349, "name": "iTunes", "type": "purchase", "regions": ["US"]},
]


def make_title(title, year=None, imdb_id=None, tmdb_id=None, tmdb_type="movie"):
    return {
        "title": title,
        "year": year,
        "imdb_id": imdb_id and f"tt{imdb_id:07d}",
        "tmdb_id": tmdb_id,
        "tmdb_type": tmdb_type,
        "type": "movie",
    }


def make_titles(dataset, movie_ids):
    movies = map(dataset.movie, movie_ids)
    return [make_title(movie.title, movie.year, movie.imdb_id, movie.tmdb_id) for movie in movies]


class WatchmodeServer(ThreadingHTTPServer):
    """Serves `catalogs`, a list of titles by source id, and charges a credit for each request.

    `requests` lists each (path, parameters, headers). `intercept(path, parameters)` may return a
    (status, headers, body) to send instead of the real response.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), WatchmodeHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.catalogs, self.quota, self.quota_used = {}, 2_500, 0
        self.requests, self.intercept = [], lambda path, parameters: None

    def build_response(self, path, parameters, key):
        if key != KEY:
            return 401, {"success": False, "statusMessage": f"Invalid key {key}"}
        if path == "/v1/status/":
            return 200, {"quota": self.quota, "quotaUsed": self.quota_used}
        if self.quota_used >= self.quota:
            return 429, {"success": False}
        self.quota_used += 1
        if path == "/v1/sources/":
            return 200, [source for source in SOURCES if parameters["regions"] in source["regions"]]
        source = next(source for source in SOURCES if str(source["id"]) == parameters["source_ids"])
        is_same_type = source["type"] == parameters["source_types"]
        titles = self.catalogs.get(source["id"], []) if is_same_type else []
        page, limit = int(parameters["page"]), min(int(parameters["limit"]), 250)
        return 200, {
            "titles": titles[(page - 1) * limit : page * limit],
            "page": page,
            "total_results": len(titles),
            "total_pages": math.ceil(len(titles) / limit),
        }


class WatchmodeHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        parameters = dict(parse_qsl(url.query))
        self.server.requests.append((url.path, parameters, dict(self.headers)))
        if (response := self.server.intercept(url.path, parameters)) is None:
            status, content = self.server.build_response(
                url.path, parameters, self.headers["X-API-Key"]
            )
            response = status, {}, json.dumps(content).encode()
        status, headers, body = response
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def run_watchmode_server():
    """Yield a running server. Retries do not wait, and the machine's keyring is not used."""
    with (
        WatchmodeServer() as server,
        patch.object(http, "BACKOFF_SECONDS", (0, 0, 0)),
        patch.object(http, "MIN_RETRY_AFTER_SECONDS", 0.01),
        patch.object(keyring.core, "_keyring_backend", fail.Keyring()),
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
