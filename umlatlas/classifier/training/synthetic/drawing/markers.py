"""What is drawn at the ends and in the middle of a line."""

import cmath

from .canvas import Canvas, Element
from .geometry import Box, arc, circle

# Coordinates are in marker lengths, with the tip at 0 and the line arriving from the left.
_DIAMOND = [0, -0.8 + 0.42j, -1.6, -0.8 - 0.42j]
_HOLLOW = {"triangle": [0, -1.2 + 0.65j, -1.2 - 0.65j], "diamond": _DIAMOND, "zero": circle(-1.7, 0.35)}
_SOLID = {
    "filled": [0, -0.85 + 0.36j, -0.85 - 0.36j],
    "notched": [0, -1 + 0.45j, -0.72, -1 - 0.45j],
    "filled_triangle": [0, -1.15 + 0.52j, -1.15 - 0.52j],
    "filled_diamond": _DIAMOND,
    "dot": circle(-0.35, 0.35),
    "flow": [0.3, -0.3 + 0.3j, -0.3 - 0.3j],
}
_LINES = {
    "open": [-0.95 + 0.45j, 0, -0.95 - 0.45j],
    "many": [0.5j, -1.1, -0.5j],
    "one": [-0.7 + 0.5j, -0.7 - 0.5j],
    "tee": [-1.05 + 0.6j, -1.05 - 0.6j],
    "socket": arc(Box.around(0, 1.8 + 1.8j), 100, 260),
}
_BODIES = {
    "port": Box.around(0, 1.15 + 1.15j).corners,
    "pin": Box.around(-0.55, 1.1 + 1.1j).corners,
    "ball": circle(0, 0.58),
}
_DEPENDENCY = [-0.5 - 0.65j, *arc(Box.around(-0.2, 1.5 + 1.3j), -90, 90), -0.5 + 0.65j]
_ROUND = "zero", "dot", "ball", "socket", "port", "pin"
_COMPOUNDS = {
    "": (),
    "only_one": ("one", "tee"),
    "zero_or_one": ("one", "zero"),
    "one_or_many": ("many", "tee"),
    "zero_or_many": ("many", "zero"),
    "assembly": ("ball", "socket"),
    "flow_port": ("port", "flow"),
}


def draw_marker(canvas: Canvas, marker: str, tip: complex, direction: complex) -> None:
    look = canvas.look
    if marker.startswith("open_"):
        marker = marker.removeprefix("open_")
        draw_marker(canvas, "open", tip - direction * look.marker * (1.1 if marker == "pin" else 0.6), direction)
    if marker == "dependency":
        _draw_dependency(canvas, tip, direction)
        return
    size, width = _as_drawn(canvas)
    colour = look.wire or look.line
    for part in _COMPOUNDS.get(marker, (marker,)):
        for table, fill in (
            (_HOLLOW, look.fills[0] if look.tinted_markers else look.paper),
            (_SOLID, colour),
            (_BODIES, look.fills[0]),
            (_LINES, ""),
        ):
            if part not in table:
                continue
            shape = [complex(point.real, point.imag * (1 if part in _ROUND else width)) for point in table[part]]
            points = [tip + point * direction * size for point in shape]
            if fill:
                canvas.shape(points, fill, colour=colour)
            else:
                canvas.line(*points, colour=colour)
            back = tip + min(point.real for point in shape) * abs(size) * direction
            canvas.markers.append(Element({"marker": part}, [back, tip], []))


def draw_reading_arrow(canvas: Canvas, centre: complex, direction: complex) -> None:
    """It tells which way a label reads, and is no marker."""
    size = canvas.look.depth * 0.6
    canvas.shape([centre + point * size * direction for point in (0.6, -0.6 + 0.55j, -0.6 - 0.55j)], canvas.look.ink)


def _as_drawn(canvas: Canvas) -> tuple[complex, float]:
    """The length, with a twist, and the relative width. By hand, no two markers are alike."""
    dice, look = canvas.dice, canvas.look
    if not look.wobble:
        return look.marker, look.marker_width
    return cmath.rect(look.marker * dice.uniform(0.8, 1.3), dice.gauss(0, 0.1)), dice.uniform(0.8, 1.7)


def _draw_dependency(canvas: Canvas, centre: complex, direction: complex) -> None:
    """A D, whose round side faces the dependee. The line shows through it in some tools."""
    look, size = canvas.look, _as_drawn(canvas)[0]
    size *= max(9 / abs(size), 1) * (canvas.dice.uniform(0.8, 1.4) if look.wobble else 1)
    colour = look.wire or look.line
    fill = colour if look.wire and look.shaded_sides else "" if look.slanted_tabs or look.ruled_rows else look.paper
    points = [centre + point * direction * size for point in _DEPENDENCY]
    canvas.shape(points, fill, weight=max(look.border, 1), colour=colour)
    ends = [centre + side * abs(size) * direction for side in (-0.5, 0.5)]
    canvas.markers.append(Element({"marker": "dependency"}, ends, []))
