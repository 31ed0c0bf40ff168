"""The words of an image file, from the most exact place that has them."""

from dataclasses import dataclass
from typing import Literal

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.formats import format_of
from umlatlas.imaging.picture import Grey, decode
from umlatlas.imaging.svg.document import parse_svg
from umlatlas.reader.drawing import legible_drawing
from umlatlas.reader.drawio import drawio_text
from umlatlas.reader.ocr.lines import read_lines
from umlatlas.reader.plantuml import plantuml_text
from umlatlas.reader.svg import artwork_size, drawn_elements, svg_text

MAX_CHARACTERS = 100_000
_ARTWORK_PER_CHARACTER = 100

Method = Literal["svg", "source", "ocr"]


@dataclass(frozen=True)
class Text:
    text: str
    """One label a line, in reading order."""
    method: Method


def read_text(data: bytes) -> Text:
    """Raises `UnreadableImage` for what cannot be decoded."""
    try:
        return _read_svg(data) if format_of(data) == "svg" else _read_raster(data)
    except RecursionError as error:
        raise UnreadableImage("its labels are nested too deeply") from error


def carried_text(data: bytes) -> str:
    """Only what the file holds as text, which is exact; often nothing."""
    image_format = format_of(data)
    written = _tidy(svg_text(list(drawn_elements(parse_svg(data))))) if image_format == "svg" else ""
    return written or (found.text if (found := _from_source(data, image_format)) else "")


def _read_svg(data: bytes) -> Text:
    elements = list(drawn_elements(parse_svg(data)))
    written = _tidy(svg_text(elements))
    if not written:
        return _from_source(data, "svg") or _by_ocr(legible_drawing(data))
    if artwork_size(elements) > _ARTWORK_PER_CHARACTER * len(written):
        # Perhaps only a caption is text, and the labels are outlines or pixels.
        seen = _by_ocr(legible_drawing(data)).text
        if len(seen) > 1.5 * len(written):
            exact = set(written.splitlines())
            return Text(_tidy("\n".join([written, *(line for line in seen.splitlines() if line not in exact)])), "ocr")
    return Text(written, "svg")


def _read_raster(data: bytes) -> Text:
    picture = decode(data)
    return _from_source(data, picture.format) or _by_ocr(picture.array)


def _from_source(data: bytes, image_format: str) -> Text | None:
    source = embedded_source(data, image_format)
    if source is None or source.tool == "mermaid":
        return None
    labels = plantuml_text(source.text) if source.tool == "plantuml" else drawio_text(source.text)
    is_misencoded = "???" in labels or "\ufffd" in labels
    text = _tidy(labels)
    return Text(text, "source") if text and not is_misencoded else None


def _by_ocr(grey: Grey) -> Text:
    return Text(_tidy("\n".join(line.text for line in read_lines(grey))), "ocr")


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if any(map(str.isalnum, line)))[:MAX_CHARACTERS]
