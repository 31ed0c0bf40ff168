"""`Atlas.models`: the model and the description of each diagram, and people's corrections of them."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path

import sqlalchemy as sa

from umlatlas import spreadsheet
from umlatlas.catalog import models
from umlatlas.catalog.diagrams import load_diagram
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import stamp
from umlatlas.curation.names import rater_name
from umlatlas.errors import AtlasError, NotFound, UnreadableImage, UsageError
from umlatlas.notation import correcting
from umlatlas.notation.extraction import NOTATIONS, Extracted, Extraction, Stored, notation_of
from umlatlas.notation.json_form import Json, from_json
from umlatlas.notation.limits import LARGEST_FILE_MB
from umlatlas.notation.model import Model
from umlatlas.notation.names import one_line
from umlatlas.notation.prose import describe_written
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.modelling import as_columns, as_reading
from umlatlas.pipelines.pictures import Pictures
from umlatlas.reader.structure import VERSION
from umlatlas.records import Correction, Diagram, Failure, StrPath
from umlatlas.settings import Settings

LONGEST_DESCRIPTION = 50_000


class Models:
    def __init__(self, settings: Settings, catalog: Catalog, pictures: Pictures) -> None:
        self._settings, self._catalog, self._pictures = settings, catalog, pictures

    def get(self, id: str, public: bool = False) -> Stored:
        """What the atlas holds, without reading anything. The public is not told who corrected it."""
        with self._catalog.reading() as connection:
            return self._load(connection, id, public)[1]

    def read(self, id: str) -> Stored:
        """As `get`, but first reads the model if this version of the reader has not."""
        if reading := self._start(self._pictures.decoders, diagram := self._diagram(id), None):
            self._store(diagram, reading.result())
        return self.get(id)

    def overlay(self, id: str, public: bool = False) -> bytes:
        """A PNG of the stored model, drawn over its picture."""
        with self._catalog.reading() as connection:
            diagram, stored = self._load(connection, id, public)
        if not (stored.model and correcting.has_positions(stored.model)):
            remedy = f"`umlatlas extract {diagram.id[:12]} --overlay FILE` finds and draws them."
            raise NotFound(f"{diagram.id[:12]} has no stored model with positions. {remedy}")
        return self._pictures.overlaid(diagram, stored.model)

    def correct(self, id: str, model: Model | Json | bytes | StrPath, rater: str | None = None) -> Stored:
        """Put a person's model in place of the machine's. It may be a JSON or XMI file, or the bytes of one."""
        if isinstance(model, str | PathLike):
            model = _from_path(Path(model).expanduser())
        given = correcting.from_file(model) if isinstance(model, bytes) else model
        with self._catalog.writing() as connection:
            diagram, stored = self._load(connection, id)
            checked = correcting.vouched_for(given, stored.model)
            if (notation := notation_of(checked)) != diagram.type and diagram.reviewed:
                raise UsageError(
                    f"This is a model of the type {notation}, but a person gave {diagram.id[:12]} the type "
                    f"{diagram.type}. Change its type first."
                )
            if stored.written:
                raise UsageError("This diagram has a description that a person wrote. Withdraw that first.")
            columns = as_columns(Extraction(notation, checked, "person"))
            models.record_correction(connection, diagram.id, rater=rater_name(rater), width=diagram.width, **columns)
            return self._load(connection, id)[1]

    def describe(self, id: str, text: str, rater: str | None = None) -> Stored:
        """Put a person's words in place of the machine's description. The first line becomes the alt text."""
        if len(text) > LONGEST_DESCRIPTION:
            raise UsageError(f"A description may have at most {LONGEST_DESCRIPTION:,} characters. Shorten it.")
        if not (text := "\n".join(map(one_line, text.splitlines())).strip()):
            raise UsageError("The description is empty. To have the machine's again, withdraw the correction.")
        with self._catalog.writing() as connection:
            diagram, stored = self._load(connection, id)
            if stored.origin == "person":
                raise UsageError("This diagram's description comes from a corrected model. Change or withdraw that.")
            columns = {"description": text, "summary": describe_written(text).summary, "width": diagram.width}
            models.record_correction(connection, diagram.id, rater=rater_name(rater), **columns)
            return self._load(connection, id)[1]

    def withdraw(self, id: str) -> Stored:
        """Delete the correction, so that the machine's reading stands again."""
        with self._catalog.writing() as connection:
            diagram, _ = self._load(connection, id)
            if not models.withdraw_corrections(connection, diagram.id):
                raise NotFound(f"{diagram.id[:12]} has no correction to withdraw, so the machine's reading stands.")
            return self._load(connection, id)[1]

    def extract(
        self, ids: Sequence[str], notation: str | None, text: bool, overlay: bool
    ) -> Iterator[Extracted | Failure]:
        with closing(Decoders(self._settings)) as decoders:
            begun: list[tuple[Diagram, Future[Extraction] | None] | AtlasError] = []
            for id in ids:
                try:
                    begun.append((diagram := self._diagram(id), self._start(decoders, diagram, notation)))
                except (NotFound, UsageError) as error:
                    begun.append(error)
            for id, each in zip(ids, begun, strict=True):
                try:
                    if isinstance(each, AtlasError):
                        raise each
                    found = self._finish(*each, notation, id)
                    yield self._completed(decoders, each[0], found, text, overlay)
                except (NotFound, UsageError, UnreadableImage) as error:
                    yield Failure(id, str(error).rstrip("."))

    def _start(self, decoders: Decoders, diagram: Diagram, notation: str | None) -> Future[Extraction] | None:
        """None if the atlas has the answer."""
        stored = self.get(diagram.id)
        has_none = diagram.type not in NOTATIONS and (diagram.reviewed or stored.written)
        if (stored.origin == "person" or stored.is_read or has_none) and notation in (None, stored.type):
            return None
        return decoders.read_model(_pixels(diagram), notation or (diagram.type if diagram.type in NOTATIONS else None))

    def _finish(self, diagram: Diagram, reading: Future[Extraction] | None, notation: str | None, id: str) -> Extracted:
        if reading and notation not in (None, diagram.type):  # a trial of another notation must not replace the model
            return Extracted(**vars(replace(reading.result(), text=diagram.text)), path=id)
        if reading:
            self._store(diagram, reading.result())
        return replace(self.get(diagram.id), path=id)

    def _completed(
        self, decoders: Decoders, diagram: Diagram, found: Extracted, text: bool, overlay: bool
    ) -> Extracted:
        if not found.model:
            is_owed = text and found.text is None and not found.written
            return replace(found, text=decoders.read(_pixels(diagram)).result()[0]) if is_owed else found
        if overlay and found.origin == "source" and not correcting.has_positions(found.model):
            return replace(found, overlay=decoders.read_model(_pixels(diagram), found.type, True).result().overlay)
        return replace(found, overlay=self._pictures.overlaid(diagram, found.model)) if overlay else found

    def _store(self, diagram: Diagram, found: Extraction) -> None:
        with self._catalog.writing() as connection:
            models.record_model(connection, diagram.id, VERSION, **as_reading(diagram.type, found))

    def _diagram(self, id: str) -> Diagram:
        with self._catalog.reading() as connection:
            return load_diagram(connection, self._catalog.files, id, public=False)

    def _load(self, connection: sa.Connection, id: str, public: bool = False) -> tuple[Diagram, Stored]:
        diagram = load_diagram(connection, self._catalog.files, id, public)
        row = models.standing_models(connection, [diagram.id])[diagram.id]
        model = row.content and from_json(correcting.rescaled(json.loads(row.content), row.width / row.drawn_width))
        return diagram, Stored(
            row.notation if model else diagram.type,
            model,
            row.origin or "picture",
            diagram.text,
            written=row.description or "",
            path=diagram.id,
            id=diagram.id,
            is_read=(row.version or 0) >= VERSION,
            correction=row.given and Correction(None if public else row.rater, stamp(row.given)),
        )


def _pixels(diagram: Diagram) -> str:
    if not diagram.file:
        raise NotFound(
            f"The atlas does not have the pixels of {diagram.id[:12]}. Label it, and crawl its source again."
        )
    return diagram.file


def _from_path(file: Path) -> Model:
    with spreadsheet.reading(file), file.open("rb") as opened:
        data = opened.read(LARGEST_FILE_MB * 2**20 + 1)
    try:
        return correcting.from_file(data)
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None
