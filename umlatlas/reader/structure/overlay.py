"""What was found, drawn over the picture."""

import io
from collections.abc import Iterator, Sequence

from PIL import Image, ImageDraw, ImageFont

from umlatlas.imaging.picture import decode
from umlatlas.imaging.svg.fonts import FONT_FILES
from umlatlas.notation.model import Actor, Box, Class, ClassModel, Element, Model, Point
from umlatlas.notation.prose.description import SURE

_NODE, _LINE, _DOUBT = "#0072b2", "#009e73", "#d55e00"
_SIDES = 1200, 4000


def overlay(data: bytes, model: Model) -> bytes:
    """A PNG. Each line ends in a dot at its target, and whatever is unsure is orange."""
    picture = decode(data, "RGB")
    longest = max(picture.width, picture.height)
    scale = min(max(longest, _SIDES[0]), _SIDES[1]) / longest
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    page = Image.blend(picture.pixels.resize(size), Image.new("RGB", size, "white"), 0.35)
    pen, weight = ImageDraw.Draw(page), max(round(max(size) / 600), 2)
    font = ImageFont.truetype(FONT_FILES[False], 6 * weight)

    def tag(at: Point, text: str, colour: str, anchor: str) -> None:
        pen.rectangle(pen.textbbox(at, text, font, anchor, stroke_width=2), colour)
        pen.text(at, text, "white", font, anchor)

    for points, name, confidence in _lines(model):
        path, colour = [(x * scale, y * scale) for x, y in points], _LINE if confidence >= SURE else _DOUBT
        pen.line(path, colour, weight)
        pen.circle(path[-1], 2 * weight, colour)
        before, after = path[len(path) // 2 - 1 : len(path) // 2 + 1]
        tag(((before[0] + after[0]) / 2, (before[1] + after[1]) / 2), name, colour, "mm")
    for box, name, confidence in _nodes(model):
        left, top, colour = box.x * scale, box.y * scale, _NODE if confidence >= SURE else _DOUBT
        pen.rectangle((left, top, left + box.width * scale, top + box.height * scale), None, colour, weight)
        tag((left + 2, max(top, 8 * weight)), name, colour, "ld")
    page.save(png := io.BytesIO(), "PNG", compress_level=3)
    return png.getvalue()


def _nodes(model: Model) -> Iterator[tuple[Box, str, float]]:
    nodes: Sequence[Class | Actor | Element]
    nodes = model.classes if isinstance(model, ClassModel) else [*model.actors, *model.elements]
    for node in nodes:
        if node.box:
            yield node.box, f"{node.kind} {node.name}", node.confidence


def _lines(model: Model) -> Iterator[tuple[list[Point], str, float]]:
    for line in model.relations if isinstance(model, ClassModel) else model.links:
        if len(line.points) > 1:
            yield line.points, line.kind, line.confidence
