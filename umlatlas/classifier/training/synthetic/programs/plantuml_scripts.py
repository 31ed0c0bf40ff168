"""The PlantUML diagrams that are written as a script, with no graph."""

import json
from collections.abc import Callable

from ..models.flows import blocks
from ..models.interactions import Interaction, calendar_day, interaction, schedule, timeline
from ..models.lookalikes import hierarchy
from ..words import Words, distinct
from .spelling import message_lines, outline


def _interaction(model: Interaction) -> list[str]:
    lines = [
        f'{shape.replace("box", "participant")} "{name}" as p{n}' for n, (name, shape) in enumerate(model.participants)
    ]
    return lines + message_lines(model, "->", "-->")


def sequence(words: Words) -> list[str]:
    options = [option for option in ("autonumber", "hide footbox") if words.dice.chance(0.35)]
    return options + _interaction(interaction(words))


def timing(words: Words) -> list[str]:
    dice, model = words.dice, timeline(words)
    step = dice.pick(1, 10, 50, 100)
    lines = [
        f'{"concise" if line.concise else "robust"} "{line.name}" as l{n}' for n, line in enumerate(model.lifelines)
    ]
    lines.append(f"scale {step} as {dice.randint(25, 45)} pixels")
    for n, lifeline in enumerate(model.lifelines):
        lines += [f"@l{n}", *(f'{tick * step} is "{lifeline.states[state]}"' for tick, state in lifeline.changes)]
        (first, _), (second, _) = lifeline.changes[1:3]
        lines.append(dice.maybe(0.4, f"l{n}@{first * step} <-> @{second * step} : {{{(second - first) * step} ms}}"))
        if n and dice.chance(0.6):
            lines.append(f"l{n - 1}@{first * step} -> l{n}@{first * step} : {words.field()}")
    return lines


def _flow(words: Words, step: Callable[[str], str], most: int, lanes: list[str]) -> list[str]:
    lines = [*(f"|{lane}|" for lane in lanes[:1]), "start"]
    for block in blocks(words, most, 1.5):
        first, *others = ("\n".join(map(step, branch)) for branch in block.branches)
        condition = f"if ({block.question}) then ({words.yes})"
        lines += [f"|{words.dice.choice(lanes)}|"] if lanes else []
        lines += {
            "step": [first],
            "loop": ["repeat", first, f"repeat while ({block.question})"],
            "fork": ["fork", "\nfork again\n".join((first, *others)), "end fork"],
            "choice": [condition, first, f"else ({words.no})", *others, "endif"],
            "exit": [condition, first, f"else ({words.no})", *others, "stop", "endif"],
        }[block.kind]
    return [*lines, "stop"]


def activity(words: Words) -> list[str]:
    return _flow(words, lambda name: f":{name};", 7, distinct(words.role, words.dice.pick(0, 0, 2, 3)))


def interaction_overview(words: Words) -> list[str]:
    def frame(name: str) -> str:
        inline = [f"mainframe sd {name}", "hide footbox", *_interaction(interaction(words, 3, 3))]
        return "\n".join((":", "{{", *inline, "}}", ";"))

    return _flow(words, frame, 2, [])


def composite_structure(words: Words) -> list[str]:
    dice = words.dice
    parts = distinct(words.instance, dice.count(2, 5))
    lines = [f'rectangle "{words.type_name()}" {{', *(f'rectangle "{name}" as p{n}' for n, name in enumerate(parts))]
    lines += [f"p{dice.randrange(n)} {dice.pick('#--#', '#-#', '#--#', '--')} p{n}" for n in range(1, len(parts))]
    for n in range(dice.randint(1, 3)):
        part = dice.randrange(len(parts))
        keyword, link = dice.pick(("portin", f"g{n} -- p{part}"), ("portout", f"p{part} -- g{n}"))
        lines += [f'{keyword} "{words.field()}" as g{n}', link]
    return [*lines, "}"]


def mind_map(words: Words) -> list[str]:
    model = hierarchy(words)
    return [f"{'*' * depth} {name}" for depth, name in outline(model, model.nodes[0])]


def gantt(words: Words) -> list[str]:
    lines = [f"Project starts {calendar_day(0):%Y/%m/%d}"]
    for name, first, days in schedule(words):
        lines += [f"[{name}] lasts {days} days", f"[{name}] starts {calendar_day(first):%Y/%m/%d}"]
    return lines


def wireframe(words: Words) -> list[str]:
    dice = words.dice
    widgets = '"            "', "^{}^", "[X] {}", "() {}", "[  {}  ]", "{}"
    rows = [f"{words.field()} | {dice.choice(widgets).format(words.noun())}" for _ in range(dice.count(3, 10))]
    return [dice.pick("{+", "{#", "{", '{^"' + words.noun() + '"'), *rows, f"[{words.no}] | [{words.yes}]", "}"]


def json_tree(words: Words) -> list[str]:
    def record(depth: int) -> dict[str, object]:
        fields = distinct(words.field, words.dice.randint(2, 6))
        return {
            name: record(depth + 1) if words.dice.chance(0.4 - 0.2 * depth) else words.value().strip('"')
            for name in fields
        }

    return json.dumps(record(0), ensure_ascii=False, indent=1).splitlines()
