"""Turns a canvas into pixels, and its elements into geometry in those pixels."""

import cmath
import math
from collections.abc import Iterator, Sequence

from PIL import Image, ImageDraw

from ..tool import LONGEST_SIDE
from .canvas import Canvas, Element, Path, Stroke, Text
from .fonts import font
from .geometry import Box, along, length
from .hand import Hand

_BASELINE = 0.32


def _dashes(points: Sequence[complex], dash: float, gap: float) -> Iterator[list[complex]]:
    for index in range(math.ceil(length(points) / (dash + gap))):
        start = index * (dash + gap)
        yield [along(points, start)[0], along(points, start + dash)[0]]


class Raster:
    def __init__(self, canvas: Canvas, page: Box, zoom: float) -> None:
        self._hand = Hand(canvas.dice, canvas.look.wobble)
        page = self._hand.around(page)
        self._canvas, self._origin = canvas, page.at(0, 0)
        self._zoom = min(zoom, LONGEST_SIDE / max(page.width, page.height))
        self._size = int(page.width * self._zoom), int(page.height * self._zoom)
        # Older tools export without smoothing, which is legible only at full size.
        self._oversampling = 1 if self._zoom >= 1 and not canvas.look.wobble and canvas.dice.chance(0.2) else 2
        self._scale = self._zoom * self._oversampling
        width, height = (side * self._oversampling for side in self._size)
        self._image = Image.new("RGB", (width, height), canvas.look.paper)
        self._pen = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        for mark in self._canvas.marks:
            if isinstance(mark, Text):
                self._write(mark)
            else:
                self._stroke(mark)
        return self._image.reduce(self._oversampling)

    def geometry(self) -> dict[str, object]:
        nodes = [{"id": index} | self._describe(node) for index, node in enumerate(self._canvas.nodes)]
        edges = [self._describe(edge) for edge in self._canvas.edges]
        markers = [self._describe(marker) for marker in self._canvas.markers]
        icons = [self._unbent(icon) for icon in self._canvas.icons]
        page = {"width": self._size[0], "height": self._size[1], "zoom": self._zoom}
        return page | {"nodes": nodes, "edges": edges, "markers": markers, "icons": icons}

    def _describe(self, element: Element) -> dict[str, object]:
        facts = {
            name: self._positions(fact.points) if isinstance(fact, Path) else fact
            for name, fact in element.facts.items()
        }
        texts = [{"text": text.text, "box": self._unbent(Box.holding(text.points))} for text in element.texts]
        if isinstance(element.place, Box):
            return facts | {"box": self._extent(self._hand.around(element.place)), "lines": texts}
        return facts | {"points": self._positions(element.place), "labels": texts}

    def _positions(self, points: Sequence[complex]) -> list[list[float]]:
        placed = ((point - self._origin) * self._zoom for point in self._hand.path(points))
        return [[round(point.real, 1), round(point.imag, 1)] for point in placed]

    def _extent(self, box: Box) -> list[float]:
        centre = (box.centre - self._origin) * self._zoom
        return [round(side, 1) for side in Box.around(centre, box.size * self._zoom)]

    def _unbent(self, box: Box) -> list[float]:
        """Of something small, such as a text, which the hand moves as a whole."""
        return self._extent(box.moved(self._hand.moved(box.centre) - box.centre))

    def _pixels(self, points: Sequence[complex]) -> list[tuple[int, int]]:
        return [(round(p.real), round(p.imag)) for p in ((point - self._origin) * self._scale for point in points)]

    def _stroke(self, stroke: Stroke) -> None:
        points = self._hand.path(stroke.points)
        if stroke.fade:
            self._fade(points, stroke)
        elif stroke.fill:
            self._pen.polygon(self._pixels(points), stroke.fill)
        if stroke.weight:
            width = max(1, round(stroke.weight * self._scale))
            for part in (
                _dashes(points, *self._canvas.look.dash) if stroke.dashed else self._hand.strokes(stroke.points)
            ):
                self._pen.line(self._pixels(part), stroke.colour, width, "curve" if width > 4 else None)

    def _fade(self, points: Sequence[complex], stroke: Stroke) -> None:
        pixels = self._pixels(points)
        (left, top), (right, bottom) = self._pixels(Box.holding(points).corners[::2])
        size = right - left + 1, bottom - top + 1
        ends = Image.new("RGB", (2, 1) if self._canvas.look.fades_across else (1, 2), stroke.fade)
        ends.paste(stroke.fill, (0, 0, 1, 1))
        mask = Image.new("1", size)
        ImageDraw.Draw(mask).polygon([(x - left, y - top) for x, y in pixels], 1)
        self._image.paste(ends.resize(size, Image.Resampling.BILINEAR), (left, top), mask)

    def _write(self, text: Text) -> None:
        face = font(self._canvas.look.family, text.style, max(2, round(text.size.imag * self._scale * 2) / 2))
        [(x, y)] = self._pixels([self._hand.moved(text.centre)])
        drop = round(_BASELINE * text.size.imag * self._scale)
        direction = text.direction * self._hand.slant()
        if direction == 1:
            self._pen.text((x, y + drop), text.text, text.colour, face, "ms")
            return
        mask = Image.new(
            "L", (int(text.size.real * self._scale * 1.2) + 2, int(text.size.imag * self._scale * 1.6) + 2)
        )
        ImageDraw.Draw(mask).text((mask.width // 2, mask.height // 2 + drop), text.text, 255, face, "ms")
        mask = mask.rotate(-math.degrees(cmath.phase(direction)), Image.Resampling.BILINEAR, expand=True)
        self._image.paste(text.colour, (x - mask.width // 2, y - mask.height // 2), mask)
