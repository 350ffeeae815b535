"""Tests of `HttpClient` against a server on loopback, with a simulated clock."""

import json
import threading
from email.utils import formatdate

import pytest

from seatmate import InputError
from seatmate.io import http
from seatmate.io.http import FetchError, HttpClient, HttpStatusError, RateLimitError
from seatmate.util.errors import CancelledError
from support.wiki_server import run_wiki_server

SUCCESS = 200, {}, b"[1]"
START_TIME = 1_800_000_000


class FakeClock:
    """A replacement for the `time` module that advances only in `sleep`."""

    elapsed_seconds = 0.0

    def monotonic(self):
        return self.elapsed_seconds

    def time(self):
        return START_TIME + self.elapsed_seconds

    def sleep(self, seconds):
        self.elapsed_seconds += max(seconds, 1e-6)


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(http, "time", fake_clock := FakeClock())
    return fake_clock


@pytest.fixture
def server(clock):
    with run_wiki_server() as server:
        server.intercept = lambda *_: SUCCESS
        yield server


@pytest.fixture
def stalled_server(server):
    released = threading.Event()
    server.intercept = lambda *_: released.wait() and SUCCESS
    server.handle_error = lambda *_: None
    yield server
    released.set()


def queue_responses(server, *responses):
    remaining = iter(responses)
    server.intercept = lambda *_: next(remaining, SUCCESS)


@pytest.mark.parametrize(
    ("response", "expected_message"),
    [
        ((503, {}, b"busy"), "answered 503"),
        ((429, {}, b""), "too many requests"),
        ((200, {}, b"<html>Maintenance</html>"), "error page"),
        ((200, {}, b'[1, 2, "thr'), "cut off"),
        ((200, {"Content-Length": 99}, b"[1]"), "connection was cut off"),
    ],
)
def test_transient_failure_is_retried_with_backoff(
    server, clock, monkeypatch, response, expected_message
):
    with monkeypatch.context() as patch:
        patch.setattr(http, "BACKOFF_SECONDS", (1, 2, 4))
        queue_responses(server, *[response] * 3)
        assert HttpClient().fetch(server.url, json.loads) == [1]
    assert clock.elapsed_seconds == pytest.approx(7, abs=0.01)
    queue_responses(server, *[response] * 4)
    with pytest.raises(FetchError, match=expected_message):
        HttpClient().fetch(server.url, json.loads)


@pytest.mark.parametrize("retry_after", ["30", formatdate(START_TIME + 30, usegmt=True)])
@pytest.mark.parametrize("status", [200, 429, 503])
def test_retry_after_sets_delay(server, clock, status, retry_after):
    queue_responses(server, (status, {"Retry-After": retry_after}, b"lagging"))
    assert HttpClient().fetch(server.url, json.loads) == [1]
    assert clock.elapsed_seconds == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize(("retry_after", "expected_count"), [("3600", 1), ("1", http.MAX_ATTEMPTS)])
def test_persistent_rate_limit_fails(server, retry_after, expected_count):
    server.intercept = lambda *_: (429, {"Retry-After": retry_after}, b"")
    with pytest.raises(RateLimitError, match="pause"):
        HttpClient().fetch(server.url, json.loads)
    assert len(server.requests) == expected_count


def test_client_error_is_not_retried(server):
    queue_responses(server, (404, {}, b""))
    with pytest.raises(HttpStatusError) as error:
        HttpClient().fetch(server.url, json.loads)
    assert (error.value.status, len(server.requests)) == (404, 1)


def test_requests_per_minute_are_limited(server, clock):
    request_times = []
    server.intercept = lambda *_: request_times.append(clock.elapsed_seconds) or SUCCESS
    client = HttpClient(max_requests_per_minute=3)
    for _ in range(7):
        client.fetch(server.url, json.loads)
    assert request_times == pytest.approx([0, 0, 0, 60, 60, 60, 120], abs=0.01)


def test_timeout_is_retried_once(stalled_server, monkeypatch):
    send, attempts = HttpClient._send, []
    monkeypatch.setattr(
        HttpClient, "_send", lambda *arguments: attempts.append(1) or send(*arguments)
    )
    with pytest.raises(FetchError, match="did not answer in time"):
        HttpClient(read_timeout_seconds=0.05).fetch(stalled_server.url, json.loads)
    assert len(attempts) == 2


def test_cancellation_interrupts_stalled_request(stalled_server):
    def cancel_after_request(_):
        if stalled_server.requests:
            raise CancelledError

    with pytest.raises(CancelledError):
        HttpClient(on_wait=cancel_after_request).fetch(stalled_server.url, json.loads)


def test_oversized_body_is_rejected(server):
    with pytest.raises(FetchError, match="larger than 2 bytes"):
        HttpClient().fetch(server.url, json.loads, max_size=2)


def test_redirect_is_followed_only_without_custom_headers(server):
    redirect = 302, {"Location": "/moved"}, b""
    queue_responses(server, redirect, SUCCESS, redirect)
    assert HttpClient().fetch(server.url, json.loads) == [1]
    with pytest.raises(HttpStatusError, match="302"):
        HttpClient(headers={"X-API-Key": "secret"}).fetch(server.url, json.loads)


def test_user_agent_has_default_or_configured_contact(server, monkeypatch):
    for contact in ("", "kim@example.org"):
        monkeypatch.setenv("SEATMATE_CONTACT", contact)
        HttpClient().fetch(server.url, json.loads)
        user_agent = server.requests[-1][2]["User-Agent"]
        assert user_agent.startswith("Seatmate/")
        assert f"({contact or http.DEFAULT_CONTACT})" in user_agent
    monkeypatch.setenv("SEATMATE_CONTACT", "kim")
    with pytest.raises(InputError, match="SEATMATE_CONTACT"):
        HttpClient()
