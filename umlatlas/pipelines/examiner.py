"""The work of a decoder process: everything that touches pixels."""

import io
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
from PIL import Image

from umlatlas.catalog.files import read_stored
from umlatlas.classifier.descriptor import Describer
from umlatlas.classifier.model import Classifier
from umlatlas.errors import UnreadableImage
from umlatlas.imaging import likeness
from umlatlas.imaging.documents.part import Part
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.formats import read_image_file
from umlatlas.imaging.phash import phash
from umlatlas.imaging.picture import Grey, Picture, decode
from umlatlas.pipelines.examination import Candidate, Examination, ModelInfo
from umlatlas.records import Verdict

if TYPE_CHECKING:
    from umlatlas.notation.extraction import Extraction
    from umlatlas.notation.model import Model

_ICON_LONG_SIDE, _ICON_SHORT_SIDE, _ICON_SVG_BYTES = 64, 16, 8192
_MOST_DETAILED_COMPARISONS = 24

cv2.setNumThreads(1)


class Examiner:
    def __init__(self, model: Path | None, device: str, kept_types: frozenset[str]) -> None:
        self._model, self._device, self._kept_types = model, device, kept_types

    @cached_property
    def _describer(self) -> Describer:
        return Describer()

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._model, self._device)

    def describe_model(self) -> ModelInfo:
        return ModelInfo(self._classifier.version, self._classifier.decision.labels)

    def examine(self, data: bytes) -> Examination:
        try:
            picture = decode(data)
        except UnreadableImage as error:
            return Examination(error=str(error))
        verdict, vector = self._verdict(picture, data)
        about = (verdict, picture.format, picture.width, picture.height)
        if _is_icon(picture, data):
            return Examination(*about)
        vector = (vector or self._describer.describe(picture.array)) if verdict.type in self._kept_types else None
        return Examination(*about, phash(picture.array), likeness.miniature(picture.pixels), vector)

    def classify(self, file: Path | str | bytes) -> Verdict:
        return self._verdict(decode(data := _content(file)), data)[0]

    def describe(self, file: Path | str | bytes) -> bytes:
        return self._describer.describe(_pixels(file))

    def read(self, path: str) -> tuple[str, str]:
        from umlatlas.reader.text import read_text  # a crawl with --no-text never needs it

        found = read_text(_content(path))
        return found.text, found.method

    def extract(self, file: Path | str, notation: str | None, text: bool, overlay: bool) -> "Extraction":
        from umlatlas.reader.structure.reading import read_model  # no crawl needs it

        data = _content(file)
        if notation:
            return read_model(data, Verdict(notation, 1.0, {}, ""), text, overlay)
        picture = decode(data, "RGB")
        verdict, _ = self._verdict(replace(picture, pixels=picture.pixels.convert("L")), data)
        return read_model(data, verdict, text, overlay, picture)

    def overlay(self, data: bytes, model: "Model") -> bytes:
        from umlatlas.reader.structure.overlay import overlay

        return overlay(data, model)

    def fit(self, data: bytes, side: int) -> bytes:
        return _saved(data, side, "WEBP", quality=85, method=2)

    def redraw(self, path: str, side: int | None) -> bytes:
        return _saved(_content(path), side, "PNG", compress_level=3, icc_profile=None)

    def unpack(self, document: bytes) -> list[Part] | str:
        """Or the reason why it cannot be read."""
        from umlatlas.imaging.documents.unpack import pictures_in  # most crawls meet no document

        try:
            return pictures_in(document)
        except UnreadableImage as error:
            return str(error)

    def compare(self, own: Candidate, others: list[Candidate]) -> dict[str, bool]:
        def distance(other: Candidate) -> float:
            shortest = min(own.width, own.height, other.width, other.height)
            return likeness.miniature_distance(own.miniature, other.miniature, shortest)

        is_same, own_pixels = {}, None
        nearest = sorted((distance(other), other.id, other.file) for other in others)
        for rank, (apart, other_id, other_file) in enumerate(nearest):
            if not (own.file and other_file):
                is_same[other_id] = likeness.same_by_miniature(apart)
            elif apart < likeness.UNLIKE_MINIATURES and rank < _MOST_DETAILED_COMPARISONS:
                own_pixels = _pixels(own.file) if own_pixels is None else own_pixels
                is_same[other_id] = likeness.same_in_detail(own_pixels, _pixels(other_file))
        return is_same

    def _verdict(self, picture: Picture, data: bytes) -> tuple[Verdict, bytes | None]:
        if _is_icon(picture, data):
            return Verdict("graphic", 1.0, {"graphic": 1.0}, self._classifier.version), None
        return self._classifier.classify(picture.array, lambda: embedded_source(data, picture.format))


def _content(file: Path | str | bytes) -> bytes:
    """A text is a path in the atlas's store."""
    if not isinstance(file, str):
        return read_image_file(file) if isinstance(file, Path) else file
    try:
        return read_stored(file)
    except OSError as error:
        raise UnreadableImage(f"the atlas cannot read its copy, {file}") from error


def _saved(data: bytes, side: int | None, image_format: str, **options: int | None) -> bytes:
    pixels = decode(data, "RGB").pixels
    if side:
        pixels.thumbnail((side, side), Image.Resampling.LANCZOS)
    pixels.save(file := io.BytesIO(), image_format, **options)
    return file.getvalue()


def _pixels(file: Path | str | bytes) -> Grey:
    return decode(_content(file)).array


def _is_icon(picture: Picture, data: bytes) -> bool:
    sides = picture.width, picture.height
    is_tiny = max(sides) <= _ICON_LONG_SIDE or min(sides) <= _ICON_SHORT_SIDE
    return is_tiny and (picture.format != "svg" or len(data) < _ICON_SVG_BYTES)
