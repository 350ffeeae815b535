"""A small Wikidata and Wikipedia on loopback, with invented data and fault injection."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import pyoxigraph

from seatmate.io import http

TURTLE_PREFIXES = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> .
@prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix pq: <http://www.wikidata.org/prop/qualifier/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix schema: <http://schema.org/> .
@prefix wikibase: <http://wikiba.se/ontology#> .
"""
# Below the client's batch size, so that the tests cover continuation.
MAX_EXTRACTS = 5


class WikiServer(ThreadingHTTPServer):
    """Serves `/sparql` from `graph`, and `/w/api.php` from `leads` and `redirects`.

    `requests` lists each (path, parameters, headers). `intercept(path, parameters)` may return a
    (status, headers, body) to send instead of the real response.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), WikiHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.graph, self.leads, self.redirects = pyoxigraph.Store(), {}, {}
        self.requests, self.intercept = [], lambda path, parameters: None

    def add_turtle(self, turtle):
        self.graph.load(TURTLE_PREFIXES + turtle, format=pyoxigraph.RdfFormat.TURTLE)

    def add_movie(self, imdb_id, title, lead=None, statements=""):
        """Add the item Q<imdb_id> with Turtle `statements`, and an article if `lead` is given."""
        self.add_turtle(f'wd:Q{imdb_id} wdt:P345 "tt{imdb_id:07d}" ; {statements} .')
        if lead is not None:
            self.leads[title] = lead
            self.add_turtle(
                f"[] schema:about wd:Q{imdb_id} ; schema:isPartOf <https://en.wikipedia.org/> ;"
                f" schema:name {json.dumps(title)}@en ."
            )

    def query_extracts(self, parameters):
        titles = parameters["titles"].split("|")
        redirects = [self.redirects[title] for title in titles if title in self.redirects]
        targets = [self.redirects.get(title, {"to": title})["to"] for title in titles]
        start = int(parameters.get("excontinue", 0))
        pages = [{"title": title} for title in targets]
        for page in pages[start : start + MAX_EXTRACTS]:
            lead = self.leads.get(page["title"])
            page |= {"missing": True} if lead is None else {"extract": lead}
        response = {"query": {"pages": pages, "redirects": redirects}}
        if start + MAX_EXTRACTS < len(pages):
            response["continue"] = {"excontinue": start + MAX_EXTRACTS, "continue": "||"}
        return response


class WikiHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, content = (
            urlsplit(self.path),
            self.rfile.read(int(self.headers["Content-Length"] or 0)),
        )
        parameters = dict(parse_qsl(url.query or content.decode()))
        self.server.requests.append((url.path, parameters, self.headers))
        response = self.server.intercept(url.path, parameters)
        status, headers, body = response or self.create_response(url.path, parameters)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def create_response(self, path, parameters):
        if path == "/sparql":
            results = self.server.graph.query(parameters["query"])
            return 200, {}, results.serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        if path == "/w/api.php":
            return 200, {}, json.dumps(self.server.query_extracts(parameters)).encode()
        return 404, {}, b"Not found."

    def log_message(self, *_):
        pass


@contextmanager
def run_wiki_server():
    """Yield a running `WikiServer`. The client retries without back-off meanwhile."""
    with (
        WikiServer() as server,
        patch.dict("os.environ", no_proxy="127.0.0.1"),
        patch.object(http, "BACKOFF_SECONDS", [0] * len(http.BACKOFF_SECONDS)),
    ):
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
