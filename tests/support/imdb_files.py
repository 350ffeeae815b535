"""Test fixtures in the format of IMDb's data set files."""

import gzip
from dataclasses import dataclass

NULL = "\\N"
HEADERS = {
    "title.basics": "tconst titleType primaryTitle originalTitle isAdult startYear endYear "
    "runtimeMinutes genres",
    "title.ratings": "tconst averageRating numVotes",
    "title.crew": "tconst directors writers",
    "title.principals": "tconst ordering nconst category job characters",
    "name.basics": "nconst primaryName birthYear deathYear primaryProfession knownForTitles",
}


@dataclass(frozen=True)
class ImdbTitle:
    """One IMDb record. With `votes` 0, it has no row in title.ratings."""

    imdb_id: int
    title: str
    year: int | None
    votes: int = 5_000
    rating: float = 7.0
    directors: tuple = ()
    cast: tuple = ()
    runtime: int | None = 100
    genres: str = "Drama"
    title_type: str = "movie"
    original_title: str = ""
    is_adult: bool = False


def format_imdb_files(imdb_titles):
    """Return the TSV text of each IMDb file for `imdb_titles`, keyed by file name."""
    names = dict.fromkeys(
        name for imdb_title in imdb_titles for name in (*imdb_title.directors, *imdb_title.cast)
    )
    person_ids = {name: f"nm{number:07d}" for number, name in enumerate(names, 1)}
    rows = {name: [header.split()] for name, header in HEADERS.items()}
    rows["name.basics"] += [[nconst, name, *[None] * 4] for name, nconst in person_ids.items()]
    for record in imdb_titles:
        tconst, titles = (
            f"tt{record.imdb_id:07d}",
            (record.title, record.original_title or record.title),
        )
        basics = [
            tconst,
            record.title_type,
            *titles,
            int(record.is_adult),
            record.year,
            None,
            record.runtime,
            record.genres,
        ]
        rows["title.basics"].append(basics)
        rows["title.ratings"] += [[tconst, record.rating, record.votes]] if record.votes else []
        rows["title.crew"].append(
            [tconst, ",".join(map(person_ids.get, record.directors)) or None, None]
        )
        roles = [(name, "actor") for name in record.cast] + [
            (name, "director") for name in record.directors
        ]
        rows["title.principals"] += [
            [tconst, ordering, person_ids[name], role, None, None]
            for ordering, (name, role) in enumerate(roles, 1)
        ]
    return {
        name: "".join(
            "\t".join(NULL if cell is None else str(cell) for cell in row) + "\n" for row in table
        )
        for name, table in rows.items()
    }


def write_imdb_files(directory, imdb_titles, include_cast=True):
    """Write gzipped IMDb files for `imdb_titles` to `directory`, and return it."""
    directory.mkdir(exist_ok=True)
    for name, text in format_imdb_files(imdb_titles).items():
        if include_cast or name != "title.principals":
            (directory / f"{name}.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    return directory
