"""Tests of downloading and storing Wikidata's and Wikipedia's records."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from seatmate import InputError, SeatmateError, open_dataset
from seatmate.datasets.wiki import download, store
from seatmate.datasets.wiki.download import download_wiki_facts, plan_download
from seatmate.datasets.wiki.records import WikiRecord
from seatmate.datasets.wiki.store import get_wiki_revision, get_wiki_status, read_wiki_records
from seatmate.datasets.wiki.wikidata import WikidataClient
from seatmate.io.http import RateLimitError
from seatmate.util.errors import CancelledError, StorageError
from seatmate.util.progress import discard_progress
from support.factories import generate_rating_matrix, write_rating_matrix
from support.wiki_server import run_wiki_server

BATCH_SIZE = 6
LEAD = "Its Name is a 1990 film. It follows a baker who finds map number {}."


@pytest.fixture
def server():
    with run_wiki_server() as server:
        yield server


@pytest.fixture
def keys(server, linked_dataset, monkeypatch):
    """The data set's IMDb ids in download order. The server has an article for each."""
    monkeypatch.setattr(download, "MAX_VALUES_PER_QUERY", BATCH_SIZE)
    imdb_ids = linked_dataset.catalog.imdb_ids.tolist()
    for imdb_id in imdb_ids:
        server.add_movie(imdb_id, f"Title {imdb_id}", LEAD.format(imdb_id))
    return imdb_ids


@pytest.fixture
def run_download(server, linked_dataset):
    def run(progress=discard_progress, dataset=linked_dataset):
        return download_wiki_facts(dataset, server.url + "/", progress)

    return run


def list_keys_with_synopsis(keys):
    return [key for key, record in read_wiki_records(keys).items() if record.synopsis]


def contains_key(parameters, key):
    return f"tt{key:07d}" in parameters.get("query", "") or f"Title {key}" in parameters.get(
        "titles", ""
    )


def test_record_has_every_property(server, run_download):
    server.add_movie(
        101,
        "Heat (1995 film)",
        "Heat is a 1995 film starring Ann Lee. It follows a thief (Lee) who plans one last job.",
        """wdt:P364 wd:Q1, wd:Q2, [], <http://www.wikidata.org/.well-known/genid/1> ;
        wdt:P495 wd:Q3 ; wdt:P136 wd:Q4 ; wdt:P921 wd:Q5, wd:Q99 ;
        wdt:P1657 wd:Q6 ; wdt:P2629 wd:Q7 ; wdt:P1981 wd:Q8 ; wdt:P155 wd:Q201 ;
        rdfs:label "Heat"@mul, "Hitze"@de ; skos:altLabel "The\\nHeat"@en ; wdt:P1476 "Chaleur"@fr ;
        p:P179 [ ps:P179 wd:Q9 ; pq:P1545 "2" ; pq:P155 wd:Q202 ] ,
            [ ps:P179 wd:Q5 ; wikibase:rank wikibase:DeprecatedRank ]""",
    )
    server.add_turtle("""
        wd:Q1 rdfs:label "English"@en, "Inglese"@mul . wd:Q2 rdfs:label "Spanish"@mul .
        wd:Q3 rdfs:label "Peru"@en, "Pérou"@fr . wd:Q4 rdfs:label "heist film"@en .
        wd:Q5 rdfs:label "bank"@en . wd:Q6 rdfs:label "R"@en . wd:Q7 rdfs:label "15"@en .
        wd:Q8 rdfs:label "FSK 16"@en . wd:Q9 rdfs:label "Thieves"@en .
        wd:Q201 wdt:P345 "tt0000201" ; wdt:P4947 "7" . wd:Q202 wdt:P345 "tt0000202" .
        wd:Q203 wdt:P345 "tt0000203" ; wdt:P156 wd:Q101 .
        wd:Q204 wdt:P345 "tt0000204" ; p:P179 [ pq:P156 wd:Q101 ] .
        wd:Q50 wdt:P345 "tt0000101" ; wdt:P495 wd:Q5 .
    """)
    run_download()
    expected = WikiRecord(
        synopsis="The film follows a thief who plans one last job.",
        article_title="Heat (1995 film)",
        languages=("English", "Spanish"),
        countries=("Peru",),
        subjects=("bank", "heist film"),
        alternate_titles=("Chaleur", "Heat", "The Heat"),
        certifications=(("MPA", "R"), ("BBFC", "15"), ("FSK", "FSK 16")),
        series=(("Thieves", "2"),),
        follows=(-7, 201, 202, 203, 204),
    )
    assert read_wiki_records([101, 102]) == {101: expected}
    assert (get_wiki_status().movie_count, get_wiki_status().synopsis_count) == (1, 1)


def test_redirect_is_followed_only_to_article_about_film(server, run_download):
    server.leads |= {"New": LEAD.format(1), "Book": "Book is a novel. It follows a baker at sea."}
    targets = {101: {"to": "New"}, 102: {"to": "Book"}, 103: {"to": "New", "tofragment": "Sequel"}}
    for key, target in targets.items():
        server.add_movie(key, f"Old {key}", "")
        server.redirects[f"Old {key}"] = {"from": f"Old {key}"} | target
    run_download()
    records = read_wiki_records(targets)
    assert {key: record.article_title for key, record in records.items()} == {101: "New"}


def test_tmdb_ids_are_used_without_imdb_ids_and_no_ids_is_an_error(server, run_download, tmp_path):
    directory = write_rating_matrix(tmp_path / "club", generate_rating_matrix(8, 6, 0.8, seed=1))
    with pytest.raises(InputError, match="no IMDb or TMDB ids"):
        run_download(dataset=open_dataset(directory))
    (directory / "links.csv").write_text("movieId,imdbId,tmdbId\n1,,77\n")
    server.add_movie(5, "Five", LEAD.format(5), 'wdt:P4947 "77"')
    assert run_download(dataset=open_dataset(directory)) == 1
    assert list_keys_with_synopsis([-77]) == [-77]


def test_cancelled_download_keeps_popular_movies_and_resumes(server, keys, run_download):
    def cancel_at_half(_, fraction_complete):
        if fraction_complete >= 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        run_download(cancel_at_half)
    assert list_keys_with_synopsis(keys) == keys[:BATCH_SIZE]
    server.requests.clear()
    assert run_download() == len(keys) - BATCH_SIZE
    assert list_keys_with_synopsis(keys) == keys
    assert not any(contains_key(parameters, keys[0]) for _, parameters, _ in server.requests)


@pytest.mark.parametrize(
    ("path", "service"), [("/sparql", "Wikidata"), ("/w/api.php", "Wikipedia")]
)
@pytest.mark.parametrize(
    "response",
    [
        (200, {}, b"<!DOCTYPE html><h1>Our servers are under maintenance</h1>"),
        (200, {}, b'{"head": {}, "results": {"bindings": [{"id": {"val'),
        (200, {}, b'{"error": {"code": "internal_api_error"}}'),
        (504, {}, b"<html>Gateway timeout</html>"),
        (403, {}, b"Forbidden"),
    ],
)
def test_failure_names_service_and_loses_nothing(
    server, keys, run_download, path, service, response
):
    def fail_second_batch(requested_path, parameters):
        return response if requested_path == path and contains_key(parameters, keys[-1]) else None

    server.intercept = fail_second_batch
    with pytest.raises(SeatmateError, match=f"from {service}: .* is kept"):
        run_download()
    assert list_keys_with_synopsis(keys) == keys[:BATCH_SIZE]
    server.intercept, server.requests = lambda *_: None, []
    run_download()
    assert list_keys_with_synopsis(keys) == keys
    assert server.requests[0][0] == path


def test_full_disk_keeps_saved_batches(server, keys, run_download, monkeypatch):
    connect = sqlite3.connect

    def connect_without_free_pages(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    def fill_disk_at_half(_, fraction_complete):
        if fraction_complete >= 0.5:
            monkeypatch.setattr(sqlite3, "connect", connect_without_free_pages)

    server.add_turtle(f'wd:Q{keys[-1]} skos:altLabel "{"long " * 2_000}"@en .')
    with pytest.raises(StorageError, match=r"disk is full.* is kept"):
        run_download(fill_disk_at_half)
    assert list_keys_with_synopsis(keys) == keys[:BATCH_SIZE]


def test_second_run_fetches_nothing_until_records_are_stale(
    server, keys, run_download, monkeypatch
):
    run_download()
    revision, server.requests = get_wiki_revision(), []
    assert (run_download(), server.requests, get_wiki_revision()) == (0, [], revision)

    later = download._get_today() + timedelta(download.MAX_AGE_DAYS)
    monkeypatch.setattr(download, "_get_today", lambda: later)
    server.intercept = lambda path, _: (503, {}, b"") if path == "/w/api.php" else None
    with pytest.raises(SeatmateError):
        run_download()
    assert list_keys_with_synopsis(keys) == keys

    server.intercept = lambda *_: None
    server.leads[f"Title {keys[0]}"] = LEAD.format("zero")
    assert run_download() == len(keys)
    assert "number zero" in read_wiki_records(keys)[keys[0]].synopsis
    assert get_wiki_revision() != revision


def test_corrupt_row_or_file_is_downloaded_again(keys, run_download, linked_dataset):
    run_download()
    path = store.get_wiki_directory() / store.FILE_NAME
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE movies SET record = ? WHERE key = ?", [b'{"series":1}', keys[3]])
    assert plan_download(linked_dataset) == [keys[3]]
    content = path.read_bytes()
    for corrupt_content in (
        b"not a database" * 100,
        content[: len(content) // 2],
        content.replace(b"fetched_on", b"fetched_in"),
        content.replace(b"PRIMARY", b"PRI\xffARY"),
    ):
        path.write_bytes(corrupt_content)
        assert (get_wiki_revision(), get_wiki_status(), read_wiki_records(keys)) == (None, None, {})
        run_download()
        assert list_keys_with_synopsis(keys) == keys


def test_failing_host_yields_to_next_unless_it_rate_limits(server, keys):
    urls = [f"{server.url}/retired", f"{server.url}/sparql"]
    assert list(WikidataClient(urls, str).fetch_records(keys[:1])) == keys[:1]
    assert [path for path, _, _ in server.requests].count("/retired") == 1
    server.intercept, server.requests = lambda *_: (429, {"Retry-After": 9_000}, b""), []
    with pytest.raises(RateLimitError):
        WikidataClient(urls, str).fetch_records(keys[:1])
    assert len(server.requests) == 1


def test_cli_gets_reports_and_removes_facts_independently_of_profile(
    cli, server, keys, linked_dataset_directory
):
    data_option, request_logs = ("--data", linked_dataset_directory), []
    for stars in (1, 5):
        assert cli("rate", "Roma", stars, *data_option).returncode == 0
        cli("rate", "Gladiator", 6 - stars, *data_option)
        result = cli("facts", "get", "wiki", "--url", server.url, *data_option)
        assert "12 films, 12 with a synopsis" in result.stdout
        assert "CC BY-SA" in result.stderr
        request_logs.append([request[:2] for request in server.requests])
        assert cli.json("facts", "status")["wiki_synopses"] == 12
        result = cli("facts", "get", "wiki", "--url", server.url, *data_option)
        assert "Nothing is missing" in result.stdout
        assert "Removed" in cli("facts", "remove", "wiki").stdout
        assert get_wiki_status() is None
        server.requests.clear()
    assert request_logs[0] == request_logs[1]
