"""Everything that was seen in a picture, before any notation gives it a meaning."""

from dataclasses import dataclass

import cv2
import numpy as np

from umlatlas.imaging.picture import Grey, Picture
from umlatlas.notation.model import Box, Point
from umlatlas.reader.structure.cleaning import clean
from umlatlas.reader.structure.detection import Maps, Points, detect
from umlatlas.reader.structure.nodes import Node, Row, find_nodes
from umlatlas.reader.structure.tracing import Line, trace
from umlatlas.reader.structure.writing import read_writing

_FARTHEST_LABEL, _END_ZONE = 22, 45
_SURE_PRINTED_NODE = 0.65


@dataclass(frozen=True)
class Sketch:
    nodes: list[Node]
    lines: list[Line]
    maps: Maps
    to_picture: Points
    picture: Picture

    def path(self, points: Points) -> list[Point]:
        """With only its corners, in the picture's pixels."""
        corners = cv2.approxPolyDP(points.astype(np.float32), 2.5, False)[:, 0]
        return [(x, y) for x, y in self._placed(corners.astype(np.float64)).round(1).tolist()]

    def box(self, outline: Points) -> Box:
        placed = self._placed(outline)
        return Box(*np.r_[placed.min(0), np.ptp(placed, axis=0)].round(1).tolist())

    def colour(self, points: Points) -> tuple[int, ...]:
        """The most vivid along these points."""
        pixels = self.picture.pixels
        places = self._placed(points) * pixels.width / self.picture.width
        around = (pixels.crop((x - 2, y - 2, x + 3, y + 3)) for x, y in places.astype(int).tolist())
        colours = np.array([np.asarray(patch) for patch in around]).reshape(-1, 3)
        return tuple(colours[np.ptp(colours, axis=1).argmax()].tolist())

    def _placed(self, points: Points) -> Points:
        return np.asarray(
            self.maps.on_page(points) @ self.to_picture[:, :2].T + self.to_picture[:, 2], np.float64
        ).clip(0)


def see(grey: Grey, picture: Picture) -> Sketch:
    """`grey` is the picture at any size at which it is legible."""
    page = clean(grey)
    maps = detect(page)
    nodes = [node for node in find_nodes(maps) if maps.is_by_hand or node.confidence > _SURE_PRINTED_NODE]
    labels = read_writing(page, maps, nodes)
    nodes = [node for node in nodes if node.heading]
    lines = trace(maps, nodes) if nodes else []
    for label in labels if lines else ():
        _attach(label, lines)
    return Sketch(nodes, lines, maps, page.to_picture * picture.width / grey.shape[1], picture)


def _attach(label: Row, lines: list[Line]) -> None:
    """To the nearest line: to one of its ends if it stands there, or else to its middle."""

    def distances(points: Points) -> Points:
        return np.asarray(np.hypot(*(np.abs(points - label.centre) - label.size / 2).clip(0).T))

    def remoteness(line: Line) -> float:
        return float(distances(line.points).min() + 0.15 * min(*distances(line.points[[0, -1]]), _END_ZONE))

    line = min(lines, key=remoteness)
    if distances(line.points).min() > _FARTHEST_LABEL:
        return
    line.labels.append(label)
    from_ends = np.hypot(*(line.points[[0, -1]] - label.centre).T)
    if distances(line.points[[0, -1]]).min() < _END_ZONE:
        line.ends[int(from_ends.argmin())].labels.append(label)
