"""The shapes that lines end at, and the boundaries around groups of them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Maps, Points

_SMALLEST_AREA, _THINNEST = 140, 5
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
    inside = cv2.morphologyEx((maps["node"] > 0.5).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, numbers, extents, _ = cv2.connectedComponentsWithStats(inside, connectivity=4)
    nodes = []
    for number in range(1, count):
        left, top, width, height, area = extents[number]
        if area * words.FINE_STRIDE**2 < _SMALLEST_AREA or min(width, height) * words.FINE_STRIDE < _THINNEST:
            continue
        rows, columns = np.nonzero(numbers[top : top + height, left : left + width] == number)
        cells = np.c_[columns + left, rows + top]
        points = (cells + 0.5) * words.FINE_STRIDE
        shapes = maps.at(points[::5])[:, words.SHAPE_CHANNELS].mean(0).tolist()
        sureness = float(maps["node"][cells[:, 1], cells[:, 0]].mean())
        outline = _grown(_hull(points), words.NODE_INSET + 1)
        nodes.append(Node(dict(zip(words.SHAPES, shapes, strict=True)), outline, sureness))
    return nodes


def find_boundaries(maps: Maps) -> list[Points]:
    """The outline of each. A hull needs only most of the line to have been seen."""
    line = cv2.dilate((maps["boundary"] > 0.3).astype(np.uint8), np.ones((3, 3), np.uint8))
    pieces = cv2.findContours(line, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    hulls = [_hull((piece[:, 0] + 0.5) * words.COARSE_STRIDE) for piece in pieces]
    return [hull for hull in hulls if np.ptp(hull, axis=0).min() > _SHORTEST_BOUNDARY]


def _hull(points: NDArray[np.floating]) -> Points:
    return np.asarray(cv2.convexHull(points.astype(np.float32))[:, 0], np.float64)


def _grown(outline: Points, by: float) -> Points:
    return _hull((outline[:, None] + by * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])).reshape(-1, 2))
