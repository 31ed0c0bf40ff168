"""Draws an interaction as a sequence diagram."""

from itertools import accumulate

from ..models.graph import Node
from ..models.interactions import Interaction, Message
from .canvas import Canvas
from .geometry import Box, unit
from .glyphs import draw_tab
from .markers import draw_marker
from .nodes import NodePainter


def draw_sequence(canvas: Canvas, interaction: Interaction) -> None:
    dice, painter = canvas.dice, NodePainter(canvas)
    underlined, numbered, step = dice.chance(0.3), dice.chance(0.5), dice.uniform(26, 42)
    heads = [Node("lifeline", shape, name, underlined=underlined) for name, shape in interaction.participants]
    sizes = [painter.size(head, 0) for head in heads]
    gaps = [
        max(
            (sizes[index].real + sizes[index + 1].real) / 2 + 24,
            *(canvas.width(m.text) + 44 if min(m.source, m.target) == index else 0 for m in interaction.messages),
        )
        for index in range(len(heads) - 1)
    ]
    xs = [0.0, *accumulate(gaps)]
    starts = {fragment.first for fragment in interaction.fragments}
    ys = list(accumulate(step + 28 * (index in starts) for index in range(len(interaction.messages))))
    for head, x, size in zip(heads, xs, sizes, strict=True):
        box = Box.around(complex(x, -size.imag / 2 - 16 * (head.shape != "box")), size)
        canvas.line(x, complex(x, ys[-1] + step), dashed=True)
        with canvas.element(box, kind=head.kind, name=head.name):
            painter.draw(head, box)
    if dice.chance(0.8):
        _draw_activations(canvas, interaction.messages, xs, ys)
    for number, (message, y) in enumerate(zip(interaction.messages, ys, strict=True), start=1):
        _draw_message(
            canvas, message, f"{number}: " * numbered, complex(xs[message.source], y), complex(xs[message.target], y)
        )
    for fragment in interaction.fragments:
        frame = Box(-24, ys[fragment.first] - 44, xs[-1] + 30, ys[fragment.last] + 13)
        canvas.shape(frame.corners)
        draw_tab(canvas, frame.at(0, 0), fragment.operator, canvas.look.paper)
        canvas.text(frame.at(0, 0) + 70 + 11j, f"[{fragment.guard}]", align=0)


def _draw_activations(canvas: Canvas, messages: list[Message], xs: list[float], ys: list[float]) -> None:
    for index, message in enumerate(messages):
        if not message.is_reply and message.source != message.target:
            last = index
            while last + 1 < len(messages) and messages[last + 1].source >= message.target:
                last += 1
            x = xs[message.target]
            canvas.shape(Box(x - 5, ys[index], x + 5, ys[last] + 12).corners, canvas.look.fills[0])


def _draw_message(canvas: Canvas, message: Message, number: str, start: complex, end: complex) -> None:
    inset = unit(end - start) * 5
    points = [start + inset, end - inset] if start != end else [start + p for p in (5, 34, 34 + 12j, 5 + 12j)]
    head = "open" if message.is_reply else "filled"
    ends = {"source": message.source, "target": message.target, "source_marker": "", "target_marker": head}
    with canvas.element(points, kind="message", dashed=message.is_reply, **ends):
        canvas.line(*points, dashed=message.is_reply)
        draw_marker(canvas, head, points[-1], unit(points[-1] - points[-2]))
        canvas.text((points[0] + points[1]) / 2 - 9j, number + message.text, align=0.5 if start != end else 0.1)
