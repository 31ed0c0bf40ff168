"""A query worked out over a mirror."""

from collections.abc import Iterator
from functools import reduce

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded.arrays import Array
from umlatlas.indexer.embedded.mirror import Mirror
from umlatlas.indexer.embedded.scoring import by_likeness, by_structure, by_words
from umlatlas.indexer.embedded.tables import SEEN_BY
from umlatlas.indexer.interface import MOST_SIMILAR, Query


class Answer:
    def __init__(self, connection: sa.Connection, mirror: Mirror, query: Query) -> None:
        self._mirror, self._is_by_example, rows = mirror, bool(query.like), mirror.rows
        matches = rows["seen_by"] & SEEN_BY["public" if query.public else "owner"] > 0
        if query.terms or query.excluded:
            matches, self._scores = by_words(connection, mirror, query, matches)
        if not query.terms:
            self._scores = rows["confidence"]
        for condition in query.structure:
            matches &= by_structure(connection, mirror, condition)
        if query.min_confidence:
            matches &= rows["confidence"] >= query.min_confidence
        if query.since is not None:
            matches &= rows["first_seen"] >= query.since
        if query.before is not None:
            matches &= rows["first_seen"] < query.before
        if query.like:
            matches, self._scores = by_likeness(mirror.vectors(connection, len(query.like)), query.like, matches)
        self._matches = matches
        self._filters = {name: mirror.facets[name].having(connection, values) for name, values in query.among.items()}
        self._hits = self._passing()
        self.total = len(self._hits[0])

    def hits(self, limit: int, offset: int) -> Iterator[tuple[str, float]]:
        """They can be read after the mirror has moved on, since it only ever adds ids."""
        slots = self._best(self._hits[0], limit + offset if offset < self.total else 0)[offset:]
        return zip(map(self._mirror.ids.__getitem__, slots.data), self._scores[slots].data, strict=True)

    def facets(self) -> dict[str, dict[str, int]]:
        return {
            name: facet.commonest(*self._passing(but=name) if name in self._filters else self._hits)
            for name, facet in self._mirror.facets.items()
        }

    def _passing(self, but: str = "") -> tuple[Array, Array]:
        """The matches that pass the filters, as slots and as a mask."""
        mask = reduce(np.logical_and, (each for name, each in self._filters.items() if name != but), self._matches)
        slots = np.flatnonzero(mask)
        if self._is_by_example:
            slots, mask = self._best(slots, MOST_SIMILAR), np.zeros_like(mask)
            mask[slots] = True
        return slots, mask

    def _best(self, slots: Array, count: int) -> Array:
        best: Array = slots[self._mirror.ids.best(slots, self._scores.take(slots), count)]
        return best
