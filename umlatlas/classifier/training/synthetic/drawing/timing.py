"""UML timing diagrams, and the electronic waveforms that are mistaken for them."""

from itertools import pairwise

from ..models.interactions import Lifeline, timeline
from ..vocabulary import SIGNALS
from ..words import Words
from .canvas import Canvas, mix
from .geometry import Box, rounded, unit
from .glyphs import draw_tab
from .markers import draw_marker


def _lozenge(box: Box, slope: float) -> list[complex]:
    at = box.at
    return [at(0, 0.5), at(0, 0) + slope, at(1, 0) - slope, at(1, 0.5), at(1, 1) - slope, at(0, 1) + slope]


def _arrow(canvas: Canvas, start: complex, end: complex) -> None:
    canvas.line(start, end)
    draw_marker(canvas, "filled" if canvas.look.shaded_sides else "open", end, unit(end - start))


def _duration(canvas: Canvas, start: complex, end: complex, text: str) -> None:
    for tip, other in ((start, end), (end, start)):
        _arrow(canvas, other, tip)
        canvas.line(tip - 8j, tip + 8j)
    canvas.text((start + end) / 2 - 10j, text)


def _constraint(words: Words) -> str:
    low, unit_name = words.dice.randint(1, 30), words.dice.pick("s", " ms", " sec", " minutes")
    return words.dice.pick(
        "{d..3*d}",
        "{t..t+3}",
        f"{{{low}..{low * 2}{unit_name}}}",
        f"{{{low}{unit_name}}}",
        f"{low} - {low + 5}{unit_name}",
    )


class _Timing:
    def __init__(self, canvas: Canvas, words: Words) -> None:
        dice = canvas.dice
        self.canvas, self.words, self.model = canvas, words, timeline(words)
        lifelines = self.model.lifelines
        longest = max((canvas.width(state) for line in lifelines if line.concise for state in line.states), default=0)
        self.tick = max(dice.uniform(380, 800) / self.model.ticks, (longest + 18) / 3)
        self.row, self.ramp = dice.uniform(20, 38), dice.pick(0, 0, 0, 0, 8)
        self.names = dice.pick("turned", "turned", "level", "tab")
        self.state_width = (
            max((canvas.width(state) for line in lifelines if not line.concise for state in line.states), default=0)
            + 20
        )
        name_width = {"turned": 28, "level": max(canvas.width(line.name, "bold") for line in lifelines) + 20, "tab": 0}[
            self.names
        ]
        self.left, self.right = -self.state_width - name_width, self.tick * self.model.ticks
        self.fill = dice.pick(canvas.look.paper, canvas.look.fills[0])
        self.trace = dice.maybe(0.4 * (self.fill == "#ffffff"), dice.pick("#1f7a3a", "#3060c0")), dice.pick(1, 1, 1.8)
        self.boxed, self.guided, self.gridded = dice.chance(0.8), dice.chance(0.25), dice.chance(0.3)
        self.annotated = dice.pick(0, 0.2, 0.5)

    def draw(self) -> None:
        canvas, top, corners = self.canvas, 0.0, []
        for lifeline in self.model.lifelines:
            height = 74 if lifeline.concise else self.row * len(lifeline.states) + 34
            band = Box(self.left, top, self.right + 12, top + height + 14 * (self.names == "tab"))
            with canvas.element(band, kind="lifeline", name=lifeline.name):
                self.band(lifeline, band)
                corners.append(self.values(lifeline, band) if lifeline.concise else self.states(lifeline, band))
            top = band.bottom
        for upper, lower in pairwise(corners):
            for start in upper:
                end = min(lower, key=lambda corner: abs(corner.real - start.real))
                if abs(end.real - start.real) < 3 * self.tick and canvas.dice.chance(0.5):
                    _arrow(canvas, *sorted((start, end), key=lambda point: point.real))
                    canvas.text((start + end) / 2 + 6, canvas.dice.maybe(0.7, self.words.call()), align=0, scale=0.9)
        if not self.boxed or canvas.dice.chance(0.9):
            self.ruler(top)

    def band(self, lifeline: Lifeline, band: Box) -> None:
        canvas = self.canvas
        canvas.shape(band.corners, self.fill, weight=self.boxed)
        for tick in range(0, self.model.ticks + 1, 2) if self.gridded else ():
            canvas.line(
                *(complex(tick * self.tick, y) for y in (band.top, band.bottom)),
                dashed=True,
                weight=0.5,
                colour="#a0a0a0",
            )
        if self.names == "tab":
            draw_tab(canvas, band.at(0, 0), lifeline.name)
            return
        style = "bold" if canvas.look.bold_names else "regular"
        column = band._replace(right=-self.state_width)
        fit = min(1, band.height / (canvas.width(lifeline.name, style) + 6)) if self.names == "turned" else 1
        canvas.text(
            column.centre,
            lifeline.name,
            style=style,
            on=self.fill,
            direction=-1j if self.names == "turned" else 1,
            scale=fit,
        )
        if self.boxed and canvas.look.ruled_rows:
            canvas.line(column.at(1, 0), column.at(1, 1))

    def spans(self, lifeline: Lifeline) -> list[tuple[float, float, int]]:
        ends = [tick for tick, _ in lifeline.changes[1:]] + [self.model.ticks]
        return [
            (tick * self.tick, end * self.tick, state)
            for (tick, state), end in zip(lifeline.changes, ends, strict=True)
        ]

    def states(self, lifeline: Lifeline, band: Box) -> list[complex]:
        canvas = self.canvas
        levels = [(band.bottom - 6 - self.row * (index + 0.5)) * 1j for index in range(len(lifeline.states))]
        for name, level in zip(lifeline.states, levels, strict=True):
            canvas.text(level - 10, name, align=1, on=self.fill)
            if self.guided:
                canvas.line(level, level + self.right, weight=0.5, colour="#b0b0b0", dashed=True)
        points = []
        for start, end, state in self.spans(lifeline):
            points += [levels[state] + start + self.ramp, levels[state] + end]
            if end - start > 60 and canvas.dice.chance(self.annotated):
                _duration(canvas, points[-2] - 13j, points[-1] - 13j, _constraint(self.words))
            elif canvas.dice.chance(self.annotated):
                canvas.text(points[-2] + 4 - 9j, self.words.field(), align=0, scale=0.9, on=self.fill)
        canvas.line(*points, colour=self.trace[0], weight=self.trace[1])
        return points[2::2]

    def values(self, lifeline: Lifeline, band: Box) -> list[complex]:
        canvas, corners = self.canvas, []
        for start, end, state in self.spans(lifeline):
            box = Box(start, band.bottom - 40, end, band.bottom - 14)
            canvas.shape(_lozenge(box, canvas.look.marker - 2), canvas.look.fills[-1], weight=self.trace[1])
            canvas.text(box.centre, lifeline.states[state], on=canvas.look.fills[-1])
            if canvas.dice.chance(self.annotated):
                _duration(canvas, box.at(0, 0) - 12j, box.at(1, 0) - 12j, _constraint(self.words))
            corners.append(box.at(0, 0.5))
        return corners[1:]

    def ruler(self, y: float) -> None:
        canvas, dice = self.canvas, self.canvas.dice
        step, every, form = (
            dice.pick(1, 1, 5, 10, 100),
            dice.pick(1, 1, 2, 5),
            dice.pick("{}", "{}", "{}", "{}s", "t{}"),
        )
        canvas.line(y * 1j, complex(self.right, y))
        for tick in range(self.model.ticks + 1):
            at = complex(tick * self.tick, y)
            canvas.line(at - 4j, at + 5j)
            if tick % every == 0:
                canvas.text(at + 15j, form.format(tick * step), scale=0.85)


def draw_timing(canvas: Canvas, words: Words) -> None:
    _Timing(canvas, words).draw()


def draw_stages(canvas: Canvas, words: Words) -> None:
    """Value lifelines as people draw them in general tools: a row of lozenges, each with its duration."""
    dice, look = canvas.dice, canvas.look
    height, slope, tagged, titled = dice.uniform(34, 60), dice.uniform(8, 20), dice.chance(0.35), dice.chance(0.7)
    stage, is_round = dice.pick(words.action, words.action, words.state), dice.chance(0.12)
    for row in range(dice.pick(1, 1, 1, 2, 3)):
        x, top = 0.0, row * (height + 100)
        canvas.text(
            complex(0, top - 22), titled * f":{words.noun()}", align=0, style="bold", underlined=look.bold_names
        )
        for _ in range(dice.randint(3, 7)):
            name = stage()
            lines = canvas.wrapped(name, max(look.wrap, 100))
            box = Box(x, top, x + max(70, *map(canvas.width, lines)) + 2 * slope + dice.uniform(4, 30), top + height)
            with canvas.element(box, kind="state", name=name):
                canvas.body(rounded(box, height) if is_round else _lozenge(box, slope), look.fills[0])
                canvas.paragraph(box.centre, lines, look.fills[0])
            if tagged:
                canvas.shape(Box.around(box.at(0.5, 1) + 28j, 76 + 20j).corners, look.fills[-1])
                canvas.text(box.at(0.5, 1) + 28j, f"{dice.randint(1, 5)}s - {dice.randint(6, 30)}s", on=look.fills[-1])
            else:
                _duration(canvas, box.at(0, 1) + 36j, box.at(1, 1) + 36j, _constraint(words))
            x = box.right


def draw_waveforms(canvas: Canvas, words: Words) -> None:
    dice, look = canvas.dice, canvas.look
    cycles, period, height, slope = dice.randint(6, 18), dice.uniform(30, 56), dice.uniform(14, 26), dice.pick(0, 0, 3)
    names = ["CLK", *dice.sample(SIGNALS[1:], dice.count(2, 9))]
    pitch, colour = height + dice.uniform(10, 22), dice.pick("", "", "#18a030", "#2050c0")
    for cycle in range(cycles + 1) if dice.chance(0.6) else ():
        canvas.line(
            cycle * period - 8j, complex(cycle * period, len(names) * pitch), dashed=True, weight=0.5, colour="#a0a0a0"
        )
    for row, name in enumerate(names):
        box = Box(0, row * pitch, cycles * period, row * pitch + height)
        edges = [0, *sorted(dice.sample(range(1, cycles), dice.randint(2, cycles - 2))), cycles]
        xs = [edge * period for edge in edges] if row else [half * period / 2 for half in range(2 * cycles + 1)]
        with canvas.element(box, kind="signal", name=name):
            canvas.text(box.at(0, 0.5) - 12, name, align=1)
            if row and dice.chance(0.3):
                for start, end in pairwise(xs):
                    cell, is_known = box._replace(left=start, right=end), dice.chance(0.7)
                    canvas.shape(_lozenge(cell, 4), look.paper if is_known else mix(look.paper, look.line, 0.3))
                    canvas.text(cell.centre, is_known * f"{dice.getrandbits(8):02X}", scale=0.85)
            else:
                levels = dice.sample((box.top, box.bottom), 2)
                spans = enumerate(pairwise(xs))
                canvas.line(
                    *(complex(x, levels[n % 2]) for n, (start, end) in spans for x in (start + slope, end)),
                    colour=colour,
                )
