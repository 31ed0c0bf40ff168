"""The embedded back end, as its callers see it."""

import shutil
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from umlatlas import layout
from umlatlas.indexer.embedded.answer import Answer
from umlatlas.indexer.embedded.file import IndexFile, in_turn
from umlatlas.indexer.embedded.mirror import Mirror
from umlatlas.indexer.embedded.tables import UnusableIndex
from umlatlas.indexer.embedded.writing import purge, take_in
from umlatlas.indexer.interface import START, Document, Found, Position, Query

T = TypeVar("T")


class EmbeddedIndex:
    def __init__(self, folder: Path, refill: Callable[[], object] = lambda: None) -> None:
        """`refill` brings it up to date. A search that finds the file damaged empties it, refills, and looks again."""
        self._folder, self._file, self._refill = folder, IndexFile(folder), refill
        self._mirror: Mirror | None = None
        self._searching = threading.Lock()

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
        with in_turn(self._folder, "index-rebuilding"):
            shutil.rmtree(folder := self._folder / layout.NEW_INDEX, ignore_errors=True)  # left by a killed process
            yield folder

    def search(self, query: Query, limit: int, offset: int = 0, with_facets: bool = False) -> Found:
        def found(answer: Answer) -> Found:
            return Found(list(answer.hits(limit, offset)), answer.total, answer.facets() if with_facets else {})

        return self._answered(query, found)

    def scan(self, query: Query) -> Iterator[tuple[str, float]]:
        return self._answered(query, lambda answer: answer.hits(answer.total, 0))

    def _answered(self, query: Query, read: Callable[[Answer], T]) -> T:
        with self._searching:
            with suppress(UnusableIndex):
                return self._answer(query, read)
            self._refill()
            return self._answer(query, read)

    def _answer(self, query: Query, read: Callable[[Answer], T]) -> T:
        with self._file.transaction() as (connection, state):
            mirror, self._mirror = self._mirror, None  # an interruption could leave it half up to date
            if not mirror or mirror.epoch != state.epoch:
                mirror = Mirror(state.epoch)
            mirror.catch_up(connection, state.version)
            answer = Answer(connection, mirror, query)
            self._mirror = mirror
            return read(answer)

    def close(self) -> None:
        self._mirror = None
        self._file.close()
