"""Invented Wikidata records for movies of the starter dataset."""

from dataclasses import replace
from datetime import date

from seatmate.datasets.wiki.join import join_wiki
from seatmate.datasets.wiki.records import WikiRecord
from seatmate.datasets.wiki.store import StoredRecord, lock_store, save_records
from seatmate.util.progress import discard_progress
from support.recommenders import find_movie_ids

JAPANESE_QUERIES = (
    *("seven samurai", "rashomon", "tokyo story", "ugetsu", "ikiru", "yojimbo", "ran 1985"),
    *("sanjuro", "throne of blood", "high and low", "kagemusha", "harakiri"),
    *("tampopo", "stray dog 1949", "hidden fortress"),
)
ALIEN_SYNOPSIS = "The crew of a towing ship answers a distress call and brings [b]something aboard."
RECORDS_BY_QUERY = {
    "alien 1979": WikiRecord(
        synopsis=ALIEN_SYNOPSIS,
        article_title="Alien (film)",
        languages=("British English", "English"),
        countries=("United Kingdom", "United States of America"),
        subjects=("science fiction film", "monster film", "film based on a novel"),
        certifications=(("MPA", "R"), ("BBFC", "18 certificate")),
        series=(("Alien", "1"),),
    ),
    "aliens 1986": WikiRecord(series=(("Alien", "2"),)),
    "before sunrise": WikiRecord(series=(("Before trilogy", "1"),)),
    "before sunset": WikiRecord(series=(("Before trilogy", "2"),)),
    "groundhog day": WikiRecord(
        synopsis="A weatherman is trapped in a time loop in a small town.",
        certifications=(("MPA", "PG"),),
        alternate_titles=("Un jour sans fin",),
    ),
    "back to the future 1985": WikiRecord(
        subjects=("time", "loop of causes"), certifications=(("MPA", "PG"), ("FSK", "FSK 12"))
    ),
    "toy story 1995": WikiRecord(certifications=(("MPA", "G"),)),
    "rififi": WikiRecord(synopsis="Four men plan two heists in Paris.", languages=("French",)),
    "breathless 1960": WikiRecord(languages=("French",), countries=("France",)),
    "chungking express": WikiRecord(languages=("Cantonese",), countries=("British Hong Kong",)),
    "dr. no": WikiRecord(languages=("French", "English"), countries=("United Kingdom",)),
    "das boot": WikiRecord(languages=("German",), countries=("West Germany",)),
    "old boy 2003": WikiRecord(languages=("Korean",), countries=("South Korea",)),
    **dict.fromkeys(JAPANESE_QUERIES, WikiRecord(languages=("Japanese",), countries=("Japan",))),
}
HEIST_COUNT = 12


def build_starter_records(starter):
    """Return records by IMDb id: `RECORDS_BY_QUERY`, heist movies, and English-language ones."""
    imdb_ids = starter.catalog.imdb_ids.tolist()
    english = WikiRecord(languages=("English",), countries=("United States",))
    records = dict.fromkeys(imdb_ids[:3_000], english)
    heist = WikiRecord(languages=("English",), subjects=("heist film",))
    records |= dict.fromkeys(imdb_ids[500 : 500 + HEIST_COUNT], heist)
    movies = map(starter.movie, find_movie_ids(starter, *RECORDS_BY_QUERY))
    for movie, record in zip(movies, RECORDS_BY_QUERY.values(), strict=True):
        records[movie.imdb_id] = record
    return records


def install_records(records):
    """Save `records`, which are keyed by IMDb id, to the store."""
    with lock_store(discard_progress):
        save_records({key: StoredRecord(each, date(2026, 1, 1)) for key, each in records.items()})


def join_records(dataset, records):
    """Return `dataset` with `records`, which are keyed by IMDb id, joined in memory."""
    return replace(dataset, catalog=join_wiki(dataset.catalog, records))
