"""The words of an image file, from the most exact place that has them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.formats import format_of
from umlatlas.imaging.picture import Grey, decode
from umlatlas.reader.drawio import drawio_text
from umlatlas.reader.ocr.lines import read_lines
from umlatlas.reader.plantuml import plantuml_text
from umlatlas.reader.svg import drawn_elements, parse_svg, svg_text

MAX_CHARACTERS = 100_000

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


def _read_svg(data: bytes) -> Text:
    written = _tidy(svg_text(list(drawn_elements(parse_svg(data)))))
    if written:
        return Text(written, "svg")
    return _from_source(data, "svg") or _by_ocr(np.asarray(decode(data).pixels))


def _read_raster(data: bytes) -> Text:
    picture = decode(data)
    return _from_source(data, picture.format) or _by_ocr(np.asarray(picture.pixels))


def _from_source(data: bytes, image_format: str) -> Text | None:
    source = embedded_source(data, image_format)
    if source is None or source.tool == "mermaid":
        return None
    text = _tidy(plantuml_text(source.text) if source.tool == "plantuml" else drawio_text(source.text))
    return Text(text, "source") if text else None


def _by_ocr(grey: Grey) -> Text:
    return Text(_tidy("\n".join(line.text for line in read_lines(grey))), "ocr")


def _tidy(text: str) -> str:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if any(map(str.isalnum, line)))[:MAX_CHARACTERS]
