"""The embedded back end, as its callers see it."""

import shutil
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from umlatlas import layout
from umlatlas.catalog.locks import FileLocks
from umlatlas.errors import AtlasError
from umlatlas.indexer.embedded.answer import Answer
from umlatlas.indexer.embedded.file import IndexFile, in_turn
from umlatlas.indexer.embedded.mirror import Mirror
from umlatlas.indexer.embedded.tables import UnusableIndex
from umlatlas.indexer.embedded.writing import purge, take_in
from umlatlas.indexer.interface import START, Document, Found, Position, Query

T = TypeVar("T")
_MANY_TERMS = 12
_REBUILDING = "index-rebuilding"


def clear_killed_rebuilding(folder: Path) -> None:
    with FileLocks(folder / layout.LOCKS).trying(_REBUILDING) as has_died:
        if has_died:
            shutil.rmtree(folder / layout.NEW_INDEX, ignore_errors=True)


class _Lane:
    """Searches take turns with a mirror. Long ones have their own, so that they hold up only each other."""

    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.mirror: Mirror | None = None


class EmbeddedIndex:
    def __init__(self, folder: Path, refill: Callable[[], object] = lambda: None) -> None:
        """`refill` brings it up to date. A search that finds the file damaged empties it, refills, and looks again."""
        self._folder, self._file, self._refill = folder, IndexFile(folder), refill
        self._short, self._long = _Lane(), _Lane()
        if (folder / layout.NEW_INDEX).exists():  # a killed rebuilding may have got too far to be done again
            with suppress(AtlasError):
                clear_killed_rebuilding(folder)

    def position(self) -> Position:
        with suppress(UnusableIndex), self._file.transaction() as (_, state):
            return state.position
        return START

    def advance(self, old: Position, new: Position, ids: Collection[str], documents: Sequence[Document]) -> None:
        with suppress(UnusableIndex), self._file.transaction(writing=True) as (connection, state):
            if state.position == old:
                take_in(connection, state, new, ids, documents)

    def purge(self) -> None:
        with self._nobody_rebuilding():  # one that began before the removal would bring it back
            pass
        self._refill()
        with suppress(UnusableIndex):
            with self._file.transaction(writing=True) as (connection, state):
                purge(connection, state)
            self._file.wipe_free_space()

    @contextmanager
    def rebuilding(self) -> Iterator["EmbeddedIndex"]:
        with self._nobody_rebuilding() as folder:
            try:
                with closing(EmbeddedIndex(folder)) as fresh:
                    yield fresh
                    self.position()  # a damaged file cannot be written over until this has replaced it
                    self._file.become(fresh._file)
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def _nobody_rebuilding(self) -> Iterator[Path]:
        with in_turn(self._folder, _REBUILDING):
            shutil.rmtree(folder := self._folder / layout.NEW_INDEX, ignore_errors=True)  # left by a killed process
            yield folder

    def search(self, query: Query, limit: int, offset: int = 0, with_facets: bool = False) -> Found:
        def found(answer: Answer) -> Found:
            return Found(list(answer.hits(limit, offset)), answer.total, answer.facets() if with_facets else {})

        return self._answered(query, found)

    def scan(self, query: Query) -> Iterator[tuple[str, float]]:
        return self._answered(query, lambda answer: answer.hits(answer.total, 0))

    def _answered(self, query: Query, read: Callable[[Answer], T]) -> T:
        lane = self._long if len(query.terms) + len(query.excluded) > _MANY_TERMS else self._short
        with lane.turn:
            with suppress(UnusableIndex):
                return self._answer(lane, query, read)
            self._refill()
            return self._answer(lane, query, read)

    def _answer(self, lane: _Lane, query: Query, read: Callable[[Answer], T]) -> T:
        with self._file.transaction() as (connection, state):
            mirror, lane.mirror = lane.mirror, None  # an interruption could leave it half up to date
            if not mirror or mirror.epoch != state.epoch:
                mirror = Mirror(state.epoch)
            mirror.catch_up(connection, state.version)
            answer = Answer(connection, mirror, query)
            lane.mirror = mirror
            return read(answer)

    def close(self) -> None:
        self._short.mirror = self._long.mirror = None
        self._file.close()
