"""One epoch of the file's arrays, in memory."""

import sqlalchemy as sa

from umlatlas.indexer.embedded import tables
from umlatlas.indexer.embedded.arrays import Records, Strings
from umlatlas.indexer.embedded.facets import Facet
from umlatlas.indexer.embedded.postings import Postings
from umlatlas.indexer.interface import FACETS


class Mirror:
    def __init__(self, epoch: str) -> None:
        self.epoch, self._version = epoch, 0
        self.rows, self.ids = Records(tables.ROWS, tables.ROW), Strings(tables.IDS)
        self.facets = {name: Facet(name, self.rows) for name in FACETS}
        self.postings = Postings()
        self._removals = Records(tables.REMOVALS, tables.REMOVAL)
        self._vectors: dict[int, Records] = {}

    def catch_up(self, connection: sa.Connection, version: int) -> None:
        if version == self._version:
            return
        known = len(self._removals)
        parts: list[Records | Strings | Facet] = [self.rows, self.ids, self._removals, *self.facets.values()]
        for part in parts:
            part.catch_up(connection)
        self.rows["seen_by"][self.rows["key"].searchsorted(self._removals["key"][known:])] = 0
        self._version = version

    def vectors(self, connection: sa.Connection, length: int) -> Records:
        """They are most of the bytes, so they wait until a query needs them."""
        vectors = self._vectors.setdefault(length, Records(f"{tables.VECTORS}{length}", tables.vector_record(length)))
        vectors.catch_up(connection)
        return vectors
