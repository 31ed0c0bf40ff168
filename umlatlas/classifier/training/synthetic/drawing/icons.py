"""The small pictures that tools put before a name or in a corner."""

from .canvas import Canvas
from .geometry import Box, circle, rounded
from .looks import PASTELS, STRONG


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
    if outlines:
        canvas.icons.append(Box.around(centre, 12 + 12j))


def draw_any_icon(canvas: Canvas, centre: complex, size: float) -> None:
    """One of the countless that mark a visibility or a kind: a lettered disc, a plain figure or a little heap."""
    dice, box = canvas.dice, Box.around(centre, size * (1 + 1j))
    style = dice.weighted({"lettered": size / 4 - 1.5, "plain": 2 * (size < 15), "heap": 1.2})
    if style == "lettered":
        canvas.shape(circle(centre, size / 2), fill := dice.choice(PASTELS + STRONG), weight=dice.pick(0, 0.8))
        canvas.text(centre, dice.choice("CCIEAmfpc"), style="bold", on=fill, scale=size / 17)
    for _ in range({"lettered": 0, "plain": 1, "heap": 3}[style]):
        part = box.grown(-size * dice.uniform(0.05, 0.28))
        part = part.moved((style == "heap") * complex(dice.uniform(-1, 1), dice.uniform(-1, 1)) * size / 4)
        middles = [part.at(0.5, 0), part.at(1, 0.5), part.at(0.5, 1), part.at(0, 0.5)]
        figure = dice.pick(part.corners, circle(part.centre, part.width / 2), middles, [middles[0], *part.corners[2:]])
        canvas.shape(figure, dice.choice(("", *STRONG)), weight=0.8, colour=dice.choice(("", *STRONG)))
    canvas.icons.append(box)
