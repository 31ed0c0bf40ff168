"""Charts, tables and wireframes, drawn with the same pens as the diagrams."""

from ..models.interactions import schedule
from ..words import Words
from .canvas import Canvas, mix
from .geometry import Box, circle, rounded
from .looks import STRONG


def draw_gantt(canvas: Canvas, words: Words) -> None:
    dice, tasks = canvas.dice, schedule(words)
    days = max(first + span for _, first, span in tasks) + 1
    day, row, colours = dice.uniform(450, 800) / days, dice.uniform(20, 34), dice.sample(STRONG, dice.randint(1, 4))
    left, ruled, radius = -max(canvas.width(name) for name, _, _ in tasks) - 16, dice.chance(0.6), dice.pick(0, 4)
    for number in range(0, days, 1 + int(24 / day)):
        canvas.line(number * day, complex(number * day, row * len(tasks)), weight=0.5, colour="#b8b8b8")
        canvas.text(number * day - 10j, str(number + 1), scale=0.85)
    for index, (name, first, span) in enumerate(tasks):
        lane = Box(left, index * row, days * day, (index + 1) * row)
        bar = lane._replace(left=first * day, right=(first + span) * day).grown(-4)
        canvas.shape(lane.corners, weight=0.5 * ruled)
        with canvas.element(bar, kind="task", name=name):
            canvas.shape(rounded(bar, radius), dice.choice(colours), weight=0.6)
            canvas.text(lane.at(0, 0.5) + 6, name, align=0)


def draw_plot(canvas: Canvas, words: Words) -> None:
    dice = canvas.dice
    plot = Box(0, 0, dice.uniform(360, 700), dice.uniform(200, 400))
    form, count, step = dice.pick("steps", "line", "bars"), dice.randint(6, 18), dice.pick(1, 5, 20, 0.25)
    with canvas.element(plot, kind="plot", name=""):
        canvas.line(plot.at(0, 0), plot.at(0, 1), plot.at(1, 1))
        canvas.shape(plot.corners, weight=dice.pick(0, 1))
        canvas.text(plot.at(0, 0.5) - 48, words.field(), direction=-1j)
        canvas.text(plot.at(0.5, 1) + 34j, words.field())
        for mark in range(6):
            canvas.text(plot.at(0, 1 - mark / 5) - 8, f"{mark * step:g}", align=1)
            canvas.text(plot.at(mark / 5, 1) + 13j, str(mark * count))
            canvas.line(
                plot.at(0, mark / 5), plot.at(canvas.look.shaded_sides or 0.01, mark / 5), weight=0.5, colour="#b8b8b8"
            )
    for series, colour in enumerate(dice.sample(STRONG, 1 if form == "bars" else dice.randint(1, 3))):
        level, points = dice.random(), []
        for index in range(count):
            level = min(0.95, max(0.05, level + dice.gauss(0, 0.16)))
            points += [plot.at(index / count, level), plot.at((index + 1) / count, level)]
            if form == "bars":
                canvas.shape(
                    Box(points[-2].real + 4, points[-2].imag, points[-1].real - 2, plot.bottom).corners,
                    colour,
                    weight=0,
                )
        if form != "bars":
            canvas.line(*(points if form == "steps" else points[::2]), colour=colour, weight=1.6)
            key = plot.at(1, 0) + 14 + 18j * (series + 1)
            canvas.line(key, key + 20, colour=colour, weight=1.6)
            canvas.text(key + 26, words.noun(), align=0)


def draw_table(canvas: Canvas, words: Words) -> None:
    dice, look = canvas.dice, canvas.look
    rows, height, walls, striped = dice.count(3, 16), dice.uniform(20, 32), dice.pick(0, 0.6, 0.6), dice.chance(0.4)
    left = 0.0
    for _ in range(dice.count(2, 7)):
        entry = dice.pick(words.noun, words.state, words.action, words.role, words.number)
        texts = [words.field(), *(entry() for _ in range(rows))]
        column = Box(left, 0, left + max(map(canvas.width, texts)) + 30, height * len(texts))
        with canvas.element(column, kind="column", name=texts[0]):
            for index, text in enumerate(texts):
                cell = column._replace(top=index * height, bottom=(index + 1) * height)
                fill = (
                    mix(look.paper, "#808080", 0.12 * (striped and index % 2))
                    if index
                    else look.header or look.fills[0]
                )
                canvas.shape(cell.corners, fill, weight=walls)
                canvas.rule(cell, cell.top, weight=0.5)
                canvas.text(cell.at(0, 0.5) + 8, text, align=0, style="regular" if index else "bold", on=fill)
        left = column.right


def draw_wireframe(canvas: Canvas, words: Words) -> None:
    dice, look = canvas.dice, canvas.look
    columns, rows = dice.pick(1, 1, 2, 3), dice.randint(4, 9)
    window = Box(0, 0, 270 * columns + 20, 52 * rows + 56)
    canvas.body(rounded(window, dice.pick(0, 6, 18)), look.paper)
    canvas.rule(window, 32)
    canvas.text(window.at(0.5, 0) + 16j, words.action(), style="bold")
    for index in range(3):
        canvas.shape(circle(16 + 14 * index + 16j, 4))
    for row in range(rows):
        for column in range(columns):
            box = Box(0, 0, 240, 32).moved(complex(24 + 270 * column, 50 + 52 * row))
            kind = dice.pick("field", "field", "button", "choice", "picture", "text")
            with canvas.element(box, kind=kind, name=""):
                _draw_widget(canvas, words, kind, box)


def _draw_widget(canvas: Canvas, words: Words, kind: str, box: Box) -> None:
    if kind == "field":
        canvas.text(box.at(0, 0.5), words.field(), align=0)
        canvas.shape(rounded(box._replace(left=box.left + 90).grown(-3), canvas.look.radius))
    elif kind == "button":
        button = box._replace(right=box.left + 130)
        canvas.body(rounded(button, 6), canvas.look.fills[0])
        canvas.text(button.centre, words.action().split()[0], on=canvas.look.fills[0])
    elif kind == "choice":
        canvas.shape(Box.around(box.at(0, 0.5) + 7, 13 + 13j).corners)
        canvas.text(box.at(0, 0.5) + 22, words.action(), align=0)
    elif kind == "picture":
        top_left, top_right, bottom_right, bottom_left = box._replace(right=box.left + 70).grown(5).corners
        canvas.shape([top_left, top_right, bottom_right, bottom_left, top_left, bottom_right, top_right, bottom_left])
        canvas.text(box.at(0.36, 0.5), words.noun(), align=0)
    else:
        canvas.paragraph(box.centre, canvas.wrapped(words.sentence(), box.width))
