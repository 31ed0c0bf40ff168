"""The shapes that lines end at, and the boundaries around groups of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Floats, Maps, Points

_LEVELS = 0.35, 0.6, 0.8, 0.93
_SMALLEST_AREA, _SOLIDITY, _LEAST_LEFT = 30, 0.93, 0.65
_SHORTEST_BOUNDARY = 40


@dataclass(frozen=True)
class Row:
    """A line of text."""

    text: str
    centre: Points
    size: Points
    confidence: float


@dataclass(eq=False)
class Node:
    shapes: dict[str, float]
    outline: Points
    confidence: float
    heading: list[Row] = field(default_factory=list)
    body: list[Row] = field(default_factory=list)

    def shape(self, among: tuple[str, ...] = words.SHAPES) -> str:
        return max(among, key=self.shapes.__getitem__)

    @property
    def centre(self) -> Points:
        return np.asarray((self.outline.min(0) + self.outline.max(0)) / 2)

    def distance(self, point: Points) -> float:
        """Negative inside."""
        return distance_outside(self.outline, point)


def distance_outside(outline: Points, point: Points) -> float:
    return -cv2.pointPolygonTest(outline.astype(np.float32), point.tolist(), True)


def find_nodes(maps: Maps) -> list[Node]:
    """In reading order."""
    nodes = []
    for cells in _blobs(maps["node"], _LEVELS):
        points = (cells + 0.5) * words.FINE_STRIDE
        shapes = maps.at(points[::5])[:, words.SHAPE_CHANNELS].mean(0).tolist()
        sureness = float(maps["node"][cells[:, 1], cells[:, 0]].mean())
        outline = _grown(_hull(points), words.NODE_INSET + 1)
        nodes.append(Node(dict(zip(words.SHAPES, shapes, strict=True)), outline, sureness))
    return nodes


def _blobs(chance: Floats, levels: tuple[float, ...]) -> Iterator[NDArray[np.intp]]:
    """The cells of each. Every shape is convex, so a blob that is not is cut at a higher level, to part neighbours."""
    inside = cv2.morphologyEx((chance > levels[0]).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    for cells in pieces(np.asarray(inside, np.uint8), _SMALLEST_AREA):
        is_convex = len(cells) > _SOLIDITY * cv2.contourArea(cv2.convexHull(cells.astype(np.int32)))
        parts = []
        if levels[1:] and not is_convex:
            corner = cells.min(0)
            alone = np.zeros(np.ptp(cells, axis=0)[::-1] + 1, np.float32)
            alone[*(cells - corner).T[::-1]] = chance[*cells.T[::-1]]
            parts = [part + corner for part in _blobs(alone, levels[1:])]
        yield from parts if sum(map(len, parts)) > len(cells) * _LEAST_LEFT else [cells]


def pieces(mask: NDArray[np.uint8], fewest: int) -> Iterator[NDArray[np.intp]]:
    """The x and y of the cells of each connected piece that has so many."""
    _, numbers, extents, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    for number, (left, top, width, height, area) in enumerate(extents.tolist()):
        if number and area >= fewest:
            yield np.argwhere(numbers[top : top + height, left : left + width] == number)[:, ::-1] + (left, top)


def find_boundaries(maps: Maps) -> list[Points]:
    """The outline of each. A hull needs only most of the line to have been seen."""
    line = cv2.dilate((maps["boundary"] > 0.3).astype(np.uint8), np.ones((3, 3), np.uint8))
    curves = cv2.findContours(line, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hulls = [_hull((curve[:, 0] + 0.5) * words.COARSE_STRIDE) for curve in curves]
    return [hull for hull in hulls if np.ptp(hull, axis=0).min() > _SHORTEST_BOUNDARY]


def _hull(points: NDArray[np.floating]) -> Points:
    return np.asarray(cv2.convexHull(points.astype(np.float32))[:, 0], np.float64)


def _grown(outline: Points, by: float) -> Points:
    return _hull((outline[:, None] + by * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])).reshape(-1, 2))
