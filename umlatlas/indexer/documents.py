"""What an index is told about a diagram."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal
from urllib.parse import unquote

import sqlalchemy as sa

from umlatlas.catalog.diagrams import load_diagrams
from umlatlas.catalog.files import FileStore
from umlatlas.catalog.models import standing_models
from umlatlas.catalog.origins import is_local, owner_of, short_name
from umlatlas.catalog.readings import vectors_of
from umlatlas.classifier import descriptor_format
from umlatlas.indexer.interface import Document, Structure
from umlatlas.indexer.structure import structure_of
from umlatlas.indexer.words import words_of
from umlatlas.records import Diagram, Sighting

SIZES = {"small": 0, "medium": 600, "large": 1600}
"""By the longer side, in pixels, from which each starts."""
UNKNOWN = "unknown"
_MOST_SIGHTINGS_WORDED = 50


def documents_for(connection: sa.Connection, files: FileStore, ids: Sequence[str]) -> list[Document]:
    diagrams = [diagram for diagram in load_diagrams(connection, files, ids) if diagram.kept and diagram.sightings]
    vectors = vectors_of(connection, [diagram.id for diagram in diagrams], descriptor_format.VERSION)
    models = standing_models(connection, [diagram.id for diagram in diagrams])
    documents = []
    for diagram in diagrams:
        vector, public = vectors.get(diagram.id), [each for each in diagram.sightings if each.public]
        structure = structure_of(model.content) if (model := models[diagram.id]).notation == "class" else None
        if len(public) == len(diagram.sightings):
            documents.append(_document(diagram, "all", public, vector, structure))
            continue
        documents.append(_document(diagram, "owner", diagram.sightings, vector, structure))
        if any(each.image_id == diagram.id for each in public):
            documents.append(_document(diagram, "public", public, vector, structure))
    return documents


def _document(
    diagram: Diagram,
    audience: Literal["all", "owner", "public"],
    seen: list[Sighting],
    vector: bytes | None,
    structure: Structure | None,
) -> Document:
    worded = seen[:_MOST_SIGHTINGS_WORDED]
    paths = [unquote(each.path).rpartition("://")[2].rpartition("/") for each in worded]
    texts = {
        "names": [name.rpartition(".")[0] or name for _, _, name in paths],
        "folders": [
            *(folder for folder, _, _ in paths),
            *(each.source.rstrip("/").rpartition("/")[2] for each in worded),
            f"{diagram.type} diagram",
        ],
        "context": [each.words for each in worded],
        "text": [diagram.text or ""],
    }
    first_seen, side = min(each.first_seen for each in seen), max(diagram.width, diagram.height)
    origins = {each.source: short_name(each.source, each.commit is not None) for each in seen}
    facets = {
        "type": {diagram.type},
        "licence": {
            UNKNOWN if each.licence in (None, "NOASSERTION") else str(each.licence).casefold() for each in seen
        },
        "source": set(origins.values()),
        "owner": {owner_of(each.source, True) for each in seen if each.commit and not is_local(each.source)},
        "language": {each.language.casefold() for each in seen if each.language},
        "size": {next(name for name, least in reversed(SIZES.items()) if side >= least)},
        "year": {first_seen[:4]},
        "review": {"reviewed" if diagram.reviewed else "unreviewed"},
    }
    return Document(
        diagram.id,
        audience,
        diagram.confidence,
        int(datetime.fromisoformat(first_seen).timestamp()),
        {name: words_of("\n".join(dict.fromkeys(lines))) for name, lines in texts.items()},
        {name: sorted(values) for name, values in facets.items()},
        vector,
        structure,
    )
