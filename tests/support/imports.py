"""Helpers and sample files for tests of imports and lists."""

import json
import zipfile

from seatmate.session.browse import get_list_movies
from seatmate.transfer.importer import Import

HEAT = 6
LETTERBOXD_HEADER = "Date,Name,Year,Letterboxd URI"
_TRAKT_ITEMS = [
    {"rating": 9, "movie": {"title": "Heat", "year": 1995, "ids": {"imdb": "tt0000101"}}},
    {"rating": 1, "movie": {"title": "Cleo", "year": 1962, "ids": {"imdb": None, "tmdb": 911}}},
    {"rating": 8, "movie": {"title": "Past Lives", "year": 2023, "ids": {"tmdb": 5}}},
    {"rating": 2, "show": {"title": "Roma", "year": 2018, "ids": {"tmdb": 907}}},
]
# One history in each format: Heat 4.5, Cléo 0.5, and Past Lives 4, which the catalog lacks.
EXPORTS = {
    "letterboxd": f"{LETTERBOXD_HEADER},Rating\n2024-01-02,Heat,1995,u,4.5\n"
    "2024-01-02,Cléo\xa0from 5 to 7,1962,u,0.5\n2024-01-02,Past Lives,2023,u,4\n",
    "imdb 2017": "position,const,created,Title,Title type,You rated,IMDb Rating,Year\n"
    "1,tt0000101,Sun Jan  1 00:00:00 2017,Heat,Feature Film,9,8.3,1995\n"
    "2,tt0000111,,Cléo,Feature Film,1,8,1962\n3,tt13238346,,Past Lives,Feature Film,8,8,2023\n",
    "imdb 2024": "Const,Your Rating,Date Rated,Title,Original Title,Title Type,Year\n"
    "tt0000101,9,2024-01-02,Fuego,Heat,Película,1995\ntt0000111,1,2024-01-02,Cleo,Cléo,Película,1962\n"
    "tt13238346,8,2024-01-02,Past Lives,,Película,2023\n"
    "tt77,3,2024-01-02,Roma,,Episodio de TV,2018\n",
    "movielens": "movie_id,imdb_id,tmdb_id,rating,average_rating,title\n"
    "6,0000101,,4.5,4,Heat (1995)\n"
    "99,0000111,,0.5,4,Cléo (1962)\n98,13238346,,4.0,4,Past Lives (2023)\n",
    "criticker": "Score, Film Name, Year, Date Rated, Mini Review, URL, IMDB ID\n"
    '88,Heat,1995,"Jan 2 2024, 21:00","Long,\nloud",,tt0000101\n'
    "0,Cléo,1962,,,,tt0000111\n80,Past Lives,2023,,,,\n",
    "tmdb": "TMDb ID,IMDb ID,Type,Name,Release Date,Season Number,Rating,Your Rating\n"
    "901,,movie,Heat,1995-12-15,,7.9,9\n911,,movie,Cléo,1962-04-11,,7.9,1\n"
    "5,,movie,Past Lives,2023-06-02,,7.9,8\n907,,tv,Roma,2018-01-01,,7.9,2\n",
    "trakt": json.dumps(_TRAKT_ITEMS),
    "sheet": "My films\n\nFILM;Year;My rating\nheat;1995;4,5\n"
    ";;\nCléo de 5 à 7;;0,5\nPast Lives (2023);;4\n",
    "sheet of tens": "Title\tScore\nHeat (1995)\t9/10\nCléo from 5 to 7\t1\nPast Lives\t8\n",
}


def import_path(profile, path, **options):
    """Import and commit `path`, and return the `Import`."""
    (pending := Import(profile, path, **options)).commit()
    return pending


def write_zip(path, members):
    """Write `members`, which maps names to text, to a zip at `path`, and return `path`."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def get_members(session, list_name):
    """Return the ids of a list's movies, and the titles of those that the catalog lacks."""
    return {movie.movie_id or str(movie) for movie in get_list_movies(session, list_name)}
