"""Movie identities, and catalog-independent tests of whether two denote the same movie."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache

from seatmate.catalog.titles import (
    compute_title_key,
    format_title,
    restore_leading_article,
    tokenize_text,
)
from seatmate.util.types import MovieId

# Stored values of `MovieIdentity.origin`. Any other value names the site of an imported file.
ORIGIN_MOVIELENS = "MovieLens"  # selected in a catalog with MovieLens's movie ids
ORIGIN_CUSTOM_CATALOG = "a catalog"  # selected in a catalog with other movie ids
ORIGIN_MANUAL = "by hand"  # added by the user because the catalog lacked it
ORIGIN_TYPED = "typed"  # typed by a user in a spreadsheet or a survey
ORIGIN_LETTERBOXD = "Letterboxd"  # a site that omits the year only for an unreleased movie

# Stored values of `MovieIdentity.title_type`.
TITLE_TYPE_SHORT = "short"
TITLE_TYPE_TELEVISION = "tv"  # a series or a TV movie; only a catalog match distinguishes them


@dataclass(frozen=True, slots=True)
class MovieIdentity:
    """A reference to a movie as its `origin` stated it. `movie_id` may be of another data set.

    `disambiguator` is set if the origin has several movies with this title and year.
    `title_type` is `TITLE_TYPE_SHORT`, `TITLE_TYPE_TELEVISION` or empty.
    """

    title: str
    year: int | None = None
    imdb_id: int | None = None
    tmdb_id: int | None = None
    movie_id: MovieId | None = None
    original_title: str = ""
    origin: str = ORIGIN_TYPED
    disambiguator: str = ""
    title_type: str = ""

    def __str__(self) -> str:
        return format_title(self.title, self.year)

    @property
    def is_user_selected(self) -> bool:
        """Whether the user selected or added it in Seatmate, which rules out fuzzy matches."""
        return self.origin in (ORIGIN_MOVIELENS, ORIGIN_CUSTOM_CATALOG, ORIGIN_MANUAL)

    @property
    def has_unverified_imdb_id(self) -> bool:
        """Whether `imdb_id` and `original_title` may belong to another movie.

        Earlier releases stored both from a title match against IMDb's facts. MovieLens's own
        links include a TMDB id, which such a match never supplied.
        """
        return self.origin == ORIGIN_MOVIELENS and bool(self.imdb_id) and not self.tmdb_id

    @property
    def titles(self) -> list[str]:
        """The title, followed by the original title if that is known, verified and different."""
        if self.original_title in ("", self.title) or self.has_unverified_imdb_id:
            return [self.title]
        return [self.title, self.original_title]

    def compute_blocking_keys(self) -> list[tuple[object, ...]]:
        """Return hash keys such that two identities with `is_same_movie` share at least one."""
        keys: list[tuple[object, ...]] = [
            (compute_title_key(title), self.year) for title in self.titles
        ]
        if self.imdb_id:
            keys.append(("imdb", self.imdb_id, None))
        if self.tmdb_id:
            keys.append(("tmdb", self.tmdb_id, None))
        return keys

    def drop_unverified_fields(self) -> MovieIdentity:
        """Return this identity without `imdb_id` and `original_title` if they are unverified."""
        if self.has_unverified_imdb_id:
            return replace(self, imdb_id=None, original_title="")
        return self

    def fill_missing_fields(self, other: MovieIdentity) -> MovieIdentity:
        """Return a copy whose empty fields are filled from `other`, which is the same movie."""
        other = other.drop_unverified_fields()
        return replace(
            self,
            imdb_id=self.imdb_id or other.imdb_id,
            tmdb_id=self.tmdb_id or other.tmdb_id,
            original_title=self.original_title or other.original_title,
            title_type=self.title_type or other.title_type,
        )


@lru_cache(maxsize=2**16)  # An import requests each title several times.
def compute_exact_key(title: str) -> str:
    """Return `title` without case, accents, punctuation and spaces, but with articles and numerals.

    "Spider-Man" and "Spiderman" have one key; "Nine" and "9", or "War" and "The War", have two.
    """
    return "".join(tokenize_text(restore_leading_article(title))) or title


def compute_lenient_key(title: str) -> str:
    """Return a key that also ignores a leading article and the spelling of numerals.

    A title that is only a number keeps its exact key, since nothing else distinguishes it.
    """
    key = compute_title_key(title)
    return compute_exact_key(title) if key.isdigit() else key


def compare_ids(left: MovieIdentity, right: MovieIdentity) -> bool | None:
    """Return whether the IMDb ids, else the TMDB ids, are equal; None if inconclusive."""
    if left.imdb_id and right.imdb_id:
        is_equal = left.imdb_id == right.imdb_id
        if is_equal and left.has_unverified_imdb_id != right.has_unverified_imdb_id:
            return True if _has_common_title(left, right) else None
        return is_equal
    if left.tmdb_id and right.tmdb_id:
        return left.tmdb_id == right.tmdb_id
    return None


def is_different_movie(left: MovieIdentity, right: MovieIdentity) -> bool:
    """Return whether ids prove two movies, or one origin describes them differently."""
    if (has_equal_ids := compare_ids(left, right)) is not None:
        return not has_equal_ids
    if left.origin != right.origin:
        return False
    if left.origin == ORIGIN_MOVIELENS and left.movie_id and right.movie_id:
        return left.movie_id != right.movie_id
    # A site spells a title consistently, whereas a user may omit an article.
    compute_key = compute_lenient_key if left.origin == ORIGIN_TYPED else tokenize_text
    return (
        compute_key(left.title) != compute_key(right.title)
        or left.year != right.year
        or left.disambiguator != right.disambiguator
    )


def is_same_movie(left: MovieIdentity, right: MovieIdentity) -> bool:
    """Return whether ids, or else title and year, prove `left` and `right` the same movie."""
    if (has_equal_ids := compare_ids(left, right)) is not None:
        return has_equal_ids
    if left.year != right.year or left.disambiguator != right.disambiguator:
        return False
    if is_different_movie(left, right):
        return False
    if left.year is None and left.origin != right.origin:
        return False
    return _has_common_title(left, right)


def _has_common_title(left: MovieIdentity, right: MovieIdentity) -> bool:
    """Return whether the identities share a title, compared leniently if a user typed either."""
    compute_key = (
        compute_lenient_key if ORIGIN_TYPED in (left.origin, right.origin) else compute_exact_key
    )
    return not {*map(compute_key, left.titles)}.isdisjoint(map(compute_key, right.titles))


class IdentityIndex:
    """A blocking index from identities to caller-defined keys."""

    def __init__(self) -> None:
        self._identities: dict[str, MovieIdentity] = {}
        self._keys_by_block: defaultdict[tuple[object, ...], dict[str, None]] = defaultdict(dict)

    def add_identity(self, key: str, identity: MovieIdentity) -> None:
        """Store `identity` under `key`, replacing any identity that has that key."""
        self._identities[key] = identity
        for blocking_key in identity.compute_blocking_keys():
            self._keys_by_block[blocking_key][key] = None

    def find_key(self, identity: MovieIdentity) -> str | None:
        """Return the key of the same movie as `identity`; None if absent or ambiguous."""
        matches = {
            key: self._identities[key]
            for blocking_key in identity.compute_blocking_keys()
            for key in self._keys_by_block.get(blocking_key, ())
            if is_same_movie(self._identities[key], identity)
        }
        if not matches:
            return None
        for key, match in matches.items():
            if match == identity or compare_ids(match, identity):
                return key
        first, *others = matches.values()
        return next(iter(matches)) if all(is_same_movie(first, match) for match in others) else None
