"""Shapes that belong together, and which of those groups are only rules, frames or tables."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from umlatlas.imaging.documents.pdf.box import Box, around
from umlatlas.imaging.documents.pdf.marks import Mark, is_square_cut

_CELLS = 300
_TOUCHING = 3
_THIN = 4


@dataclass(eq=False)
class Cluster:
    marks: list[Mark]
    box: Box


def touching(marks: list[Mark], page: Box) -> list[Cluster]:
    """By painting their boxes on a coarse grid, which takes linear time. From the top down."""
    scale = _CELLS / max(page.width, page.height)
    grid = np.zeros((_CELLS + 1, _CELLS + 1), np.uint8)
    for mark in marks:
        left, top, right, bottom = (max(int(edge * scale), 0) for edge in mark.box.grown(_TOUCHING / 2))
        grid[top : bottom + 1, left : right + 1] = 1
    regions = cv2.connectedComponents(grid)[1]
    members = defaultdict(list)
    for mark in marks:
        members[regions[int(mark.box.top * scale), int(mark.box.left * scale)]].append(mark)
    return [Cluster(group, around(mark.box for mark in group)) for _, group in sorted(members.items())]


def is_furniture(box: Box, page: Box) -> bool:
    """A background, a frame, or a band or rule along an edge."""
    wide, tall = box.width / page.width, box.height / page.height
    from_end = min(box.bottom, page.bottom - box.top) / page.height
    from_side = min(box.right, page.right - box.left) / page.width
    return (
        (wide > 0.8 and tall > 0.8)
        or (wide > 0.97 and from_end < 0.3)
        or (tall > 0.97 and from_side < 0.3)
        or (wide > 0.7 and from_end < 0.1)
        or (tall > 0.8 and from_side < 0.07)
    )


def is_rule(cluster: Cluster) -> bool:
    return min(cluster.box.width, cluster.box.height) < _THIN


def is_table(cluster: Cluster) -> bool:
    """Or a box of text: nothing slants or curves, and an end and a side run its whole length."""
    box = cluster.box
    top, bottom, left, right = (_covered(cluster, edge) for edge in (1, 3, 0, 2))
    if max(top, bottom) < 0.9 * box.width or max(left, right) < 0.9 * box.height:
        return False
    return all(is_square_cut(mark) for mark in cluster.marks if max(mark.box.width, mark.box.height) > _THIN)


def _covered(cluster: Cluster, edge: int) -> float:
    """How much of one edge of its box, by index, the marks lie along."""
    boxes = (mark.box for mark in cluster.marks if abs(mark.box[edge] - cluster.box[edge]) < _THIN)
    length = reached = 0.0
    for start, end in sorted((box.left, box.right) if edge % 2 else (box.top, box.bottom) for box in boxes):
        length += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return length
