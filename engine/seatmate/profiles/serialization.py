"""The stored JSON form of entries, identities and settings, in profiles and in exports.

The field names of the `_Stored*` structs are the stored keys, and must never be renamed. Every
`deserialize_*` function raises `msgspec.ValidationError`, and nothing else, for invalid data.
"""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from seatmate.model.attributes import ATTRIBUTE_NAMES, MAX_ATTRIBUTE
from seatmate.model.settings import DEFAULT_PREDICTOR, Settings
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.viewings import Viewing
from seatmate.search.filters import ImportedFacts
from seatmate.search.identity import ORIGIN_MOVIELENS, ORIGIN_TYPED, MovieIdentity
from seatmate.util.errors import InputError
from seatmate.util.rating_scale import MAX_STARS, MIN_STARS

type _Stars = Annotated[float, Meta(ge=MIN_STARS, le=MAX_STARS, multiple_of=0.5)]
type _Attributes = Annotated[
    tuple[Annotated[float, Meta(ge=-MAX_ATTRIBUTE, le=MAX_ATTRIBUTE)], ...],
    Meta(min_length=len(ATTRIBUTE_NAMES), max_length=len(ATTRIBUTE_NAMES)),
]


class _StoredIdentity(Struct, forbid_unknown_fields=True):
    title: str
    year: int | None = None
    imdb_id: int | None = None
    tmdb_id: int | None = None
    movie_id: int | str | None = None
    original_title: str = ""
    origin: str = ""  # absent in format 1, like the fields below
    twin: str = ""
    kind: str = ""


class _StoredFacts(Struct, forbid_unknown_fields=True):
    directors: tuple[str, ...]
    runtime: int | None


class _StoredViewing(Struct, forbid_unknown_fields=True, omit_defaults=True):
    watched_date: date
    ids: Annotated[tuple[str, ...], Meta(min_length=1)]
    stars: _Stars | None = None
    rewatch: bool = False
    note: str = ""
    sources: tuple[str, ...] = ()
    imported: tuple[str, ...] = ()


class _StoredEntry(Struct, forbid_unknown_fields=True):
    film: _StoredIdentity
    stars: _Stars | None
    rated_at: float | None
    seen: bool
    watchlist: bool
    hidden: bool
    attributes: _Attributes | None
    absent: str | None
    facts: _StoredFacts | None = None  # absent in format 1, like the fields below
    liked: bool = False
    lists: tuple[tuple[str, str], ...] = ()
    positions: tuple[tuple[str, int], ...] = ()  # absent in format 2, like the field below
    viewings: tuple[_StoredViewing, ...] = ()


class _StoredSettings(Struct, forbid_unknown_fields=True, omit_defaults=True):
    similarity: str
    min_shared: int
    neighbors: int
    shrinkage: float
    predictor: str = DEFAULT_PREDICTOR


def serialize_identity(identity: MovieIdentity) -> dict[str, Any]:
    """Return `identity` as a JSON object."""
    return msgspec.structs.asdict(_to_stored_identity(identity))


def deserialize_identity(value: object) -> MovieIdentity:
    """Return the identity in the JSON object `value`, of any format version."""
    return _from_stored_identity(_convert_value(value, _StoredIdentity))


def serialize_entry(entry: ProfileEntry) -> dict[str, Any]:
    """Return `entry` as a JSON object.

    Raises `msgspec.ValidationError` if `deserialize_entry` would reject the result, so that a
    caller's bug cannot make a profile unreadable.
    """
    stored = _StoredEntry(
        _to_stored_identity(entry.identity),
        entry.stars,
        entry.rated_at,
        entry.seen,
        entry.watchlist,
        entry.hidden,
        entry.attributes,
        entry.absent_from_dataset,
        _StoredFacts(entry.facts.directors, entry.facts.runtime) if entry.facts else None,
        entry.liked,
        entry.lists,
        entry.list_positions,
        tuple(map(_to_stored_viewing, entry.viewings)),
    )
    value: dict[str, Any] = msgspec.to_builtins(stored)
    _convert_value(value, _StoredEntry)
    return value


def deserialize_entry(value: object) -> ProfileEntry:
    """Return the entry in the JSON object `value`, of any format version."""
    stored = _convert_value(value, _StoredEntry)
    facts = stored.facts
    return ProfileEntry(
        identity=_from_stored_identity(stored.film),
        stars=stored.stars,
        rated_at=stored.rated_at,
        seen=stored.seen,
        watchlist=stored.watchlist,
        hidden=stored.hidden,
        attributes=stored.attributes,
        absent_from_dataset=stored.absent,
        facts=ImportedFacts(facts.directors, facts.runtime) if facts else None,
        liked=stored.liked,
        lists=stored.lists,
        list_positions=stored.positions,
        viewings=tuple(map(_from_stored_viewing, stored.viewings)),
    )


def serialize_viewings(viewings: Iterable[Viewing]) -> list[Any]:
    """Return `viewings` as a JSON array."""
    return [msgspec.to_builtins(_to_stored_viewing(viewing)) for viewing in viewings]


def deserialize_viewings(value: object) -> tuple[Viewing, ...]:
    """Return the viewings in the JSON array `value`."""
    return tuple(map(_from_stored_viewing, _convert_value(value, list[_StoredViewing])))


def serialize_settings(settings: Settings) -> dict[str, Any]:
    """Return `settings` as a JSON object."""
    stored = _StoredSettings(
        settings.similarity,
        settings.min_shared,
        settings.neighbors,
        settings.shrinkage,
        settings.predictor,
    )
    return dict(msgspec.to_builtins(stored))


def deserialize_settings(value: object) -> Settings:
    """Return the settings in the JSON object `value`. A missing key takes its default."""
    fields = serialize_settings(Settings()) | msgspec.convert(value, dict[str, Any])
    stored = _convert_value(fields, _StoredSettings)
    try:
        return Settings(
            stored.similarity,
            stored.min_shared,
            stored.neighbors,
            stored.shrinkage,
            stored.predictor,
        )
    except InputError as error:
        raise msgspec.ValidationError(str(error)) from error


def deserialize_attributes(value: object) -> tuple[float, ...]:
    """Return the attribute vector in the JSON array `value`."""
    attributes: tuple[float, ...] = msgspec.convert(value, _Attributes)
    return attributes


def _convert_value[T](value: object, struct_type: type[T]) -> T:
    try:
        # Lax mode accepts 0 and 1 as booleans, which format 1 and callers of `Profile.mark` stored.
        return msgspec.convert(value, struct_type, strict=False)
    except UnicodeEncodeError as error:
        raise msgspec.ValidationError(f"Unpaired surrogate in {error.object!r}") from error


def _to_stored_identity(identity: MovieIdentity) -> _StoredIdentity:
    return _StoredIdentity(
        identity.title,
        identity.year,
        identity.imdb_id,
        identity.tmdb_id,
        identity.movie_id,
        identity.original_title,
        identity.origin,
        identity.disambiguator,
        identity.title_type,
    )


def _from_stored_identity(stored: _StoredIdentity) -> MovieIdentity:
    return MovieIdentity(
        title=stored.title,
        year=stored.year,
        imdb_id=stored.imdb_id,
        tmdb_id=stored.tmdb_id,
        movie_id=stored.movie_id,
        original_title=stored.original_title,
        # In format 1, only a movie that was selected in a catalog has a `movie_id`.
        origin=stored.origin or (ORIGIN_MOVIELENS if stored.movie_id else ORIGIN_TYPED),
        disambiguator=stored.twin,
        title_type=stored.kind,
    )


def _to_stored_viewing(viewing: Viewing) -> _StoredViewing:
    return _StoredViewing(
        viewing.watched_date,
        viewing.ids,
        viewing.stars,
        viewing.is_rewatch,
        viewing.note,
        viewing.sources,
        viewing.imported_values,
    )


def _from_stored_viewing(stored: _StoredViewing) -> Viewing:
    return Viewing(
        stored.watched_date,
        stored.stars,
        stored.rewatch,
        stored.note,
        stored.ids,
        stored.sources,
        stored.imported,
    )
