"""Derive seatmate_data/starter.zip from the 2016 edition of ml-latest-small.

GroupLens no longer serves that edition. LensKit's source distribution includes it:

    pip download --no-deps --no-binary lenskit lenskit==2026.4.0    # needs a Rust toolchain
    tar -xf lenskit-2026.4.0.tar.gz
    python data/make_starter.py lenskit-2026.4.0/data/ml-latest-small
    make starter
"""

import argparse
import zipfile
from pathlib import Path

import pandas as pd

PACKAGE_DIRECTORY = Path(__file__).parent / "seatmate_data"
TABLE_NAMES = ("movies", "ratings", "links", "tags")


def main() -> None:
    """Write the rows of every movie that has a rating and a release year to starter.zip."""
    parser = argparse.ArgumentParser(description="Derive starter.zip from ml-latest-small.")
    parser.add_argument("input_directory", type=Path)
    input_directory = parser.parse_args().input_directory
    tables = {
        name: pd.read_csv(input_directory / f"{name}.csv", dtype=str, keep_default_na=False)
        for name in TABLE_NAMES
    }
    movies = tables["movies"]
    has_year = movies.title.str.contains(r"\(\d{4}\)\s*$")
    movie_ids = movies.movieId[has_year & movies.movieId.isin(tables["ratings"].movieId)]
    tables = {name: table[table.movieId.isin(movie_ids)] for name, table in tables.items()}
    members = {
        f"{name}.csv": table.to_csv(index=False, lineterminator="\n")
        for name, table in tables.items()
    }
    members["TERMS.md"] = (PACKAGE_DIRECTORY / "TERMS.md").read_text(encoding="utf-8")
    with zipfile.ZipFile(PACKAGE_DIRECTORY / "starter.zip", "w") as archive:
        for name, text in members.items():
            # A ZipInfo has a fixed timestamp, so the same input gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=9)
    print(f"{len(tables['ratings']):,} ratings of {len(movie_ids):,} movies")


if __name__ == "__main__":
    main()
