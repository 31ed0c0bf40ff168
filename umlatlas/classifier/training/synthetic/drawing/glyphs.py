"""Symbols of a fixed size, whose name is written below them."""

from .canvas import Canvas
from .geometry import Box, arc, circle

_ROBUSTNESS = "boundary", "control", "entity"
GLYPH_SIZES = (
    {"actor": 28 + 54j, "initial": 20 + 20j, "final": 24 + 24j, "junction": 30 + 26j, "bar": 130 + 6j}
    | dict.fromkeys(_ROBUSTNESS, 36 + 36j)
    | dict.fromkeys(("start_event", "end_event", "timer_event"), 32 + 32j)
    | dict.fromkeys(("gateway", "parallel_gateway"), 42 + 42j)
)


def draw_glyph(canvas: Canvas, shape: str, box: Box, outline: list[complex], fill: str) -> None:
    look, at = canvas.look, box.at
    if shape == "actor":
        canvas.shape(circle(at(0.5, 0.14), box.height * 0.14), fill)
        canvas.line(at(0.5, 0.28), at(0.5, 0.66))
        canvas.line(at(0, 0.4), at(1, 0.4))
        canvas.line(at(0, 1), at(0.5, 0.66), at(1, 1))
        return
    canvas.shape(
        outline,
        {"initial": look.ink, "bar": look.ink, "final": look.paper}.get(shape, fill),
        weight=3 if shape == "end_event" else 1,
    )
    if shape == "final":
        canvas.shape(arc(box.grown(-4.5)), look.ink)
    elif shape == "timer_event":
        canvas.shape(arc(box.grown(-3)))
        canvas.shape(arc(box.grown(-7)))
    strokes: dict[str, list[tuple[complex, ...]]] = {
        "boundary": [(at(-0.3, 0.1), at(-0.3, 0.9)), (at(-0.3, 0.5), at(0, 0.5))],
        "control": [(at(0.62, -0.14), at(0.4, 0.01), at(0.62, 0.16))],
        "entity": [(at(0, 1), at(1, 1))],
        "timer_event": [(at(0.55, 0.3), at(0.5, 0.5), at(0.66, 0.5))],
        "gateway": [(at(0.35, 0.35), at(0.65, 0.65)), (at(0.35, 0.65), at(0.65, 0.35))],
        "parallel_gateway": [(at(0.5, 0.25), at(0.5, 0.75)), (at(0.25, 0.5), at(0.75, 0.5))],
    }
    for points in strokes.get(shape, []):
        canvas.line(*points, weight=3 if "gateway" in shape else 1)


def draw_tab(canvas: Canvas, corner: complex, text: str, fill: str = "") -> None:
    """The pentagon in the top left corner of a frame."""
    style = "bold" if canvas.look.bold_names else "regular"
    width = canvas.width(text, style) + 14 + 2 * canvas.look.padding
    canvas.shape([corner + point for point in (0, width, width + 12j, width - 9 + 20j, 20j)], fill)
    canvas.text(corner + 6 + 10j, text, align=0, style=style, on=fill)
