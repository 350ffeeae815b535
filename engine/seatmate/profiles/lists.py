"""A profile's named lists.

Each entry stores its memberships, and a preference stores each list's display name. A function
that changes a list commits one undo step, and returns its description.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from seatmate.profiles.entries import BUILTIN_LISTS, ProfileEntry
from seatmate.profiles.preferences import LIST_PREFIX
from seatmate.profiles.profile import MARK_DESCRIPTIONS, MovieReference, Profile
from seatmate.profiles.schema import Change
from seatmate.search.filters import SHARED_WATCHLIST_KEY, compute_list_key
from seatmate.util.errors import InputError
from seatmate.util.text import sanitize_text

MAX_NAME_LENGTH = 100
RESERVED_NAMES = (*BUILTIN_LISTS, "suggestions", SHARED_WATCHLIST_KEY)


def validate_list_name(name: str) -> str:
    """Return the sanitized `name`. Raises `InputError` if it is empty, too long or reserved."""
    name = sanitize_text(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH or not compute_list_key(name):
        raise InputError(f"A list's name has 1 to {MAX_NAME_LENGTH} characters, got {name!r}.")
    if compute_list_key(name) in RESERVED_NAMES:
        raise InputError(f"{name!r} is one of Seatmate's own lists. Choose another name.")
    return name


def resolve_list_name(profile: Profile, name: str) -> str:
    """Return the display name of the named list that has the same key as `name`."""
    display_name = profile.get_list_names().get(compute_list_key(name))
    if display_name is None and compute_list_key(name) in RESERVED_NAMES:
        raise InputError(f"{name!r} is one of Seatmate's own lists, and stays as it is.")
    if display_name is None:
        available_names = ", ".join([*BUILTIN_LISTS, *profile.get_list_names().values()])
        raise InputError(f"There is no list {name!r}. There are: {available_names}.")
    return display_name


def build_membership_predicate(profile: Profile, name: str) -> Callable[[ProfileEntry], object]:
    """Return a function that tests an entry's membership of the built-in or named list `name`."""
    if (key := compute_list_key(name)) not in BUILTIN_LISTS:
        resolve_list_name(profile, name)
    return BUILTIN_LISTS.get(key, lambda entry: entry.is_on_list(key))


def make(profile: Profile, name: str) -> str:
    """Create the empty list `name`."""
    name = validate_list_name(name)

    def build_change() -> Change:
        _check_name_available(profile, name)
        return Change({}, {LIST_PREFIX + compute_list_key(name): name})

    return profile.commit(f"Made the list {name}", build_change)


def put(profile: Profile, movie: MovieReference, name: str, is_member: bool = True) -> str:
    """Add `movie` to the list `name`, which is created if missing, or remove it from the list.

    `name` may also be a mark: watchlist, seen, liked or hidden.
    """
    if (list_key := compute_list_key(name)) in MARK_DESCRIPTIONS:
        return profile.mark(movie, list_key, is_member)
    profile.refresh()
    is_new_list = is_member and list_key not in profile.get_list_names()
    name = validate_list_name(name) if is_new_list else resolve_list_name(profile, name)

    def build_addition() -> Change:
        names = {} if list_key in profile.get_list_names() else {LIST_PREFIX + list_key: name}
        entry_key, entry = profile.get_writable_entry(movie)
        # An imported membership does not suffice, because the next import can drop it.
        if (membership := (list_key, "")) in entry.lists:
            return Change({}, names)
        if not profile.get_entry(movie).is_on_list(list_key):
            entry = entry.with_position(
                list_key, _find_last_position(profile.entries, list_key) + 1
            )
        return Change({entry_key: replace(entry, lists=(*entry.lists, membership))}, names)

    def build_removal() -> Change:
        return Change(_remove_memberships(profile, profile.find_entry_keys(movie), list_key), {})

    title = profile.format_title(movie)
    if is_member:
        return profile.commit(f"Put {title} on {name}", build_addition)
    return profile.commit(f"Took {title} off {name}", build_removal)


def rename(profile: Profile, name: str, new_name: str) -> str:
    """Rename the list `name`. `new_name` may have the same key, but not another list's."""
    profile.refresh()
    name, new_name = resolve_list_name(profile, name), validate_list_name(new_name)
    old_key, new_key = compute_list_key(name), compute_list_key(new_name)

    def replace_list_key(entry: ProfileEntry) -> ProfileEntry:
        pairs = ((new_key if key == old_key else key, source) for key, source in entry.lists)
        entry = entry.with_position(old_key, None).with_position(
            new_key, entry.get_position(old_key)
        )
        return replace(entry, lists=tuple(pairs))

    def build_change() -> Change:
        resolve_list_name(profile, name)  # raises if another process has just removed the list
        if new_key != old_key:
            _check_name_available(profile, new_name)
        entries = {
            key: replace_list_key(entry)
            for key, entry in profile.entries.items()
            if entry.is_on_list(old_key)
        }
        return Change(entries, {LIST_PREFIX + old_key: None} | {LIST_PREFIX + new_key: new_name})

    return profile.commit(f"Renamed the list {name} to {new_name}", build_change)


def remove(profile: Profile, name: str) -> str:
    """Delete the list `name`. Its movies keep their ratings and marks."""
    profile.refresh()
    name = resolve_list_name(profile, name)
    list_key = compute_list_key(name)

    def build_change() -> Change:
        entries = _remove_memberships(profile, profile.entries, list_key)
        return Change(entries, {LIST_PREFIX + list_key: None})

    return profile.commit(f"Removed the list {name}", build_change)


def assign_positions(
    entries: Mapping[str, ProfileEntry], list_key: str, ordered_keys: Sequence[str]
) -> dict[str, ProfileEntry]:
    """Return the updates that put the entries with `ordered_keys` in that order on `list_key`.

    If the list has other members in `entries`, those do not move: the entries share out the
    positions that they hold, and new ones at the end of the list.
    """
    current = [entries[key].get_position(list_key) for key in ordered_keys]
    if (held := sorted(set(current) - {0})) == current:
        return {}
    positions: Iterable[int] = count(1)
    if any(entries[key].is_on_list(list_key) for key in entries.keys() - set(ordered_keys)):
        positions = chain(held, count(_find_last_position(entries, list_key) + 1))
    return {
        key: entries[key].with_position(list_key, position)
        for key, position in zip(ordered_keys, positions, strict=False)
    }


def _find_last_position(entries: Mapping[str, ProfileEntry], list_key: str) -> int:
    return max((e.get_position(list_key) for e in entries.values() if e.list_positions), default=0)


def _remove_memberships(
    profile: Profile, entry_keys: Iterable[str], list_key: str
) -> dict[str, ProfileEntry | None]:
    """Return the updates that take the entries with `entry_keys` off the list `list_key`."""
    return {
        key: profile.entries[key].remove_from_list(list_key).to_optional()
        for key in entry_keys
        if profile.entries[key].is_on_list(list_key)
    }


def _check_name_available(profile: Profile, name: str) -> None:
    if compute_list_key(name) in profile.get_list_names():
        raise InputError(f"There is a list {resolve_list_name(profile, name)!r} already.")
