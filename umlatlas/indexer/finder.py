"""A search from typed text to whole records, on any back end."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import groups
from umlatlas.errors import UsageError
from umlatlas.indexer.interface import Query, SearchIndex
from umlatlas.indexer.sync import catch_up
from umlatlas.indexer.words import parse_query
from umlatlas.labels import LABELS, known_label, label_spelling
from umlatlas.records import Hit

_BATCH = 500


class Finder:
    def __init__(self, catalog: Catalog, index: SearchIndex) -> None:
        self._catalog, self.index = catalog, index

    def query(self, text: str, types: str | Iterable[str]) -> Query:
        typed = [name for names in ([types] if isinstance(types, str) else types) for name in names.split(",")]
        known = dict.fromkeys(LABELS)
        if any(label_spelling(name) not in known for name in typed):  # a model of the user's own may know more
            with self._catalog.reading() as connection:
                known |= dict.fromkeys(connection.scalars(sa.select(groups.c.type).distinct()))
        return parse_query(text, [known_label(name, known) for name in typed])

    def hits(self, query: Query, limit: int | None, offset: int = 0) -> Iterator[Hit]:
        if not all(0 <= number < 2**63 for number in (limit or 0, offset)):
            raise UsageError("A limit or offset cannot be negative, or larger than any atlas.")
        catch_up(self._catalog, self.index)
        found = self.index.search(query, limit, offset)
        for start in range(0, len(found), _BATCH):
            scores = dict(found[start : start + _BATCH])
            with self._catalog.reading() as connection:
                diagrams = load_diagrams(connection, self._catalog.files, list(scores))
            yield from (Hit(**vars(diagram), score=scores[diagram.id]) for diagram in diagrams)
