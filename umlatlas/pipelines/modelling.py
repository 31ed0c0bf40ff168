"""Reading the models of an atlas's diagrams, and the form in which they are stored."""

import json
from concurrent.futures import Future
from typing import Any

from umlatlas.catalog.models import ModelBacklog
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row
from umlatlas.notation.extraction import NOTATIONS, Extraction
from umlatlas.notation.json_form import as_json
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import Job, read_backlog
from umlatlas.reader.structure import VERSION
from umlatlas.records import OnProgress, Read


def as_columns(found: Extraction) -> dict[str, Any]:
    """Those that a reading and a correction share."""
    return {
        "notation": found.type,
        "content": json.dumps(as_json(found.model), separators=(",", ":")) if found.model else None,
        "summary": found.description.summary if found.model else None,
    }


def as_reading(diagram_type: str, found: Extraction) -> dict[str, Any]:
    return as_columns(found) | {"type": diagram_type, "origin": found.origin}


def _start(decoders: Decoders, image: Row, path: str) -> Future[Extraction]:
    return decoders.read_model(path, image.type)


def _columns(image: Row, found: Extraction | None) -> dict[str, Any]:
    return as_reading(image.type, found) if found else {}


def read_models(catalog: Catalog, decoders: Decoders, on_progress: OnProgress) -> Read:
    backlog = ModelBacklog(VERSION, NOTATIONS)
    with catalog.writing() as connection:
        backlog.gather(connection)
    return read_backlog(backlog, catalog, decoders, on_progress, lambda: False, Job("Reading models", _start, _columns))
