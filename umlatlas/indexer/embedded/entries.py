"""Reading the file's entries back, without changing it, to compare them with the catalog's."""

import zlib
from collections.abc import Hashable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import reduce
from operator import xor
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.damage import damage_behind, flaws_in
from umlatlas.catalog.database import Database
from umlatlas.classifier.descriptor_format import DIMENSIONS
from umlatlas.errors import AtlasError
from umlatlas.indexer.embedded import tables
from umlatlas.indexer.embedded.arrays import Array, Column, Strings, chunks, unpacked
from umlatlas.indexer.embedded.postings import words_anywhere
from umlatlas.indexer.entries import DamagedIndex, Entry
from umlatlas.indexer.interface import FACETS, START, Document, Position

_NUMBERS = ["seen_by", "confidence", "first_seen", "length", "classes"]


class EmbeddedEntries:
    def __init__(self, folder: Path) -> None:
        self._path = folder / layout.INDEX
        self._digests = _Digests("")

    def position(self) -> Position:
        with self._snapshot() as snapshot:
            return snapshot[1].position if snapshot else START

    def verify(self) -> None:
        with self._snapshot() as snapshot:
            if not snapshot:
                return
            connection, state = snapshot
            if flaws := flaws_in(connection):
                raise DamagedIndex(flaws[0])
            run, documents = connection.exec_driver_sql, state.slots - state.removed
            most = {}
            for table in ("anywhere", "names"):  # counting goes through every list of documents
                run(f"CREATE VIRTUAL TABLE temp.counts_of_{table} USING fts5vocab(main, {table}, row)")
                most[table] = run(f"SELECT max(doc) FROM counts_of_{table}").scalar() or 0
            # Every document has the word "diagram".
            if not documents == most["anywhere"] == run("SELECT count(*) FROM documents").scalar():
                raise DamagedIndex("its tables disagree on the number of entries")

    def starting_with(self, prefix: str) -> tuple[Position, set[Entry]]:
        with self._snapshot() as snapshot:
            if not snapshot:
                return START, set()
            connection, state = snapshot
            if self._digests.epoch != state.epoch:
                self._digests = _Digests(state.epoch)
            self._digests.catch_up(connection)
            sql = "SELECT id, key, packed_words FROM documents WHERE id BETWEEN ? AND ?"
            return state.position, {
                (each, hash((self._digests.of(key), zlib.decompress(words).decode())))
                for each, key, words in connection.exec_driver_sql(sql, (prefix, f"{prefix}g"))
            }

    def entry_for(self, document: Document) -> Entry:
        length = sum(map(len, document.words.values()))
        classes = document.structure.classes if document.structure else -1
        facts: list[Hashable] = [
            (tables.SEEN_BY[document.audience], document.confidence, document.first_seen, length, classes),
            document.id,
            *((facet, value) for facet in FACETS for value in document.facets[facet]),
            document.vector or 0,
        ]
        words = f"{words_anywhere(document)}\n{' '.join(document.words['names'])}"
        return document.id, hash((reduce(xor, map(hash, facts)), words))

    def close(self) -> None:
        """Each look opens the file afresh, since a search may have replaced it."""

    @contextmanager
    def _snapshot(self) -> Iterator[tuple[sa.Connection, tables.State] | None]:
        """None if the file is missing or in another layout."""
        if not self._path.exists():
            yield None
            return
        try:
            with closing(Database(self._path, untouched=True)) as database, database.reading() as connection:
                snapshot = None
                with suppress(tables.UnusableIndex):
                    snapshot = connection, tables.read_state(connection)
                yield snapshot
        except (tables.UnusableIndex, zlib.error, ValueError, LookupError, sa.exc.NoResultFound) as error:
            raise DamagedIndex("it holds values that make no sense") from error
        except AtlasError as error:
            if not (cause := damage_behind(error)):
                raise
            raise DamagedIndex(cause) from error


class _Digests:
    """All that the arrays say of each document, folded into eight bytes. Like a mirror, it reads only what is new."""

    def __init__(self, epoch: str) -> None:
        self.epoch = epoch
        self._keys, self._digests = Column(np.dtype(np.int64)), Column(np.dtype(np.int64))
        self._values = {facet: Strings(facet) for facet in FACETS}
        self._bytes_read: dict[str, int] = {}
        self._ids_read = 0

    def of(self, key: int) -> int:
        return int(self._digests.values[self._keys.values.searchsorted(key)])

    def catch_up(self, connection: sa.Connection) -> None:
        for values in self._values.values():
            values.catch_up(connection)
        for data in self._new(connection, tables.ROWS):
            rows = np.frombuffer(data, tables.ROW)
            slots = np.arange(len(rows)) + len(self._keys.values)
            self._keys.extend(rows["key"])
            self._digests.extend(np.array([hash(each) for each in rows[_NUMBERS].tolist()]))
            for facet in FACETS:
                self._fold_values(facet, slots, rows[facet])
        for data in self._new(connection, tables.IDS):
            ids = unpacked(data)
            self._fold(np.arange(len(ids)) + self._ids_read, ids)
            self._ids_read += len(ids)
        for facet in FACETS:
            for data in self._new(connection, tables.FURTHER + facet):
                further = np.frombuffer(data, tables.FURTHER_VALUE)
                self._fold_values(facet, further["slot"], further["code"])
        for data in self._new(connection, f"{tables.VECTORS}{DIMENSIONS}"):
            vectors = np.frombuffer(data, tables.vector_record(DIMENSIONS))
            self._fold(vectors["slot"], (each.tobytes() for each in vectors["numbers"]))
        for data in self._new(connection, tables.REMOVALS):
            self._digests.values[self._keys.values.searchsorted(np.frombuffer(data, tables.REMOVAL)["key"])] = 0

    def _new(self, connection: sa.Connection, array: str) -> Iterator[bytes]:
        for data in chunks(connection, array, self._bytes_read.get(array, 0)):
            self._bytes_read[array] = self._bytes_read.get(array, 0) + len(data)
            yield data

    def _fold_values(self, facet: str, slots: Array, codes: Array) -> None:
        values = self._values[facet]
        self._fold(slots[codes > 0], ((facet, values[code - 1]) for code in codes[codes > 0].tolist()))

    def _fold(self, slots: Array, facts: Iterable[Hashable]) -> None:
        np.bitwise_xor.at(self._digests.values, slots, np.fromiter(map(hash, facts), np.int64))
