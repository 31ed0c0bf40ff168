"""Carrying the catalog's changes to the index through the outbox table."""

from pathlib import PurePosixPath
from urllib.parse import unquote

import sqlalchemy as sa

from umlatlas.catalog.database import Catalog
from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.tables import groups, outbox
from umlatlas.indexer.interface import Document, SearchIndex
from umlatlas.indexer.words import words_of
from umlatlas.records import Diagram

_NEXT_BATCH = sa.select(outbox).order_by(outbox.c.id).limit(500)


def catch_up(catalog: Catalog, index: SearchIndex) -> None:
    if not index.is_filled():
        _queue_everything(catalog, index)
    with catalog.reading() as connection:
        behind = connection.execute(_NEXT_BATCH).first() is not None
    while behind:
        # Holding the catalog's write lock keeps a slower process from overwriting newer documents with older ones.
        with catalog.writing() as connection:
            if behind := bool(batch := connection.execute(_NEXT_BATCH).all()):
                ids = list({row.group_id for row in batch})
                diagrams = load_diagrams(connection, catalog.files, ids)
                index.replace(ids, [_document(diagram) for diagram in diagrams if diagram.kept])
                connection.execute(sa.delete(outbox).where(outbox.c.id <= batch[-1].id))


def rebuild(catalog: Catalog, index: SearchIndex) -> None:
    with catalog.writing():
        index.clear()
    catch_up(catalog, index)


def _queue_everything(catalog: Catalog, index: SearchIndex) -> None:
    with catalog.writing() as connection:
        if index.is_filled():  # by another process, while this one waited for the lock
            return
        index.clear()
        connection.execute(sa.insert(outbox).from_select(["group_id"], sa.select(groups.c.id).where(groups.c.kept)))
    index.mark_filled()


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
