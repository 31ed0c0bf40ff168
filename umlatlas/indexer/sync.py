"""Carrying the catalog's log of changes to an index. Each index knows its own place in the log."""

from pathlib import PurePosixPath
from urllib.parse import unquote

import sqlalchemy as sa

from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import changes
from umlatlas.indexer.interface import START, Document, Position, SearchIndex
from umlatlas.indexer.words import words_of
from umlatlas.records import Diagram

_FROM = sa.select(changes).where(changes.c.id >= sa.bindparam("id")).order_by(changes.c.id).limit(500)


def catch_up(catalog: Catalog, index: SearchIndex) -> None:
    while True:
        position = index.position()
        with catalog.reading() as connection:
            batch: list[Position] = [(row.id, row.group_id) for row in connection.execute(_FROM, {"id": position[0]})]
            if position != START and position not in batch[:1]:  # the catalog is another, or was restored
                index.clear()
                continue
            if not batch or batch[-1] == position:
                return
            ids = list({group_id for number, group_id in batch if number > position[0]})
            diagrams = load_diagrams(connection, catalog.files, ids)
        index.advance(position, batch[-1], ids, [_document(diagram) for diagram in diagrams if diagram.kept])


def _document(diagram: Diagram) -> Document:
    paths = [PurePosixPath(unquote(sighting.path).rpartition("://")[2]) for sighting in diagram.sightings]
    source_names = [PurePosixPath(sighting.source).name for sighting in diagram.sightings]
    fields = (
        [path.stem for path in paths],
        [*(str(path.parent) for path in paths), *source_names, f"{diagram.type} diagram"],
        [sighting.words for sighting in diagram.sightings],
    )
    names, folders, context = (words_of(" ".join(dict.fromkeys(texts))) for texts in fields)
    return Document(diagram.id, diagram.type, diagram.confidence, names, folders, context)
