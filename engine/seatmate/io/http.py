"""The HTTP client: API requests and resumable downloads. No other module uses the network."""

import os
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from threading import Thread
lazy from email.utils import parsedate_to_datetime
lazy from importlib import metadata

lazy import requests
lazy from urllib3.exceptions import ReadTimeoutError

from seatmate.util.errors import InputError, SeatmateError

# The timeout for connecting, and by default for each read.
TIMEOUT_SECONDS = 15
CHUNK_SIZE = 1 << 16
MAX_RESPONSE_SIZE = 32 << 20
# The waits before the retries of a failed request. A timeout is retried only once.
BACKOFF_SECONDS = (1.0, 2.0, 4.0)
# Retry-After extends those retries, up to this many attempts and seconds of waiting in total.
MAX_ATTEMPTS = 10
MAX_RETRY_AFTER_SECONDS = 300
MIN_RETRY_AFTER_SECONDS = 1.0
RATE_WINDOW_SECONDS = 60
CANCELLATION_POLL_SECONDS = 0.1
# The address in the User-Agent. Wikimedia rejects a client that has none.
DEFAULT_CONTACT = "maintainers@users.noreply.seatmate.example"
CONTACT_VARIABLE = "SEATMATE_CONTACT"
_RANGE_STATUSES = (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE)


class FetchError(SeatmateError):
    """A request failed. The message is a lowercase clause, for use inside another message."""


class HttpStatusError(FetchError):
    """The server answered with the unsuccessful status code `status`."""

    def __init__(self, status: int, message: str = "") -> None:
        super().__init__(message or f"the server answered {status}")
        self.status = status


class RateLimitError(HttpStatusError):
    """The server still limits this client after all retries, or asks for too long a wait."""


class HttpClient:
    """Sends API requests one at a time, with rate limiting, retries and cancellation.

    Args:
        headers: Extra headers, such as an API key. With them, redirects are not followed, so that
            they never reach another host.
        max_requests_per_minute: The most requests, retries included, in any 60 seconds.
        on_wait: Called at least every `CANCELLATION_POLL_SECONDS` with the reason for waiting,
            which is "" for an ordinary request. It may raise `CancelledError`.
        read_timeout_seconds: The longest silence of the server, by default `TIMEOUT_SECONDS`.
    """

    def __init__(
        self,
        headers: Mapping[str, str] | None = None,
        max_requests_per_minute: int | None = None,
        on_wait: Callable[[str], object] = lambda _: None,
        read_timeout_seconds: float | None = None,
    ) -> None:
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": build_user_agent(), **(headers or {})})
        self._follows_redirects, self._on_wait = not headers, on_wait
        self._timeouts = TIMEOUT_SECONDS, read_timeout_seconds or TIMEOUT_SECONDS
        self._request_times: deque[float] = deque(maxlen=max_requests_per_minute or 0)

    def fetch[T](
        self,
        url: str,
        parse: Callable[[bytes], T],
        params: Mapping[str, str | int] | None = None,
        data: Mapping[str, str] | None = None,
        accept: str = "*/*",
        max_size: int = MAX_RESPONSE_SIZE,
    ) -> T:
        """GET `url` with `params`, or POST the form `data`, and return `parse(body)`.

        Connection failures, timeouts, 429, 5xx and a `ValueError` from `parse` (a truncated body
        or an HTML error page) are retried after Retry-After, or else after `BACKOFF_SECONDS`.

        Raises:
            FetchError: The request failed for good, or the body exceeds `max_size` bytes.
        """
        request = requests.Request(
            "GET" if data is None else "POST", url, {"Accept": accept}, params=params, data=data
        )
        backoff_delays, requested_seconds = iter(BACKOFF_SECONDS), 0.0
        for attempt in range(MAX_ATTEMPTS):
            self._wait_for_rate_limit()
            status, retry_after = 0, None
            try:
                status, retry_after, body = self._send_cancellably(request, max_size)
            except requests.RequestException as error:
                failure = FetchError(_describe_error(error, url))
                if not _is_transient(error) or (attempt and _is_timeout(error)):
                    raise failure from error
            else:
                failure = _create_failure(status, retry_after)
                if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
                    with suppress(ValueError):
                        return parse(body)
                elif status < HTTPStatus.INTERNAL_SERVER_ERROR and not isinstance(
                    failure, RateLimitError
                ):
                    raise failure
            delay = next(backoff_delays, None) if retry_after is None else retry_after
            requested_seconds += retry_after or 0
            is_exhausted = (
                attempt + 1 == MAX_ATTEMPTS or requested_seconds > MAX_RETRY_AFTER_SECONDS
            )
            if delay is None or is_exhausted:
                break
            self._sleep(delay, "Waiting to try again")
        raise failure

    def _wait_for_rate_limit(self) -> None:
        times = self._request_times
        if times and len(times) == times.maxlen:
            self._sleep(times[0] + RATE_WINDOW_SECONDS - time.monotonic(), "")
        times.append(time.monotonic())

    def _sleep(self, seconds: float, reason: str) -> None:
        deadline = time.monotonic() + seconds
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            self._on_wait(reason)
            time.sleep(min(remaining_seconds, CANCELLATION_POLL_SECONDS))

    def _send_cancellably(
        self, request: requests.Request, max_size: int
    ) -> tuple[int, float | None, bytes]:
        """Run `_send` on a daemon thread, which a cancellation abandons without waiting."""
        future: Future[tuple[int, float | None, bytes]] = Future()

        def run_request() -> None:
            try:
                future.set_result(self._send(request, max_size))
            except BaseException as error:  # `future.result` raises it on the calling thread.
                future.set_exception(error)

        self._on_wait("")
        Thread(target=run_request, daemon=True).start()
        while not wait([future], CANCELLATION_POLL_SECONDS).done:
            self._on_wait("")
        return future.result()

    def _send(self, request: requests.Request, max_size: int) -> tuple[int, float | None, bytes]:
        """Return the response's status, its Retry-After in seconds, and its body."""
        with self._session.request(
            request.method,
            request.url,
            request.params,
            request.data,
            request.headers,
            timeout=self._timeouts,
            allow_redirects=self._follows_redirects,
            stream=True,
        ) as response:
            body = bytearray()
            for chunk in response.iter_content(CHUNK_SIZE):
                body += chunk
                if len(body) > max_size:
                    raise FetchError(f"the answer is larger than {max_size:,} bytes")
            retry_after = _parse_retry_after(response.headers.get("Retry-After", ""))
            return response.status_code, retry_after, bytes(body)


def build_user_agent() -> str:
    """Return the User-Agent, whose contact is `$SEATMATE_CONTACT` or else the project's."""
    contact = os.environ.get(CONTACT_VARIABLE, "").strip() or DEFAULT_CONTACT
    is_address = "@" in contact or contact.startswith(("http://", "https://"))
    if not (is_address and contact.isascii() and contact.isprintable()):
        raise InputError(
            f"{CONTACT_VARIABLE} must be an email address or a URL in ASCII, got {contact!r}."
        )
    return f"Seatmate/{metadata.version('seatmate')} ({contact}) requests/{requests.__version__}"


def _parse_retry_after(value: str) -> float | None:
    """Return the wait in seconds for a Retry-After `value`, which is a number or an HTTP date."""
    try:
        is_number = value.strip().isdecimal()
        seconds = (
            float(value) if is_number else parsedate_to_datetime(value).timestamp() - time.time()
        )
    except ValueError, OverflowError:
        return None
    return max(seconds, MIN_RETRY_AFTER_SECONDS)


def _create_failure(status: int, retry_after: float | None) -> FetchError:
    """Return the error for a response with `status` whose body is unusable."""
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        wait_text = f", and asks for a pause of {retry_after:,.0f} seconds" if retry_after else ""
        return RateLimitError(status, f"the server has had too many requests{wait_text}")
    if HTTPStatus.OK <= status < HTTPStatus.MULTIPLE_CHOICES:
        return FetchError("the answer was cut off, or was an error page and not the data")
    return HttpStatusError(status)


def _is_transient(error: requests.RequestException) -> bool:
    """Return whether a retry can succeed, as opposed to an invalid URL or certificate."""
    exceptions = requests.exceptions
    transient_types = (
        exceptions.ConnectionError,
        exceptions.Timeout,
        exceptions.ChunkedEncodingError,
    )
    return isinstance(error, transient_types) and not isinstance(error, exceptions.SSLError)


def _is_timeout(error: requests.RequestException) -> bool:
    """Return whether `error` is a timeout. requests wraps one in the body as a ConnectionError."""
    return isinstance(error, requests.Timeout) or isinstance(error.__context__, ReadTimeoutError)


def download_file(
    url: str, path: Path, report_size: Callable[[int], None], max_size: int, resume: bool = False
) -> None:
    """Write the resource at `url` to `path`, and set its mtime from Last-Modified.

    `report_size` receives the file's size in bytes as it grows; above `max_size`, `FetchError` is
    raised. With `resume`, a partial file is continued if the server's validator is unchanged.
    """
    validator_path = path.with_name(f"{path.name}.version")
    # Range offsets count unencoded bytes, so content encoding must be off.
    headers = {"User-Agent": build_user_agent(), "Accept-Encoding": "identity"}
    offset = path.stat().st_size if resume and path.exists() and validator_path.exists() else 0
    if offset:
        headers["Range"] = f"bytes={offset}-"
        headers["If-Range"] = validator_path.read_text(encoding="utf-8")
    report_size(offset)
    try:
        with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
            validator = _get_validator(response)
            content_range = response.headers.get("Content-Range", "")
            is_unchanged = offset and validator in ("", headers["If-Range"])
            if is_unchanged and content_range == f"bytes */{offset}":
                return  # The partial file was already complete.
            if offset and response.status_code in _RANGE_STATUSES:
                if not (is_unchanged and content_range.startswith(f"bytes {offset}-")):
                    validator_path.unlink()
                    download_file(url, path, report_size, max_size, resume)
                    return
            elif not response.ok:
                raise HttpStatusError(response.status_code)
            validator_path.unlink(missing_ok=True)
            is_partial = response.status_code == HTTPStatus.PARTIAL_CONTENT
            with path.open("ab" if is_partial else "wb") as file:
                if resume and validator:
                    validator_path.write_text(validator, encoding="utf-8")
                for chunk in response.iter_content(CHUNK_SIZE):
                    file.write(chunk)
                    if file.tell() > max_size:
                        raise FetchError(f"the file is larger than the expected {max_size:,} bytes")
                    report_size(file.tell())
    except requests.RequestException as error:
        raise FetchError(_describe_error(error, url)) from error
    with suppress(ValueError, OverflowError):  # Last-Modified is absent or malformed.
        modified_at = parsedate_to_datetime(response.headers.get("Last-Modified", "")).timestamp()
        os.utime(path, (modified_at, modified_at))


def _get_validator(response: requests.Response) -> str:
    """Return the value for If-Range: a strong ETag, else Last-Modified, else ""."""
    etag = response.headers.get("ETag", "")
    return etag if etag.startswith('"') else response.headers.get("Last-Modified", "")


def _describe_error(error: requests.RequestException, url: str) -> str:
    """Return the cause of `error`, raised by a request for `url`, as a clause for users."""
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate is expired or not trusted, so the connection is not safe"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was cut off"
    if _is_timeout(error) and not isinstance(error, requests.ConnectTimeout):
        return "the server did not answer in time"
    proxy_url = None
    with suppress(ValueError):  # `url` cannot be parsed.
        proxy_url = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url))
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        # `proxy_url` may contain a password, so it is not shown.
        suffix = ", or else the proxy that your environment names is" if proxy_url else ""
        return f"the server is down or out of reach{suffix}"
    if proxy_url:
        return "the proxy that your environment names cannot be used for this address"
    return f"{url} is not an address that works"
