"""The unsteadiness of a person drawing."""

import cmath
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..dice import Dice
from .geometry import Box, length, unit

_STEP = 7
_CORNER = math.radians(50)


class Hand:
    def __init__(self, dice: Dice, wobble: float) -> None:
        self._dice, self._wobble = dice, wobble
        self._waves = [
            (cmath.rect(1 / period, dice.uniform(0, math.tau)), dice.uniform(0, math.tau), self._stray(reach))
            for period, reach in ((130, 3.5), (90, 2.5), (50, 1.5), (30, 0.8), (17, 0.3), (9, 0.15))
            if wobble
        ]

    def moved(self, point: complex) -> complex:
        """Displaced by a smooth field, so that lines which met still meet."""
        return point + sum(swing * math.sin((wave * point).real + phase) for wave, phase, swing in self._waves)

    def path(self, points: Sequence[complex]) -> Sequence[complex]:
        return [self.moved(point) for point in _refined(points)] if self._wobble else points

    def around(self, box: Box) -> Box:
        return Box.holding(self.path([*box.corners, box.corners[0]]))

    def strokes(self, points: Sequence[complex]) -> Iterator[Sequence[complex]]:
        """The pen is often lifted at a corner, and overshoots it or stops short."""
        if not self._wobble:
            yield points
            return
        stroke = list(points[:2])
        for before, corner, after in zip(points, points[1:], points[2:], strict=False):
            if abs(cmath.phase(unit(after - corner) / unit(corner - before))) > _CORNER and self._dice.chance(0.6):
                yield self._loosened(stroke)
                stroke = [corner]
            stroke.append(after)
        yield self._loosened(stroke)

    def slant(self) -> complex:
        return cmath.rect(1, self._dice.gauss(0, 0.018 * self._wobble))

    def _loosened(self, stroke: list[complex]) -> Sequence[complex]:
        care = min(length(stroke) / 40, 1)
        first, last = (
            care * (self._stray(0.45) + unit(end - inner) * self._dice.gauss(0.1, 1.3) * self._wobble)
            for end, inner in ((stroke[0], stroke[1]), (stroke[-1], stroke[-2]))
        )
        points = self.path(stroke)
        return [point + first + (last - first) * index / (len(points) - 1) for index, point in enumerate(points)]

    def _stray(self, reach: float) -> complex:
        return complex(self._dice.gauss(0, reach), self._dice.gauss(0, reach)) * self._wobble


def _refined(points: Sequence[complex]) -> list[complex]:
    fine = [points[0]]
    for start, end in pairwise(points):
        steps = 1 + int(abs(end - start) / _STEP)
        fine += [start + (end - start) * (step + 1) / steps for step in range(steps)]
    return fine
