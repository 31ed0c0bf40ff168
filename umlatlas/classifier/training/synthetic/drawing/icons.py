"""The small pictures that tools put before a name or in a corner."""

from .canvas import Canvas
from .geometry import Box, circle, rounded


def _rectangle(centre: complex, size: complex) -> list[complex]:
    return Box.around(centre, size).corners


# name: (fill, outlines around 0)
_ICONS: dict[str, tuple[str, list[list[complex]]]] = {
    "blank": ("", []),
    "table": ("#fdf6d8", [_rectangle(0, 10 + 12j), _rectangle(0, 10 + 4j)]),
    "field": ("#ffffff", [_rectangle(0, 9 + 6j)]),
    "disc": ("#8ec6e6", [circle(0, 5.5), circle(0, 2)]),
    "cube": ("#d9c7ec", [[-6 - 2j, -3 - 5j, 6 - 5j, 6 + 2j, 3 + 5j, -6 + 5j], _rectangle(-1.5 + 1.5j, 9 + 7j)]),
    "component": ("#ffffff", [_rectangle(1, 9 + 12j), _rectangle(-3 - 2.5j, 6 + 3j), _rectangle(-3 + 2.5j, 6 + 3j)]),
    "key": ("#f2cc30", [_rectangle(2j, 2 + 8j), _rectangle(2 + 4j, 3 + 2j), circle(-3j, 3)]),
    "lozenge": ("#a8dcec", [[-4, -4j, 4, 4j]]),
    "pill": ("", [rounded(Box.around(0, 15 + 8j), 4)]),
    "arrow": ("", [[-7 - 2j, 2 - 2j, 2 - 5j, 7, 2 + 5j, 2 + 2j, -7 + 2j]]),
    "chevrons": ("", [[-5 - 1j, -5j, 5 - 1j, 5 + 5j, 1j, -5 + 5j]]),
}


def draw_icon(canvas: Canvas, name: str, centre: complex) -> None:
    fill, outlines = _ICONS[name]
    for points in outlines:
        canvas.shape([centre + point for point in points], fill, weight=0.7)
