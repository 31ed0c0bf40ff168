"""Graph models in the DOT language."""

from html import escape
from pathlib import Path
from textwrap import wrap

from ..drawing.looks import PASTELS
from ..models.catalogue import graph
from ..models.graph import Edge, Node, walk
from ..tool import Order
from .program import Program, write_sources
from .spelling import identifiers

_SHAPES = {"slanted": "parallelogram", "document": "note", "cloud": "egg"} | {
    shape: shape for shape in ("component", "note", "cylinder", "ellipse", "circle", "diamond")
}
_GLYPHS = {
    "initial": "shape=circle width=0.22 fillcolor=black",
    "final": "shape=doublecircle width=0.18 fillcolor=black",
    "junction": "shape=diamond width=0.35 height=0.35",
    "bar": "shape=box width=1.6 height=0.06 fillcolor=black",
}
_ARROWS = {
    "": "none", "open": "vee", "filled": "normal", "filled_triangle": "normal", "triangle": "empty",
    "diamond": "odiamond", "filled_diamond": "diamond", "port": "obox", "dot": "dot", "one": "nonetee",
    "only_one": "teetee", "zero_or_one": "teeodot",
    "many": "crow", "one_or_many": "crowtee", "zero_or_many": "crowodot",
}  # fmt: skip


class Graphviz(Program):
    share = 8
    batch_size = 50
    command = "dot"
    remedy = "Install Graphviz (Debian: apt install graphviz)."
    labels = frozenset(
        ("class", "object", "profile", "component", "state_machine", "activity", "er", "flowchart", "other_diagram")
    )

    def source(self, order: Order) -> str:
        dice, model = order.words.dice, graph(order.label, order.words)
        family = dice.pick("Times", "Helvetica", "Helvetica", "DejaVu Sans", "Courier")
        font = f'fontname="{family}" fontsize={dice.pick(10, 12, 14)}'
        dpi, splines = dice.pick(72, 96), dice.pick("true", "true", "polyline")
        ids = identifiers(model)
        direction = "LR" if model.sideways else "BT" if order.label == "profile" else dice.pick("TB", "TB", "LR")
        lines = [
            f"graph [{font} rankdir={direction} compound=true pad=0.15 dpi={dpi} splines={splines}]",
            f'node [{font} style=filled fillcolor="{dice.pick("white", "white", "lightgrey", dice.choice(PASTELS))}"]',
            f"edge [{font} dir=both color={dice.pick('black', 'black', 'midnightblue', 'gray30')}]",
            *(_node(node, ids) for node in model.nodes),
            *(_edge(edge, ids) for edge in model.edges),
        ]
        return "digraph {\n" + "\n".join(lines) + "\n}\n"

    def convert(self, sources: list[str], folder: Path) -> list[Path]:
        paths = write_sources(sources, folder, ".dot")
        self.run("-Tpng", "-O", *paths)
        return [path.with_suffix(".dot.png") for path in paths]


def _node(node: Node, ids: dict[Node, str]) -> str:
    heading = [f"«{node.stereotype}»"] * bool(node.stereotype) + wrap(node.name, 28, break_long_words=False)
    text = "<br/>".join(map(escape, heading))
    if node.children:
        children = "\n".join(_node(child, ids) for child in node.children)
        return f"subgraph cluster_{ids[node]} {{ label=<{text}>\n{children}\n}}"
    if node.shape in _GLYPHS:
        return f'{ids[node]} [label="" {_GLYPHS[node.shape]}]'
    text = f"<u>{text}</u>" if node.underlined else text
    if node.compartments and node.shape in ("box", "cells"):
        compartments = (
            [[line] for lines in node.compartments for line in lines] if node.kind == "table" else node.compartments
        )
        cells = ["".join(escape(line.expandtabs(2)) + '<br align="left"/>' for line in lines) for lines in compartments]
        rows = "".join(f'<tr><td align="left">{cell}</td></tr>' for cell in cells)
        title = f"<tr><td>{text}</td></tr>" * bool(text)
        table = f'<table border="0" cellborder="1" cellspacing="0" cellpadding="4">{title}{rows}</table>'
        return f"{ids[node]} [shape=plain label=<{table}>]"
    corners = ' style="filled,rounded"' * (node.shape in ("rounded", "stadium"))
    return f"{ids[node]} [shape={_SHAPES.get(node.shape, 'box')} label=<{text}>{corners}]"


def _edge(edge: Edge, ids: dict[Node, str]) -> str:
    # DOT joins only leaves; an edge to a cluster goes to a leaf inside it and is cut at the border.
    source, target = (next(ids[n] for n in walk([end]) if not n.children) for end in (edge.source, edge.target))
    settings = {
        "arrowhead": "odot" if edge.middle else _ARROWS[edge.head],
        "arrowtail": _ARROWS[edge.tail],
        "style": "dashed" if edge.dashed else "solid",
        "label": edge.label and f" {edge.label}",
        "headlabel": edge.head_label,
        "taillabel": edge.tail_label,
        "ltail": f"cluster_{ids[edge.source]}" * bool(edge.source.children),
        "lhead": f"cluster_{ids[edge.target]}" * bool(edge.target.children),
    }
    return f"{source} -> {target} [" + " ".join(f'{key}="{value}"' for key, value in settings.items() if value) + "]"
