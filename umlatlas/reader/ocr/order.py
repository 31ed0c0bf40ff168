"""Reading order for labels scattered over a page."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


def reading_order(boxes: list[Box]) -> list[int]:
    """Indices. Stacked lines, such as a wrapped label or a class's members, stay together as a block."""
    rows: list[list[list[int]]] = []
    for block in _blocks(boxes):
        first = boxes[rows[-1][0][0]] if rows else None
        if first and boxes[block[0]].top < (first.top + first.bottom) / 2:
            rows[-1].append(block)
        else:
            rows.append([block])
    return [index for row in rows for block in sorted(row, key=lambda block: boxes[block[0]].left) for index in block]


def _blocks(boxes: list[Box]) -> list[list[int]]:
    left, top, right, bottom = np.array(boxes).reshape(-1, 4).T
    height = bottom - top
    blocks: list[list[int]] = []
    ending_with: dict[int, list[int]] = {}
    for index in np.lexsort((left, top)).tolist():
        box = boxes[index]
        is_above = (top + height / 2 < box.top) & (box.top - bottom < np.minimum(height, height[index]))
        above = np.flatnonzero(is_above & (left < box.right) & (right > box.left)).tolist()
        if ends := [each for each in above if each in ending_with]:
            block = ending_with.pop(max(ends, key=lambda each: boxes[each].bottom))
        else:
            blocks.append(block := [])
        block.append(index)
        ending_with[index] = block
    return blocks
