"""Pixels on request: a diagram's own bytes, copies for a page, and the descriptor of an example."""

import zlib
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from umlatlas import layout
from umlatlas.atomic import write_whole
from umlatlas.catalog.files import read_stored
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.readings import vectors_of
from umlatlas.classifier import descriptor_format
from umlatlas.errors import AtlasError, NotFound, UnreadableImage, UsageError
from umlatlas.families.linking import lacks_descriptors
from umlatlas.notation.model import Model
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import describe_lacking
from umlatlas.records import Diagram, unwatched
from umlatlas.settings import Settings

_IF_LOST = "Its file is lost: run `umlatlas check --repair`, and then crawl its source again."
_IF_REJECTED = "It was rejected: give it a kept type with `umlatlas label`, and then crawl its source again."


class Pictures:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._catalog, self.decoders, self._copies = catalog, Decoders(settings), settings.data / layout.COPIES
        self._describer = Decoders(replace(settings, workers=1))  # so that a costly upload holds up no thumbnail
        self._has_looked = False

    def original(self, diagram: Diagram) -> bytes:
        try:
            return read_stored(self._catalog.files.path(diagram.id, diagram.format))
        except FileNotFoundError:
            remedy = _IF_LOST if diagram.file else _IF_REJECTED
            raise NotFound(f"The atlas does not have the pixels of {diagram.id[:12]}. {remedy}") from None

    def fitted(self, diagram: Diagram, side: int) -> bytes:
        return self._kept(diagram, f"{side}.webp", lambda data: self.decoders.fit(data, side))

    def overlaid(self, diagram: Diagram, model: Model) -> bytes:
        ending = f"model-{zlib.crc32(repr(model).encode()):08x}.png"
        return self._kept(diagram, ending, lambda data: self.decoders.overlay(data, model))

    def _kept(self, diagram: Diagram, ending: str, draw: Callable[[bytes], Future[bytes]]) -> bytes:
        copy = self._copies / diagram.id[:2] / f"{diagram.id}-{ending}"
        with suppress(FileNotFoundError):
            return copy.read_bytes()
        data = draw(self.original(diagram)).result()
        with suppress(OSError):  # a read-only atlas only has to make it again
            write_whole(copy, data)
        return data

    def vector(self, example: Diagram | Path | bytes) -> bytes:
        if isinstance(example, Diagram):
            with self._catalog.reading() as connection:
                known = vectors_of(connection, [example.id], descriptor_format.VERSION)
            return known.get(example.id) or self.vector(self.original(example))
        try:
            return self._describer.describe(example).result()
        except UnreadableImage as error:
            raise UsageError(
                f"Cannot search by {example if isinstance(example, Path) else 'that file'}: {error}. "
                "Give a picture, or the id of a diagram."
            ) from error

    def describe_lacking(self) -> None:
        """Or a search by example would miss them. It looks once, and leaves an atlas that it cannot write to."""
        if not self._has_looked and lacks_descriptors(self._catalog):
            with suppress(AtlasError):
                describe_lacking(self._catalog, self.decoders, unwatched)
        self._has_looked = True

    def close(self) -> None:
        self.decoders.close()
        self._describer.close()
