"""Rectangles on a page as it is shown: in points, from the top left."""

from collections.abc import Iterable
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def cut_to(self, other: "Box") -> "Box":
        return Box(max(self[0], other[0]), max(self[1], other[1]), min(self[2], other[2]), min(self[3], other[3]))

    def gap_across(self, other: "Box") -> float:
        """Negative where they overlap."""
        return max(self.left - other.right, other.left - self.right)

    def gap_down(self, other: "Box") -> float:
        return max(self.top - other.bottom, other.top - self.bottom)

    def gap(self, other: "Box") -> float:
        return max(self.gap_across(other), self.gap_down(other))

    def holds(self, other: "Box") -> bool:
        return self[0] <= other[0] and self[1] <= other[1] and self[2] >= other[2] and self[3] >= other[3]

    def holds_most_of(self, other: "Box") -> bool:
        return self.holds(other) or self.cut_to(other).area > other.area / 2


def around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
