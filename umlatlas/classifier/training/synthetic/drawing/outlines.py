"""The border of each shape."""

import math

from .geometry import Box, arc, rounded
from .looks import Look

_ROUND = {
    "ellipse",
    "circle",
    "actor_ring",
    "initial",
    "final",
    "boundary",
    "control",
    "entity",
    "start_event",
    "end_event",
    "timer_event",
}
_DIAMONDS = {"diamond", "junction", "gateway", "parallel_gateway"}
FOLD = 10
LID = 16


def outline(shape: str, box: Box, look: Look) -> list[complex]:
    at = box.at
    if shape in _ROUND:
        return arc(box)
    if shape in _DIAMONDS:
        return [at(0.5, 0), at(1, 0.5), at(0.5, 1), at(0, 0.5)]
    match shape:
        case "hexagon":
            return [at(0, 0.5), at(0, 0) + 13, at(1, 0) - 13, at(1, 0.5), at(1, 1) - 13, at(0, 1) + 13]
        case "octagon":
            cuts = (8j, 8), (-8, 8j), (-8j, -8), (8, -8j)
            return [corner + cut for corner, pair in zip(box.corners, cuts, strict=True) for cut in pair]
        case "slanted":
            return [at(0, 0) + 14, at(1, 0), at(1, 1) - 14, at(0, 1)]
        case "note":
            return [at(0, 0), at(1, 0) - FOLD, at(1, 0) + FOLD * 1j, at(1, 1), at(0, 1)]
        case "document":
            return [at(0, 0), at(1, 0), *(at(1 - n / 16, 0.9 - 0.1 * math.sin(n * math.pi / 8)) for n in range(17))]
        case "cylinder":
            return arc(box._replace(bottom=box.top + LID), 180, 360) + arc(box._replace(top=box.bottom - LID), 0, 180)
        case "cloud":
            return [_pinched(point, box) for point in arc(box)]
        case "cube":
            depth = look.depth
            return [
                at(0, 0) + depth * 1j,
                at(0, 0) + depth,
                at(1, 0),
                at(1, 1) - depth * 1j,
                at(1, 1) - depth,
                at(0, 1),
            ]
    radii = {"stadium": 30, "rounded": look.marker, "task": 9, "actor_boundary": 5 * look.depth}
    return rounded(box, radii.get(shape, look.radius))


def _pinched(point: complex, box: Box) -> complex:
    """Give an ellipse the waist of an iStar quality."""
    across, down = (point.real - box.left) / box.width, (point.imag - box.top) / box.height - 0.5
    return box.at(across, 0.5 + down * (1.25 - 0.55 * math.exp(-(((across - 0.5) * 5) ** 2))))
