"""A stateful test of two open copies of a profile against an in-memory model."""

import copy
import itertools
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from seatmate import InputError
from seatmate.profiles import diary, lists, registry
from seatmate.profiles.profile import Profile
from seatmate.search.identity import ORIGIN_MANUAL, MovieIdentity
from seatmate.transfer import exporter
from seatmate.transfer.importer import Import
from support.factories import write_dataset

YEAR = 2001
TITLES = ("Amber Harbor", "Blue Canyon", "Copper Sky")
# The two catalogs give the same ids to different movies, and each lacks one of the titles.
CATALOGS = (("Amber Harbor", "Blue Canyon"), ("Copper Sky", "Amber Harbor"))
# Above the timestamp of every imported rating, because those are dated in the past.
MANUAL_TIMESTAMP = 10**6
VIEWING_DATES = (date(2009, 1, 1), date(2009, 2, 1))

client_indices = st.sampled_from([0, 1])
titles = st.sampled_from(TITLES)
list_names = st.sampled_from(["owned", "rainy"])
ratings = st.sampled_from([1.0, 3.5, 5.0])


@dataclass(frozen=True)
class MovieState:
    stars: float | None = None
    marks: frozenset[str] = frozenset()
    lists: frozenset[str] = frozenset()
    viewing_dates: frozenset[date] = frozenset()
    timestamp: int = field(default=0, compare=False)


@dataclass
class ModelStep:
    """`states` and `stored` are (before, after) pairs. `stored` only detects later writes."""

    client_id: int
    states: tuple[dict[str, MovieState], dict[str, MovieState]]
    stored: tuple[dict[str, dict], dict[str, dict]]
    list_names: tuple[set[str], set[str]]
    sequence_number: int


@dataclass
class Model:
    movies: dict[str, MovieState] = field(
        default_factory=lambda: dict.fromkeys(TITLES, MovieState())
    )
    list_names: set[str] = field(default_factory=set)
    undo_stack: list[ModelStep] = field(default_factory=list)
    redo_stack: list[ModelStep] = field(default_factory=list)

    def update_movie(self, title, **values):
        self.movies[title] = replace(self.movies[title], **values)

    def replace_list(self, name, new_names):
        self.list_names = self.list_names - {name} | new_names
        for title, movie in self.movies.items():
            if name in movie.lists:
                self.update_movie(title, lists=movie.lists - {name} | new_names)


def read_movie_states(profile):
    """Return the state of each title as the profile displays it."""
    entries = [entry for _, entry in profile.list_merged_entries()]
    states = {
        entry.identity.title: MovieState(
            entry.stars,
            frozenset(mark for mark in ("watchlist", "seen", "hidden") if getattr(entry, mark)),
            frozenset(name for name in profile.get_list_names() if entry.is_on_list(name)),
            frozenset(viewing.watched_date for viewing in entry.viewings),
        )
        for entry in entries
    }
    assert len(states) == len(entries), "a movie is listed twice"
    return dict.fromkeys(TITLES, MovieState()) | states


def group_entries_by_title(profile):
    return {
        title: {
            key: entry for key, entry in profile.entries.items() if entry.identity.title == title
        }
        for title in TITLES
    }


def read_rows(path):
    with closing(sqlite3.connect(path)) as connection:
        return tuple(
            frozenset(connection.execute(f"SELECT * FROM {table}"))
            for table in ("films", "preferences", "steps")
        )


class ProfileMachine(RuleBasedStateMachine):
    """Each client has its own SQLite connection, as a second process would."""

    def __init__(self, datasets, parent_directory):
        super().__init__()
        self.directory = Path(tempfile.mkdtemp(dir=parent_directory))
        self.patch = pytest.MonkeyPatch()
        self.patch.setenv("SEATMATE_HOME", str(self.directory))
        self.profile_path = self.directory / "profiles" / "default.sqlite3"
        self.datasets, self.model, self.counter = datasets, Model(), itertools.count(1)
        self.clients = [Profile(dataset) for dataset in datasets]
        self.client_ids = [next(self.counter), next(self.counter)]
        self.models_by_rows = {}
        self.model_timestamps = {None: 0}

    def teardown(self):
        for client in self.clients:
            client.close()
        self.patch.undo()

    def find_movie(self, index, title):
        client = self.clients[index]
        if rows := client.dataset.matcher.find_title_matches(title):
            return client.dataset.catalog.ids[rows[0]].item()
        client.refresh()
        identities = (
            e.identity for e in client.get_unmatched_entries().values() if e.identity.title == title
        )
        return next(identities, MovieIdentity(title, YEAR, origin=ORIGIN_MANUAL))

    def read_stored(self):
        """Read through a third connection, so that the clients stay stale until they write."""
        with closing(registry.open_store("default")) as store:
            contents = store.read_if_changed()
        entries = contents.entries if contents else {}
        by_title = {t: {k: e for k, e in entries.items() if e.identity.title == t} for t in TITLES}
        return by_title, contents.preferences if contents else {}

    def apply_change(self, index, update_profile, update_model):
        model, stored_before = self.model, self.read_stored()
        movies_before, names_before = dict(model.movies), set(model.list_names)
        update_profile(self.clients[index])
        update_model()
        if (stored_after := self.read_stored()) != stored_before:
            step = ModelStep(
                self.client_ids[index],
                (movies_before, dict(model.movies)),
                (stored_before[0], stored_after[0]),
                (names_before, set(model.list_names)),
                next(self.counter),
            )
            model.undo_stack.append(step)
            model.redo_stack.clear()
        self.check_client(self.clients[index])

    def check_client(self, client):
        assert read_movie_states(client) == self.model.movies
        assert set(client.get_list_names()) == self.model.list_names
        ratings = {client.dataset.movie(i).title: s for i, s in client.recommender.ratings.items()}
        assert ratings == {
            title: movie.stars
            for title, movie in self.model.movies.items()
            if movie.stars and client.dataset.matcher.find_title_matches(title)
        }
        for title, movie in self.model.movies.items():
            for entry in group_entries_by_title(client)[title].values():
                self.model_timestamps.setdefault(entry.rated_at, movie.timestamp)

    @rule(index=client_indices, title=titles, stars=ratings)
    def rate(self, index, title, stars):
        movie, marks = self.find_movie(index, title), self.model.movies[title].marks & {"seen"}
        timestamp = MANUAL_TIMESTAMP + next(self.counter)
        self.apply_change(
            index,
            lambda client: client.rate(movie, stars),
            lambda: self.model.update_movie(title, stars=stars, marks=marks, timestamp=timestamp),
        )

    @rule(index=client_indices, title=titles)
    def unrate(self, index, title):
        movie = self.find_movie(index, title)
        self.apply_change(
            index,
            lambda client: client.rate(movie, None),
            lambda: self.model.update_movie(title, stars=None, timestamp=0),
        )

    @rule(
        index=client_indices,
        title=titles,
        mark=st.sampled_from(["watchlist", "seen", "hidden"]),
        is_set=st.booleans(),
    )
    def set_mark(self, index, title, mark, is_set):
        movie, marks = self.find_movie(index, title), self.model.movies[title].marks
        if mark == "seen" and not is_set and self.model.movies[title].viewing_dates:
            with pytest.raises(InputError, match="diary"):
                self.clients[index].mark(movie, mark, is_set)
            return
        incompatible = "hidden" if mark == "watchlist" else "watchlist"
        marks = marks - {incompatible} | {mark} if is_set else marks - {mark}
        self.apply_change(
            index,
            lambda client: client.mark(movie, mark, is_set),
            lambda: self.model.update_movie(title, marks=marks),
        )

    @rule(index=client_indices, title=titles, day=st.sampled_from(VIEWING_DATES))
    def log_or_delete_viewing(self, index, title, day):
        movie, state = self.find_movie(index, title), self.model.movies[title]
        is_deletion = day in state.viewing_dates

        def update_profile(client):
            client.refresh()
            if is_deletion:
                (viewing,) = (v for v in diary.get_viewings(client, movie) if v.watched_date == day)
                diary.delete_viewing(client, movie, viewing)
            else:
                diary.log_viewing(client, movie, watched_date=day)

        marks = state.marks if is_deletion else state.marks - {"watchlist"}
        dates = state.viewing_dates ^ {day}
        self.apply_change(
            index,
            update_profile,
            lambda: self.model.update_movie(title, marks=marks, viewing_dates=dates),
        )

    @rule(index=client_indices, title=titles, name=list_names, is_member=st.booleans())
    def set_membership(self, index, title, name, is_member):
        movie, names = self.find_movie(index, title), self.model.movies[title].lists
        if not is_member and name not in self.model.list_names:
            with pytest.raises(InputError, match="no list"):
                lists.put(self.clients[index], movie, name, False)
            return

        def update_model():
            self.model.list_names.add(name)
            self.model.update_movie(title, lists=names | {name} if is_member else names - {name})

        self.apply_change(index, lambda c: lists.put(c, movie, name, is_member), update_model)

    @rule(index=client_indices, name=list_names)
    def create_or_remove_list(self, index, name):
        if name in self.model.list_names:
            function, new_names = lists.remove, set()
        else:
            function, new_names = lists.make, {name}
        self.apply_change(
            index, lambda c: function(c, name), lambda: self.model.replace_list(name, new_names)
        )

    @precondition(lambda self: len(self.model.list_names) == 1)
    @rule(index=client_indices)
    def rename_list(self, index):
        (name,), (new_name,) = self.model.list_names, {"owned", "rainy"} - self.model.list_names
        self.apply_change(
            index,
            lambda client: lists.rename(client, name, new_name),
            lambda: self.model.replace_list(name, {new_name}),
        )

    @rule(index=client_indices, stars_by_title=st.dictionaries(titles, ratings, min_size=1))
    def import_ratings(self, index, stars_by_title):
        timestamp, path = next(self.counter), self.directory / "ratings.csv"
        day = date(2010, 1, 1) + timedelta(timestamp)
        rows = [f"{title},{YEAR},{stars},{day}\n" for title, stars in stars_by_title.items()]
        path.write_text("".join(["Title,Year,Rating,Date\n", *rows]))

        def update_model():
            for title, stars in stars_by_title.items():
                if self.model.movies[title].timestamp < timestamp:
                    self.model.update_movie(title, stars=stars, timestamp=timestamp)

        previous_entries, previous_movies = self.read_stored()[0], dict(self.model.movies)
        self.apply_change(index, lambda c: Import(c, path, scale=5).commit(), update_model)
        if any(previous_entries.values()) and self.model.movies != previous_movies:
            newest = next(registry.iter_backups("default"))
            assert self.models_by_rows[read_rows(newest.path)].movies == previous_movies

    @rule(index=client_indices, output_format=st.sampled_from(["csv", "json"]))
    def export_and_import(self, index, output_format):
        self.clients[index].refresh()
        if not self.clients[index].entries:
            return
        path = self.directory / f"export.{output_format}"
        exporter.save_files(
            exporter.export_entries(self.clients[index], "all", output_format), path, True
        )
        with Profile.create_in_memory(self.datasets[1 - index], "copy") as imported:
            Import(imported, path).commit()
            assert read_movie_states(imported) == self.model.movies
            assert set(imported.get_list_names()) == self.model.list_names

    @rule(index=client_indices)
    def undo(self, index):
        stack = sorted(self.model.undo_stack, key=lambda step: step.sequence_number)
        candidates = [step for step in stack if step.client_id == self.client_ids[index]] or stack
        if not candidates:
            assert self.clients[index].undo() is None
            return
        self.model.undo_stack.remove(step := candidates[-1])
        self.model.redo_stack.append(step)
        self.apply_history_step(self.clients[index], step, is_redo=False)

    @rule(index=client_indices)
    def redo(self, index):
        if not self.model.redo_stack:
            assert self.clients[index].redo() is None
            return
        self.model.undo_stack.append(step := self.model.redo_stack.pop())
        self.apply_history_step(self.clients[index], step, is_redo=True)

    def apply_history_step(self, client, step, is_redo):
        model, source, target = self.model, int(not is_redo), int(is_redo)
        stored = self.read_stored()[0]
        assert client.redo() if is_redo else client.undo()
        for title in TITLES:
            if step.stored[source][title] == step.stored[target][title]:
                continue
            if stored[title] == step.stored[source][title]:
                model.movies[title] = step.states[target][title]
                continue
            # The movie has been changed since the step. Every later write must survive.
            entries = group_entries_by_title(client)[title]
            for key, entry in stored[title].items():
                assert entry in (entries.get(key), step.stored[source][title].get(key))
            timestamps = [self.model_timestamps[entry.rated_at] for entry in entries.values()]
            names = frozenset(name for entry in entries.values() for name, _ in entry.lists)
            model.movies[title] = replace(
                read_movie_states(client)[title], lists=names, timestamp=max(timestamps, default=0)
            )
        model.list_names -= step.list_names[source] - step.list_names[target]
        model.list_names |= step.list_names[target] - step.list_names[source]
        model.list_names.update(*(movie.lists for movie in model.movies.values()))
        self.check_client(client)

    @rule(index=client_indices, dataset_index=st.sampled_from([0, 1]))
    def back_up_and_switch_dataset(self, index, dataset_index):
        self.clients[index].close()
        if self.profile_path.exists():
            newest = next(registry.iter_backups("default"))
            assert read_rows(newest.path) == read_rows(self.profile_path)
        self.clients[index] = Profile(self.datasets[dataset_index])
        self.client_ids[index] = next(self.counter)
        self.check_client(self.clients[index])

    @precondition(lambda self: self.profile_path.exists())
    @rule(backup_index=st.integers(0, 3))
    def restore_backup(self, backup_index):
        backups = list(registry.iter_backups("default"))
        if not backups:
            return
        backup, rows = backups[backup_index % len(backups)], read_rows(self.profile_path)
        with closing(registry.open_store("default")) as store:
            is_identical = store.read_if_changed() == backup.contents
        if is_identical:
            with pytest.raises(InputError, match="nothing to restore"):
                registry.restore_profile("default", backup.name)
            return
        _, archive_path = registry.restore_profile("default", backup.name)
        assert read_rows(archive_path) == rows
        self.model = copy.deepcopy(self.models_by_rows[read_rows(backup.path)])

    @precondition(lambda self: self.profile_path.exists())
    @rule()
    def remove_and_restore(self):
        for client in self.clients:
            client.close()
        registry.remove_profile("default")
        registry.restore_profile("default")
        self.clients = [Profile(client.dataset) for client in self.clients]
        self.client_ids = [next(self.counter), next(self.counter)]

    @rule(index=client_indices)
    def refresh(self, index):
        self.clients[index].refresh()
        self.check_client(self.clients[index])

    @invariant()
    def record_model(self):
        if self.profile_path.exists():
            self.models_by_rows[read_rows(self.profile_path)] = copy.deepcopy(self.model)


def test_profile_matches_model(open_cached_dataset, tmp_path):
    datasets = []
    for index, catalog in enumerate(CATALOGS):
        movies = {n: f"{title} ({YEAR})" for n, title in enumerate((*catalog, "Filler"), 1)}
        rows = [(user, movie, 1 + user * movie % 5) for user in range(1, 7) for movie in movies]
        datasets.append(
            open_cached_dataset(write_dataset(tmp_path / f"catalog{index}", movies, rows))
        )
    run_state_machine_as_test(
        lambda: ProfileMachine(datasets, tmp_path),
        # Shrinking replays file operations for minutes, and the sequences are short already.
        settings=settings(max_examples=20, stateful_step_count=40, phases=[Phase.generate]),
    )
