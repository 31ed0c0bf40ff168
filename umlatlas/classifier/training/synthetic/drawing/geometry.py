"""Plane geometry. A point is a complex number, with y growing downwards."""

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(centre: complex, size: complex) -> "Box":
        return Box.holding((centre - size / 2, centre + size / 2))

    @staticmethod
    def holding(points: Iterable[complex]) -> "Box":
        xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
        return Box(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def size(self) -> complex:
        return complex(self.width, self.height)

    @property
    def centre(self) -> complex:
        return self.at(0.5, 0.5)

    @property
    def corners(self) -> list[complex]:
        return [self.at(0, 0), self.at(1, 0), self.at(1, 1), self.at(0, 1)]

    def at(self, across: float, down: float) -> complex:
        return complex(self.left + across * self.width, self.top + down * self.height)

    def grown(self, margin: float) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def moved(self, offset: complex) -> "Box":
        return Box.around(self.centre + offset, self.size)

    def holds(self, point: complex) -> bool:
        return self.left <= point.real <= self.right and self.top <= point.imag <= self.bottom

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def arc(box: Box, start: float = 0, end: float = 360) -> list[complex]:
    """Part of the ellipse in `box`; degrees run clockwise from the right."""
    steps = max(4, round(abs(end - start) / (18 if box.width < 40 else 6)))
    turns = (cmath.rect(0.5, math.radians(start + (end - start) * step / steps)) for step in range(steps + 1))
    return [box.at(0.5 + turn.real, 0.5 + turn.imag) for turn in turns]


def circle(centre: complex, radius: float) -> list[complex]:
    return arc(Box.around(centre, (2 + 2j) * radius))


def rounded(box: Box, radius: float) -> list[complex]:
    radius = min(radius, box.width / 2, box.height / 2)
    if not radius:
        return box.corners
    centres = enumerate(box.grown(-radius).corners, start=2)
    return [point for n, centre in centres for point in arc(Box.around(centre, (2 + 2j) * radius), 90 * n, 90 * n + 90)]


def curve(start: complex, control: complex, end: complex) -> list[complex]:
    return [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in (step / 16 for step in range(17))]


def eased(points: list[complex], radius: float) -> list[complex]:
    """With its corners rounded."""
    inner = []
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        reach = min(radius, abs(before - corner) / 2, abs(after - corner) / 2)
        inner += curve(corner + unit(before - corner) * reach, corner, corner + unit(after - corner) * reach)[::4]
    return [points[0], *inner, points[-1]]


def length(points: Sequence[complex]) -> float:
    return sum(abs(end - start) for start, end in pairwise(points))


def along(points: Sequence[complex], distance: float) -> tuple[complex, complex]:
    """The point at that distance along a line, and the direction there."""
    for start, end in pairwise(points):
        if distance <= abs(end - start):
            return start + unit(end - start) * distance, unit(end - start)
        distance -= abs(end - start)
    return points[-1], unit(points[-1] - points[-2])


def cross(first: complex, second: complex) -> float:
    return (first.conjugate() * second).imag


def leaving(points: list[complex], outline: list[complex]) -> list[complex]:
    """A line from where it first crosses `outline`; all of it if it never does."""
    for index, (start, end) in enumerate(pairwise(points)):
        for first, second in pairwise([*outline, outline[0]]):
            if turn := cross(end - start, second - first):
                on_line, on_outline = (
                    cross(first - start, second - first) / turn,
                    cross(first - start, end - start) / turn,
                )
                if 0 <= on_line < 1 and -1e-6 <= on_outline <= 1 + 1e-6:
                    return [start + (end - start) * on_line, *points[index + 1 :]]
    return points
