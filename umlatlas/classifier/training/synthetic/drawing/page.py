"""What surrounds a diagram: frame, title, grid, watermark and the window of the tool."""

from ..words import Words
from .canvas import Canvas, Stroke, mix
from .geometry import Box, unit
from .glyphs import draw_tab

_FRAME_KEYWORDS = {
    "class": ("class", "pkg"),
    "object": ("object", "pkg"),
    "package": ("pkg", "package"),
    "profile": ("profile", "pkg", "class"),
    "component": ("cmp", "component"),
    "deployment": ("deployment", "pkg"),
    "composite_structure": ("composite structure", "cmp"),
    "use_case": ("uc",),
    "activity": ("act",),
    "state_machine": ("stm", "state machine"),
    "sequence": ("sd",),
    "communication": ("sd", "interaction", "comm"),
    "timing": ("sd", "timing"),
    "interaction_overview": ("sd", "interaction overview", "iod"),
}
_OFTEN_FRAMED = "communication", "timing", "interaction_overview"


def dress(canvas: Canvas, label: str, words: Words) -> Box:
    """Add the surroundings to a finished diagram, and return the page."""
    dice, look = canvas.dice, canvas.look
    if label in _FRAME_KEYWORDS and dice.chance(look.framed + 0.25 * (label in _OFTEN_FRAMED)):
        title = f"{dice.choice(_FRAME_KEYWORDS[label])} {words.noun()}"
        frame = canvas.bounds().grown(dice.uniform(4, 30))
        frame = frame._replace(top=frame.top - 22, right=max(frame.right, frame.left + canvas.width(title) + 60))
        canvas.shape(frame.corners)
        draw_tab(canvas, frame.at(0, 0), title, dice.pick(look.paper, look.fills[0]))
    elif dice.chance(0.15):
        across = dice.pick(0, 0.5)
        canvas.text(
            canvas.bounds().at(across, 0) - 28j,
            words.action(),
            align=across,
            style="bold",
            scale=dice.uniform(1.1, 1.9),
        )
    page = canvas.bounds().grown(dice.pick(3, 8, 12, 20, 40))
    if dice.chance(0.1):
        page = page._replace(
            right=page.right + page.width * dice.uniform(0, 0.4),
            bottom=page.bottom + page.height * dice.uniform(0, 0.4),
        )
    diagram, canvas.marks = canvas.marks, []
    if dice.chance(look.gridded):
        _grid(canvas, page)
    if look.watermark and dice.chance(0.3):
        _watermark(canvas, page)
    canvas.marks += diagram
    return _window(canvas, page, words) if label in _FRAME_KEYWORDS and page.width > 300 and dice.chance(0.06) else page


def _grid(canvas: Canvas, page: Box) -> None:
    step, depth = canvas.dice.pick(10, 10, 16, 20, 32), canvas.dice.pick(1, 1, 2.5)
    for index in range(int(max(page.width, page.height) / step) + 1):
        colour = mix(canvas.look.paper, "#808080", depth * (0.1 if index % 4 else 0.22))
        canvas.marks.append(Stroke([page.at(0, down) + index * step for down in (0, 1)], colour, 0.8))
        canvas.marks.append(Stroke([page.at(across, 0) + index * step * 1j for across in (0, 1)], colour, 0.8))


def _watermark(canvas: Canvas, page: Box) -> None:
    text = canvas.look.watermark
    direction, scale = (1, 2.0) if text.isupper() else (unit(1 - 1j), 1.1)
    for x in range(0, int(page.width) + 100, 210 if text.isupper() else 110):
        for y in range(0, int(page.height) + 100, 32 if text.isupper() else 200):
            canvas.text(page.at(0, 0) + complex(x, y), text, scale=scale, direction=direction, colour="#dcdcdc")


def _window(canvas: Canvas, page: Box, words: Words) -> Box:
    chrome = mix(canvas.look.paper, "#808080", 0.18)
    window = page._replace(left=page.left - 150, top=page.top - 52)
    for panel in (window._replace(right=page.left), window._replace(bottom=page.top)):
        canvas.shape(panel.corners, chrome, weight=0.5)
    canvas.text(window.at(0, 0) + 10 + 12j, "File    Edit    View    Diagram    Tools    Help", align=0)
    for x in range(16, int(window.width * 0.6), 24):
        canvas.shape(
            Box.around(window.at(0, 0) + x + 36j, 14 + 14j).corners,
            canvas.dice.pick("#88aadd", "#e0c060", chrome),
            weight=0.5,
        )
    for y in range(70, int(window.height * 0.7), 18):
        canvas.text(window.at(0, 0) + canvas.dice.pick(10, 24) + y * 1j, words.noun(), align=0, scale=0.9)
    return window
