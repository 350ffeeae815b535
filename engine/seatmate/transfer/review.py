"""Review of the matches between a profile's entries and the catalog, and their correction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from seatmate.catalog.movies import Movie
from seatmate.profiles.corrections import Correction, format_correction_key, serialize_correction
from seatmate.profiles.entries import ProfileEntry
from seatmate.profiles.profile import Profile
from seatmate.profiles.resolution import format_manual_match_key
from seatmate.profiles.schema import Change
from seatmate.profiles.serialization import serialize_identity
from seatmate.search.identity import ORIGIN_MANUAL
from seatmate.search.search import is_prefix_match
from seatmate.util.errors import InputError
from seatmate.util.types import MovieId

MAX_CANDIDATES = 10


@dataclass(frozen=True)
class AmbiguousMatch:
    """A profile entry, its key, and the catalog's movies that it may refer to."""

    key: str
    entry: ProfileEntry
    candidates: list[Movie]

    def to_entry_match(self) -> EntryMatch:
        """Return the argument for `list_candidates` and `correct_matches`."""
        return EntryMatch(self.key, self.entry, None, MatchStatus.AMBIGUOUS)


def list_ambiguous_matches(profile: Profile) -> list[AmbiguousMatch]:
    """Return the movies of `profile` that await the user's choice in its data set."""
    catalog, candidate_rows = (
        profile.dataset.catalog,
        profile.resolver.find_ambiguous_matches(profile.dataset.name),
    )
    return [
        AmbiguousMatch(key, entry, [catalog.get_movie(row) for row in candidate_rows[key]])
        for key, entry in profile.get_unmatched_entries().items()
        if key in candidate_rows
    ]


def resolve_match(profile: Profile, match: AmbiguousMatch, movie_id: MovieId | None) -> str:
    """Store that `match` is `movie_id`, or with None no candidate. Return a description."""
    dataset = profile.dataset

    def create_change() -> Change:
        keys = next(
            (keys for keys in profile.resolver.group_unmatched_keys() if match.key in keys), None
        )
        if keys is None:
            raise InputError(f"{match.entry.identity} has been matched already.")
        entries = {key: profile.entries[key] for key in keys}
        if movie_id is None:
            return Change(
                {key: replace(entries[key], absent_from_dataset=dataset.name) for key in keys}, {}
            )
        identity = serialize_identity(
            dataset.matcher.get_identity(dataset.catalog.get_row(movie_id))
        )
        return Change(
            {}, {format_manual_match_key(entry.identity): identity for entry in entries.values()}
        )

    choice = "none of these" if movie_id is None else dataset.movie(movie_id)
    return profile.commit(f"Matched {match.entry.identity} to {choice}", create_change)


class MatchStatus(StrEnum):
    """How an entry relates to the catalog, from least to most certain. The values are output."""

    AMBIGUOUS = "in doubt"
    FUZZY = "guessed"
    UNMATCHED = "not matched"
    MATCHED = "matched"


@dataclass(frozen=True, slots=True)
class EntryMatch:
    """A profile entry, its key, and the catalog movie that it resolves to, if any."""

    key: str
    entry: ProfileEntry
    movie: Movie | None
    status: MatchStatus


def list_matches(profile: Profile, query: str = "") -> list[EntryMatch]:
    """Return the match of every entry, least certain first.

    `query` selects those whose stored or matched title and year have its words as prefixes.
    """
    resolver, dataset = profile.resolver, profile.dataset
    ambiguous_keys, matches = resolver.find_ambiguous_matches(dataset.name), []
    for key, entry in profile.entries.items():
        identity, movie = entry.identity, None
        if (row := resolver.get_row(key)) is not None:
            movie = dataset.catalog.get_base_movie(row)
            is_specific = identity.year or identity.imdb_id or identity.tmdb_id or identity.movie_id
            is_certain = resolver.is_manual_match(key) or (
                is_specific and resolver.is_confident_match(key)
            )
            status = MatchStatus.MATCHED if is_certain else MatchStatus.FUZZY
        else:
            status = MatchStatus.AMBIGUOUS if key in ambiguous_keys else MatchStatus.UNMATCHED
        if not query or any(is_prefix_match(query, str(m)) for m in (identity, movie) if m):
            matches.append(EntryMatch(key, entry, movie, status))
    return sorted(matches, key=lambda match: list(MatchStatus).index(match.status))


def list_candidates(profile: Profile, match: EntryMatch, query: str = "") -> list[Movie]:
    """Return the movies that `query` finds or, without one, those that `match` may refer to."""
    dataset = profile.dataset
    if query.strip():
        return dataset.search(query, MAX_CANDIDATES)
    is_stored = match.key in profile.entries
    rows = profile.resolver.list_candidates(match.key) if is_stored else []
    movies = [dataset.catalog.get_movie(row) for row in rows]
    if match.status is not MatchStatus.AMBIGUOUS:
        movies += dataset.search(match.entry.identity.title, MAX_CANDIDATES)
    return list({movie.movie_id: movie for movie in movies}.values())


def correct_matches(
    profile: Profile, matches: Sequence[EntryMatch], movie_id: MovieId | None
) -> str:
    """Store that `matches`, the entries of one movie, are `movie_id`, and return a description.

    None states that they are not their current movie, or none of their candidates. A correction
    overrides any automatic match, in later imports too.
    """
    dataset, first = profile.dataset, matches[0]
    title = str(first.entry.identity)
    if first.status is MatchStatus.AMBIGUOUS and movie_id is None:
        return resolve_match(profile, AmbiguousMatch(first.key, first.entry, []), None)
    if (target := first.movie if movie_id is None else dataset.movie(movie_id)) is None:
        raise InputError(f"{title} is matched to no film already.")
    selected = dataset.matcher.get_identity(dataset.catalog.get_row(target.movie_id))
    correction = serialize_correction(Correction(selected, is_rejection=movie_id is None))

    def create_change() -> Change:
        keys, entries, preferences = {match.key for match in matches}, {}, {}
        if not keys <= profile.entries.keys():
            raise InputError(f"{title} is no longer in the profile.")
        if first.movie is None:
            keys.update(*(g for g in profile.resolver.group_unmatched_keys() if first.key in g))
        for key in keys:
            identity = profile.entries[key].identity
            if not identity.is_user_selected or identity.origin == ORIGIN_MANUAL:
                preferences[format_correction_key(identity)] = correction
            elif movie_id is None:
                raise InputError(f"{title} was chosen from a catalog. Say which film it should be.")
            else:  # A preference would also capture each later selection of the original movie.
                entries[key] = replace(profile.entries[key], identity=selected, facts=None)
        return Change(entries, preferences)

    if movie_id is None:
        return profile.commit(f"Unmatched {title} from {target}", create_change)
    return profile.commit(f"Matched {title} to {target}", create_change)
