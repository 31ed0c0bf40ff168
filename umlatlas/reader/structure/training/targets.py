"""What the detector should say about a part of a generated picture, painted from the picture's geometry."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.training.synthetic.models.goals import BOUNDARIES
from umlatlas.reader.structure.vocabulary import COARSE_STRIDE, FINE_STRIDE, MARKERS, NODE_INSET, SHAPES

Geometry = dict[str, Any]
UNTAUGHT = 255

_SHAPE_OF = {"goal": "stadium", "plain": "box", "agent": "barred_circle", "role": "bowed_circle"}
_MARKER_OF = {"notched": "filled", "filled_triangle": "filled"}
_END_LENGTH, _SUBPIXEL_BITS = 12, 3


def text_boxes(geometry: Geometry) -> Iterator[list[float]]:
    """Of the text of nodes and edges, but not of a letter in an icon."""
    for element in (*geometry["nodes"], *geometry["edges"]):
        for text in element.get("lines") or element.get("labels") or ():
            x, y = np.reshape(text["box"], (2, 2)).mean(0)
            if not any(left < x < right and top < y < bottom for left, top, right, bottom in geometry["icons"]):
                yield text["box"]


class Targets:
    def __init__(self, geometry: Geometry, transform: NDArray[np.float64], side: int) -> None:
        """`transform` takes the picture's pixels to those of a square crop of this side."""
        self._geometry, self._transform, self._side = geometry, transform, side

    def paint(self) -> dict[str, NDArray[Any]]:
        node, shape, heading, boundary = self._nodes()
        line, dashed, end, marker = self._edges()
        direction = np.zeros((*marker.shape, 2), np.float32)
        is_marked = end.copy()
        for each in self._geometry["markers"]:
            back, tip = points = self._placed(each["points"])[[0, -1]]
            way = (tip - back) / max(float(np.hypot(*(tip - back))), 1e-3)
            name = _MARKER_OF.get(each["marker"], each["marker"])
            for sheet, value in ((marker, MARKERS.index(name)), (direction, way.tolist()), (is_marked, 255)):
                self._stroke(sheet, points, value, 2)
        icon = self._sheet(COARSE_STRIDE)
        for box in self._geometry["icons"]:
            self._fill(icon, self._corners(box), 255)
        return {
            "fine": np.stack([node, line, self._texts()]),
            "coarse": np.stack([heading, icon, boundary, end, dashed]),
            "shape": shape,
            "marker": marker,
            "is_marked": is_marked,
            "direction": direction.transpose(2, 0, 1),
        }

    def _nodes(self) -> list[NDArray[np.uint8]]:
        node, shape = self._sheet(1), self._sheet(COARSE_STRIDE) + UNTAUGHT
        heading, boundary = self._sheet(COARSE_STRIDE), self._sheet(COARSE_STRIDE)
        for each in self._geometry["nodes"]:
            outline = self._placed(each["outline"])
            name = _SHAPE_OF.get(each["kind"]) or _SHAPE_OF.get(each["shape"], each["shape"])
            if each["shape"] in BOUNDARIES:
                self._stroke(boundary, outline, 255, 1, cv2.LINE_AA)
            elif name in SHAPES:
                self._fill(node, outline, 255)
                self._stroke(node, outline, 0, 2 * NODE_INSET)
                self._fill(shape, outline, SHAPES.index(name))
                self._fill(heading, self._placed(each["heading"]), 255)
        return [_shrunk(node, FINE_STRIDE), shape, heading, boundary]

    def _edges(self) -> list[NDArray[np.uint8]]:
        line, marker = self._sheet(1), self._sheet(COARSE_STRIDE) + UNTAUGHT
        dashed, end = self._sheet(COARSE_STRIDE), self._sheet(COARSE_STRIDE)
        for each in self._geometry["edges"]:
            points = self._placed(each["points"])
            self._stroke(line, points, 255, 2)
            self._stroke(marker, points, 0, 2)
            if each["dashed"]:
                self._stroke(dashed, points, 255, 2)
            for tip in points[[0, -1]]:
                self._stroke(end, np.array([tip, tip]), 255, _END_LENGTH // COARSE_STRIDE)
        return [_shrunk(line, FINE_STRIDE), dashed, end, marker]

    def _texts(self) -> NDArray[np.uint8]:
        """The middle half of each line's height."""
        text = self._sheet(1)
        for left, top, right, bottom in text_boxes(self._geometry):
            quarter = (bottom - top) / 4
            self._fill(text, self._corners([left, top + quarter, right, bottom - quarter]), 255)
        return _shrunk(text, FINE_STRIDE)

    def _sheet(self, stride: int) -> NDArray[np.uint8]:
        return np.zeros((self._side // stride,) * 2, np.uint8)

    def _placed(self, points: list[list[float]]) -> NDArray[np.float64]:
        return np.asarray(np.array(points) @ self._transform[:, :2].T + self._transform[:, 2])

    def _corners(self, box: list[float]) -> NDArray[np.float64]:
        left, top, right, bottom = box
        return self._placed([[left, top], [right, top], [right, bottom], [left, bottom]])

    def _fixed(self, sheet: NDArray[Any], points: NDArray[np.float64]) -> list[NDArray[np.int32]]:
        cells = (points + 0.5) * len(sheet) / self._side - 0.5
        return [(cells * 2**_SUBPIXEL_BITS).round().astype(np.int32)]

    def _fill(self, sheet: NDArray[Any], points: NDArray[np.float64], value: int) -> None:
        cv2.fillPoly(sheet, self._fixed(sheet, points), value, cv2.LINE_8, _SUBPIXEL_BITS)

    def _stroke(
        self, sheet: NDArray[Any], points: NDArray[np.float64], value: Any, width: int, kind: int = cv2.LINE_8
    ) -> None:
        cv2.polylines(sheet, self._fixed(sheet, points), False, value, width, kind, _SUBPIXEL_BITS)


def _shrunk(sheet: NDArray[np.uint8], stride: int) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(sheet, None, fx=1 / stride, fy=1 / stride, interpolation=cv2.INTER_AREA), np.uint8)
