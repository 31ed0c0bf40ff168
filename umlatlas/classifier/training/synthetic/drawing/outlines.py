"""The border of each shape."""

import cmath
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
            cut = 6 + look.depth
            return [at(0, 0.5), at(0, 0) + cut, at(1, 0) - cut, at(1, 0.5), at(1, 1) - cut, at(0, 1) + cut]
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
            return [_clouded(point, box, look) for point in arc(Box(-1, -1, 1, 1))]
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
    radii = {
        "stadium": 14 + 1.5 * look.depth,
        "rounded": max(look.marker, 8),
        "task": 9,
        "actor_boundary": 5 * look.depth,
    }
    return rounded(box, radii.get(shape, look.radius))


def _clouded(point: complex, box: Box, look: Look) -> complex:
    """A point of the unit circle, moved to the outline of an iStar quality: a waisted pillow, or a cloud."""
    if (look.tabbed_components and look.ruled_rows) or (look.wobble and look.shaded_sides):
        point *= 0.82 + 0.22 * abs(math.sin(cmath.phase(point) * (2.5 + look.depth // 4 / 2)))
    else:
        across, down = (math.copysign(abs(side) ** 0.55, side) for side in (point.real, point.imag))
        waist = (0.08 + look.depth / 80) * math.exp(-((2.2 * across + 0.3 * look.slanted_tabs * down) ** 2))
        point = complex(across, down * (1.05 - waist))
    return box.at(0.5 + point.real / 2, 0.5 + point.imag / 2)
