"""What is drawn at the ends and in the middle of a line."""

from .canvas import Canvas
from .geometry import Box, arc, circle

# Coordinates are in marker lengths, with the tip at 0 and the line arriving from the left.
_DIAMOND = [0, -0.8 + 0.42j, -1.6, -0.8 - 0.42j]
_HOLLOW = {"triangle": [0, -1.2 + 0.65j, -1.2 - 0.65j], "diamond": _DIAMOND, "zero": circle(-1.7, 0.35)}
_SOLID = {
    "filled": [0, -0.85 + 0.36j, -0.85 - 0.36j],
    "filled_triangle": [0, -1.15 + 0.52j, -1.15 - 0.52j],
    "filled_diamond": _DIAMOND,
    "dot": circle(-0.35, 0.35),
    "flow": [0.3, -0.3 + 0.3j, -0.3 - 0.3j],
}
_LINES = {
    "open": [-0.95 + 0.45j, 0, -0.95 - 0.45j],
    "many": [0.5j, -1.1, -0.5j],
    "one": [-0.7 + 0.5j, -0.7 - 0.5j],
    "tee": [-1.15 + 0.55j, -1.15 - 0.55j],
    "socket": arc(Box.around(0, 1.8 + 1.8j), 100, 260),
}
_BODIES = {
    "port": Box.around(0, 1.15 + 1.15j).corners,
    "pin": Box.around(-0.55, 1.1 + 1.1j).corners,
    "ball": circle(0, 0.58),
    "dependency": [-0.5 - 0.65j, *arc(Box.around(-0.2, 1.3 + 1.3j), -90, 90), -0.5 + 0.65j],
}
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
    for part in _COMPOUNDS.get(marker, (marker,)):
        for table, fill in ((_HOLLOW, look.paper), (_SOLID, look.line), (_BODIES, look.fills[0]), (_LINES, "")):
            if part in table:
                points = [tip + point * direction * look.marker for point in table[part]]
                if fill:
                    canvas.shape(points, fill)
                else:
                    canvas.line(*points)
