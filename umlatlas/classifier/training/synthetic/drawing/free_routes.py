"""Edges as people drag them: from anywhere on one node to anywhere on another, around what lies between."""

from collections.abc import Iterator
from itertools import pairwise

from ..dice import Dice
from .geometry import Box, arc, cross, length, unit

_TRIES = 14
_SIDES = 1, 1j, -1, -1j
_HOP = 4


def ported(dice: Dice, source: Box, target: Box, obstacles: list[Box]) -> list[complex]:
    """With right angles only."""
    return _best(list(_ported(dice, source, target)), source, target, obstacles)


def loose(dice: Dice, source: Box, target: Box, obstacles: list[Box], scatter: float) -> list[complex]:
    """Straight, or through a point or two."""
    start, end = (_within(dice, box, scatter) for box in (source, target))
    routes = [[start, end]] * dice.chance(0.7)
    for _ in range(_TRIES):
        aside = (end - start) * 1j * dice.uniform(-0.45, 0.45)
        shares = dice.pick([dice.uniform(0.3, 0.7)], [0.25, 0.75])
        routes.append([start, *(start + (end - start) * share + aside * dice.uniform(0.3, 1) for share in shares), end])
    return _best(routes, source, target, obstacles)


def smoothed(points: list[complex]) -> list[complex]:
    for _ in range(4):
        cut = [start + (end - start) * share for start, end in pairwise(points) for share in (0.25, 0.75)]
        points = [points[0], *cut[1:-1], points[-1]]
    return points


def hopping(points: list[complex], earlier: list[list[complex]]) -> list[complex]:
    """With a little arch wherever it crosses an earlier edge."""
    hopped = [points[0]]
    for start, end in pairwise(points):
        way, reached = unit(end - start), 2.0 * _HOP
        for distance in sorted(_crossings(start, end, earlier)):
            if reached < distance < abs(end - start) - 2 * _HOP:
                hopped += [start + way * (distance + point) for point in arc(Box.around(0, _HOP * (2 + 2j)), 180, 360)]
                reached = distance + 2 * _HOP
        hopped.append(end)
    return hopped


def _crossings(start: complex, end: complex, lines: list[list[complex]]) -> Iterator[float]:
    way = unit(end - start)
    for first, second in (segment for line in lines for segment in pairwise(line)):
        if (turn := cross(way, second - first)) and 0.02 < cross(first - start, way) / turn < 0.98:
            yield cross(first - start, second - first) / turn


def _ported(dice: Dice, source: Box, target: Box) -> Iterator[list[complex]]:
    for _ in range(_TRIES):
        start, end = _within(dice, source, 0.42), _within(dice, target, 0.42)
        leaving, arriving = (_outside(dice, box, at) for box, at in ((source, start), (target, end)))
        corner = dice.pick(complex(leaving.real, arriving.imag), complex(arriving.real, leaving.imag))
        yield [start, leaving, corner, arriving, end]
        x, y = (dice.uniform(0.4, 0.6) * (end - start) + start for _ in range(2))
        for route in (
            [start, complex(x.real, start.imag), complex(x.real, end.imag), end],
            [start, complex(start.real, y.imag), complex(end.real, y.imag), end],
            [start, complex(start.real, end.imag), end],
            [start, complex(end.real, start.imag), end],
            [start, complex(start.real, end.imag)],
            [start, complex(end.real, start.imag)],
        ):
            if target.grown(-3).holds(route[-1]) and dice.chance(0.3):
                yield route


def _within(dice: Dice, box: Box, scatter: float) -> complex:
    return box.at(0.5 + dice.uniform(-scatter, scatter), 0.5 + dice.uniform(-scatter, scatter))


def _outside(dice: Dice, box: Box, point: complex) -> complex:
    beyond, side = box.grown(dice.uniform(16, 44)), dice.choice(_SIDES)
    if side.real:
        return complex(beyond.right if side == 1 else beyond.left, point.imag)
    return complex(point.real, beyond.bottom if side == 1j else beyond.top)


def _best(routes: list[list[complex]], source: Box, target: Box, obstacles: list[Box]) -> list[complex]:
    def cost(route: list[complex]) -> float:
        segments = list(pairwise(route))
        blocked = sum(_passes(*segment, box.grown(5)) for segment in segments for box in obstacles)
        blocked += sum(_passes(*segment, source.grown(12)) for segment in segments[1:])
        blocked += sum(_passes(*segment, target.grown(12)) for segment in segments[:-1])
        ways = [unit(end - start) for start, end in segments]
        blocked += sum(abs(first + second) < 0.1 for first, second in pairwise(ways))
        return 20 * blocked + len(route) + length(route) / 400

    return min(routes, key=cost)


def _passes(start: complex, end: complex, box: Box) -> bool:
    if not box.meets(Box.holding((start, end)).grown(0.1)):
        return False
    return len({cross(end - start, corner - start) > 0 for corner in box.corners}) > 1
