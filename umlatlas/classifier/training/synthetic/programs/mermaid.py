"""Rendering by Mermaid's command line, which drives a headless browser."""

import json
import os
import re
from pathlib import Path

from ..models import behaviour, classifiers, flows, lookalikes
from ..models.graph import Graph, Node, walk
from ..models.interactions import calendar_day, interaction, schedule
from ..tool import Order
from ..words import Words
from .program import Program, locate
from .spelling import caption, connector, identifiers, message_lines, state_lines

_BRACKETS = {
    "rounded": "({})",
    "stadium": "([{}])",
    "ellipse": "([{}])",
    "diamond": "{{{}}}",
    "cylinder": "[({})]",
    "circle": "(({}))",
    "slanted": "[/{}/]",
}


def _classes(words: Words) -> list[str]:
    model = classifiers.classes(words)
    boxes = [node for node in walk(model.nodes) if node.shape == "box"]
    ids, lines = identifiers(model), ["classDiagram"]
    for node in boxes:
        members = [re.sub(r"\) ?:", ") ", re.sub("[<>]", "~", line)) for lines in node.compartments for line in lines]
        lines += [f'class {ids[node]}["{node.name}"]', *[f"<<{node.stereotype}>> {ids[node]}"] * bool(node.stereotype)]
        lines += [f"class {ids[node]} {{", *members, "}"] if members else []
    edges = (edge for edge in model.edges if edge.kind != "anchor")
    return lines + [
        f"{ids[e.source]} {connector(e, '..' if e.dashed else '--')} {ids[e.target]}{caption(e)}" for e in edges
    ]


def _tables(words: Words) -> list[str]:
    model, lines = classifiers.tables(words), ["erDiagram"]
    for node in model.nodes:
        columns = (row.split("\t") for rows in node.compartments for row in rows)
        lines += [
            f'"{node.name}" {{',
            *(f"{kind.split('(')[0] or 'string'} {name} {key}" for key, name, kind in columns),
            "}",
        ]
    arrows = "||--o{", "||--|{", "|o..o{", "||--||"
    return lines + [
        f'"{e.source.name}" {words.dice.choice(arrows)} "{e.target.name}" : "{words.link()}"' for e in model.edges
    ]


def _states(words: Words) -> list[str]:
    model = behaviour.state_machine(words)
    return [
        "stateDiagram-v2",
        words.dice.maybe(0.3, "direction LR"),
        *state_lines(model.nodes, model.edges, identifiers(model)),
    ]


def _sequence(words: Words) -> list[str]:
    model = interaction(words)
    heads = [
        f"{'actor' if shape == 'actor' else 'participant'} p{n} as {name.lstrip(': ')}"
        for n, (name, shape) in enumerate(model.participants)
    ]
    return ["sequenceDiagram", *heads, *message_lines(model, "->>", "-->>")]


def _boxes(model: Graph) -> list[str]:
    ids = identifiers(model)

    def declare(node: Node) -> list[str]:
        if node.children:
            return [
                f'subgraph {ids[node]}["{node.name}"]',
                *(line for child in node.children for line in declare(child)),
                "end",
            ]
        return [ids[node] + _BRACKETS.get(node.shape, "[{}]").format(f'"{node.name}"')]

    lines = [
        "flowchart " + ("LR" if model.sideways else "TD"),
        *(line for node in model.nodes for line in declare(node)),
    ]
    for edge in model.edges:
        label = edge.label and f'|"{edge.label}"|'
        lines.append(f"{ids[edge.source]} {'-.->' if edge.dashed else '-->'}{label} {ids[edge.target]}")
    return lines


def _other(words: Words) -> list[str]:
    return _boxes(words.dice.pick(lookalikes.architecture, lookalikes.hierarchy, lookalikes.plain_boxes)(words))


def _chart(words: Words) -> list[str]:
    tasks = schedule(words)
    if words.dice.chance(0.3):
        return ["pie", *(f'"{name}" : {days}' for name, _, days in tasks[:6])]
    bars = (f"{name} : {calendar_day(first)}, {days}d" for name, first, days in tasks)
    return ["gantt", "todayMarker off", f"section {words.noun()}", *bars]


_WRITERS = {
    "class": _classes,
    "er": _tables,
    "state_machine": _states,
    "sequence": _sequence,
    "flowchart": lambda words: _boxes(flows.flowchart(words)),
    "other_diagram": _other,
    "chart": _chart,
}


class Mermaid(Program):
    share = 4
    batch_size = 25
    command = "mmdc"
    remedy = "Install Mermaid's command line: npm install -g @mermaid-js/mermaid-cli"
    labels = frozenset(_WRITERS)

    def __init__(self) -> None:
        super().__init__()
        self._browser = locate(
            ("chromium", "chromium-browser", "google-chrome"), "Mermaid needs it (Debian: apt install chromium)."
        )

    def source(self, order: Order) -> str:
        dice = order.words.dice
        theme = dice.pick("default", "default", "default", "neutral", "forest", "base")
        settings = {"theme": theme, "look": dice.pick(*["classic"] * 7, "handDrawn"), "handDrawnSeed": 1}
        return "\n".join((f"%%{{init: {json.dumps(settings)}}}%%", *_WRITERS[order.label](order.words)))

    def convert(self, sources: list[str], folder: Path) -> list[Path]:
        page, launch = folder / "diagrams.md", folder / "browser.json"
        page.write_text("".join(f"```mermaid\n{source}\n```\n\n" for source in sources), encoding="utf-8")
        # Chromium refuses to start its sandbox as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        flags = ["--disable-background-networking", *["--no-sandbox"] * is_root]
        launch.write_text(json.dumps({"executablePath": self._browser, "args": flags}), encoding="utf-8")
        self.run("-q", "-p", launch, "-i", page, "-o", folder / "out.md", "-e", "png", "-w", "1200")
        return [folder / f"out-{number}.png" for number in range(1, len(sources) + 1)]
