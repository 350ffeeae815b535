"""A simulated Letterboxd member: their feed on a loopback server, and their export."""

import csv
import io
import string
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

FEED_LENGTH = 50


@dataclass
class LogEntry:
    title: str
    year: int
    watched_date: str
    stars: float | None = None
    is_rewatch: bool = False
    review: str = ""
    extra_xml: str = ""
    published_at: str = ""

    @property
    def published(self):
        return datetime.fromisoformat(self.published_at or self.watched_date).replace(tzinfo=UTC)


class Member:
    """`entries` are in order of publication. `response` replaces the feed if it is set."""

    def __init__(self):
        self.entries, self.response, self.requests, self.url = [], None, [], ""

    def log(self, *arguments, **options):
        self.entries.append(entry := LogEntry(*arguments, **options))
        return entry

    def render_feed(self):
        items = [_render_item(number, entry) for number, entry in enumerate(self.entries, 1)]
        return (
            "<?xml version='1.0' encoding='utf-8'?>"
            '<rss version="2.0" xmlns:letterboxd="https://letterboxd.com" '
            'xmlns:tmdb="https://themoviedb.org"><channel><title>Letterboxd - ana</title>'
            f"{''.join(reversed(items[-FEED_LENGTH:]))}</channel></rss>"
        ).encode()

    def write_export(self, path):
        movie_columns = ["Date", "Name", "Year", "Letterboxd URI"]
        diary_columns = [*movie_columns, "Rating", "Rewatch", "Tags", "Watched Date"]
        diary, reviews, ratings = [diary_columns], [[*diary_columns, "Review"]], {}
        for number, entry in enumerate(self.entries, 1):
            start = [entry.published.date(), entry.title, entry.year]
            rewatch = "Yes" if entry.is_rewatch else ""
            row = [
                *start,
                _format_entry_url(number),
                entry.stars,
                rewatch,
                "",
                entry.watched_date,
            ]
            diary += [row] if entry.watched_date else []
            reviews += [[*row, entry.review]] if entry.review else []
            if entry.stars:
                ratings[entry.title] = [*start, f"https://boxd.it/{entry.title}", entry.stars]
        tables = {"diary": diary, "reviews": reviews}
        tables["ratings"] = [[*movie_columns, "Rating"], *ratings.values()]
        with zipfile.ZipFile(path, "w") as archive:
            for name, rows in tables.items():
                csv.writer(buffer := io.StringIO()).writerows(rows)
                archive.writestr(f"{name}.csv", buffer.getvalue())
        return path


def _format_entry_url(number):
    value, code = 10 * number + 1, ""
    while value:
        value, digit = divmod(value, 62)
        code = (string.digits + string.ascii_lowercase + string.ascii_uppercase)[digit] + code
    return f"https://boxd.it/{code}"


def _render_item(number, entry):
    fields = {
        "watchedDate": entry.watched_date,
        "rewatch": "Yes" if entry.is_rewatch else "No",
        "filmTitle": escape(entry.title, {"'": "&#039;"}),
        "filmYear": entry.year,
        "memberRating": entry.stars,
    }
    elements = "".join(f"<letterboxd:{k}>{v}</letterboxd:{k}>" for k, v in fields.items() if v)
    if entry.review:
        text = "".join(f"<p>{paragraph}</p> " for paragraph in entry.review.split("\n\n"))
    else:
        day = date.fromisoformat(entry.watched_date)
        text = f"<p>Watched on {day:%A %B} {day.day}, {day.year}.</p>"
    return (
        f"<item><guid>letterboxd-{'review' if entry.review else 'watch'}-{number}</guid>"
        f"<pubDate>{format_datetime(entry.published)}</pubDate>{elements}{entry.extra_xml}"
        f'<description><![CDATA[ <p><img src="poster.jpg"/></p> {text} ]]></description></item>'
    )


@contextmanager
def serve_member():
    """Yield the `Member` whose feed is at `member.url`/ana/rss/."""
    member = Member()

    class FeedHandler(BaseHTTPRequestHandler):
        def do_GET(self):
            member.requests.append((self.path, self.headers["User-Agent"]))
            status, body = member.response or (200, member.render_feed())
            self.send_response(status if self.path == "/ana/rss/" else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            """Keep requests out of the captured stderr."""

    with ThreadingHTTPServer(("127.0.0.1", 0), FeedHandler) as server:
        member.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield member
        finally:
            server.shutdown()
