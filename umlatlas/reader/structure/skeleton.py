"""A mask of lines as a graph: strands that run between junctions and loose tips."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.reader.structure.detection import Points
from umlatlas.reader.structure.vocabulary import FINE_STRIDE

Mask = NDArray[np.uint8]
Cell = tuple[int, int]

_AROUND = (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)
_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
_SHORTEST_BRIDGE, _SHORTEST_SPUR = 4, 3


@dataclass(frozen=True, eq=False)
class Strand:
    points: Points
    start: int
    end: int
    """The numbers of its two vertices. Every strand is listed twice, once in each direction."""
    number: int


Graph = dict[int, list[Strand]]
"""The strands that leave each vertex."""


def skeleton_graph(mask: Mask) -> Graph:
    cells = {(x, y) for y, x in np.argwhere(thinned(mask)).tolist()}
    neighbours = {cell: _neighbours(cell, cells) for cell in sorted(cells)}
    runs = _runs(neighbours)
    spurs = [run for run in runs if len(run) <= _SHORTEST_SPUR + 1 and _is_spur(run, neighbours)]
    cells -= {cell for run in spurs for cell in run if len(neighbours[cell]) < 3}
    neighbours = {cell: _neighbours(cell, cells) for cell in sorted(cells)}

    # Thinning turns one crossing into two junctions close together.
    joined: dict[Cell, Cell] = {}

    def vertex(cell: Cell) -> Cell:
        return vertex(joined[cell]) if cell in joined else cell

    kept = []
    for run in _runs(neighbours):
        if len(run) > _SHORTEST_BRIDGE + 1 or min(len(neighbours[run[0]]), len(neighbours[run[-1]])) < 3:
            kept.append(run)
        elif vertex(run[0]) != vertex(run[-1]):
            joined[vertex(run[0])] = vertex(run[-1])
    graph: Graph = defaultdict(list)
    numbers: dict[Cell, int] = {}
    for number, run in enumerate(kept):
        start, end = (numbers.setdefault(vertex(cell), len(numbers)) for cell in (run[0], run[-1]))
        points = (np.array(run) + 0.5) * FINE_STRIDE
        graph[start].append(Strand(points, start, end, number))
        graph[end].append(Strand(points[::-1], end, start, number))
    return dict(graph)


def _is_spur(run: list[Cell], neighbours: dict[Cell, list[Cell]]) -> bool:
    fewer, more = sorted(len(neighbours[end]) for end in (run[0], run[-1]))
    return fewer == 1 and more > 2


def _neighbours(cell: Cell, cells: set[Cell]) -> list[Cell]:
    """A diagonal step counts only where there is no way round the corner."""
    x, y = cell
    return [
        (x + across, y + down)
        for across, down in _AROUND
        if (x + across, y + down) in cells and not (across and down and {(x + across, y), (x, y + down)} & cells)
    ]


def _runs(neighbours: dict[Cell, list[Cell]]) -> list[list[Cell]]:
    runs, arrivals = [], set()
    for cell, around in neighbours.items():
        for second in around if len(around) != 2 else ():
            if (cell, second) not in arrivals:
                run = [cell, second]
                while len(onward := neighbours[run[-1]]) == 2:
                    run.append(onward[onward[0] == run[-2]])
                arrivals.add((run[-1], run[-2]))
                runs.append(run)
    return runs


def thinned(mask: Mask) -> Mask:
    """By Guo and Hall's rule, which keeps lines connected and their ends in place."""
    while True:
        before = cv2.countNonZero(mask)
        for keeps in _thinning_tables():
            mask = mask & np.asarray(
                cv2.LUT(cv2.filter2D(mask, -1, _BITS, borderType=cv2.BORDER_CONSTANT), keeps), np.uint8
            )
        if cv2.countNonZero(mask) == before:
            return mask


@cache
def _thinning_tables() -> list[Mask]:
    ring = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    sides, corners, next_sides = ring[::2], ring[1::2], np.roll(ring[::2], -1, axis=0)
    is_simple = (~sides & (corners | next_sides)).sum(0) == 1
    company = np.minimum((sides | corners).sum(0), (corners | next_sides).sum(0))
    may_go = is_simple & (company >= 2) & (company <= 3)
    is_sheltered = (ring[4] | ring[5] | ~ring[7]) & ring[6], (ring[0] | ring[1] | ~ring[3]) & ring[2]
    return [(~may_go | side).astype(np.uint8) for side in is_sheltered]
