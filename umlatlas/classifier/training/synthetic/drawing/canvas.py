"""An unbounded surface that remembers what was drawn on it, in units where ordinary text is 12 high."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from PIL import ImageColor

from ..dice import Dice
from .fonts import font
from .geometry import Box
from .looks import Look

TEXT_SIZE = 12


@dataclass(frozen=True)
class Stroke:
    points: Sequence[complex]
    colour: str
    weight: float
    dashed: bool = False
    fill: str = ""
    fade: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    centre: complex
    size: complex
    style: str
    colour: str
    direction: complex

    @property
    def points(self) -> list[complex]:
        return [self.centre + corner * self.direction for corner in Box.around(0, self.size).corners]


@dataclass(frozen=True)
class Path:
    points: Sequence[complex]


@dataclass(frozen=True)
class Element:
    """A node (with a box) or an edge (with points), and the texts drawn for it. A fact may be a `Path`."""

    facts: dict[str, object]
    place: Box | list[complex]
    texts: list[Text]


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(other), strict=True)
    return "#" + "".join(f"{round(first + (second - first) * share):02x}" for first, second in pairs)


class Canvas:
    def __init__(self, dice: Dice, look: Look) -> None:
        self.dice, self.look = dice, look
        self.marks: list[Stroke | Text] = []
        self.nodes: list[Element] = []
        self.edges: list[Element] = []
        self.markers: list[Element] = []
        self.icons: list[Box] = []

    def line(self, *points: complex, dashed: bool = False, weight: float = 1, colour: str = "") -> None:
        self.marks.append(Stroke(points, colour or self.look.line, weight * self.look.weight, dashed))

    def shape(
        self, points: Sequence[complex], fill: str = "", *, dashed: bool = False, weight: float = 1, colour: str = ""
    ) -> None:
        closed = [*points, points[0]]
        self.marks.append(Stroke(closed, colour or self.look.line, weight * self.look.weight, dashed, fill))

    def body(self, points: Sequence[complex], fill: str, *, dashed: bool = False) -> None:
        """A shape with the look's shadow and gradient."""
        look = self.look
        for reach, depth in ((1, 0.3), (0.7, 0.6), (0.4, 1)) if look.shaded_sides else ((1, 1),):
            if look.shadow:
                shade = mix(look.paper, "#000000", depth * look.shadow_depth)
                self.shape([point + reach * look.shadow * (1 + 1j) for point in points], shade, weight=0)
        self.marks.append(Stroke([*points, points[0]], look.line, look.weight * look.border, dashed, fill, look.fade))

    def rule(self, box: Box, y: float, weight: float = 1) -> None:
        self.line(complex(box.left, y), complex(box.right, y), weight=weight * (self.look.border or 0.6))

    def width(self, text: str, style: str = "regular") -> float:
        return float(font(self.look.family, style, 4 * TEXT_SIZE).getlength(self._spelled(text))) / 4

    def wrapped(self, text: str, width: float) -> list[str]:
        lines: list[str] = []
        for word in text.split():
            if lines and self.width(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def text(
        self,
        at: complex,
        text: str,
        *,
        align: float = 0.5,
        style: str = "regular",
        on: str = "",
        colour: str = "",
        scale: float = 1,
        direction: complex = 1,
        underlined: bool = False,
    ) -> None:
        """Write one line. `align` is the share of it that lies before `at`; `on` is the colour behind it."""
        if not text:
            return
        scale *= self.dice.uniform(0.85, 1.15) if self.look.wobble else 1
        size = complex(self.width(text, style), TEXT_SIZE) * scale
        centre = at + (0.5 - align) * size.real * direction
        colour = colour or (self._ink_on(on) if on else self.look.ink)
        self.marks.append(Text(self._spelled(text), centre, size, style, colour, direction))
        if underlined:
            self.marks.append(Stroke([centre + side * size.real + 6.5j for side in (-0.5, 0.5)], colour, 0.9))

    def paragraph(self, centre: complex, lines: list[str], on: str = "") -> None:
        for index, line in enumerate(lines):
            self.text(centre + 14j * (index - (len(lines) - 1) / 2), line, on=on)

    def stamp(self, other: "Canvas", offset: complex) -> None:
        for mark in other.marks:
            if isinstance(mark, Text):
                self.marks.append(replace(mark, centre=mark.centre + offset))
            else:
                self.marks.append(replace(mark, points=[point + offset for point in mark.points]))

    def bounds(self) -> Box:
        return Box.holding(point for mark in self.marks for point in mark.points)

    @contextmanager
    def element(self, place: Box | list[complex], **facts: object) -> Iterator[None]:
        """Record what is drawn inside the block as one node or edge of the picture's geometry."""
        start = len(self.marks)
        element = Element(facts, place, [])
        (self.nodes if isinstance(place, Box) else self.edges).append(element)
        yield
        element.texts.extend(mark for mark in self.marks[start:] if isinstance(mark, Text))

    def _spelled(self, text: str) -> str:
        return text if self.look.guillemets else text.replace("«", "<<").replace("»", ">>")

    def _ink_on(self, fill: str) -> str:
        ink, behind = (sum(ImageColor.getrgb(colour)) / 3 for colour in (self.look.ink, fill))
        return self.look.ink if abs(ink - behind) > 135 else "#ffffff" if behind < 140 else "#000000"
