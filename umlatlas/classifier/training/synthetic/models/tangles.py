"""Class diagrams with more lines than a tidy author would draw, for teaching a reader to follow them."""

import math

from ..vocabulary import MULTIPLICITIES
from ..words import Words
from .catalogue import styled_graph
from .classifiers import relation
from .graph import Graph, Node, annotate, walk

_KINDS = {
    "association": 6, "generalization": 1.5, "realization": 1.5, "aggregation": 2, "composition": 2, "dependency": 2.5,
}  # fmt: skip


def tangled_classes(words: Words, is_sparse: bool) -> Graph:
    """A sparse one has mostly bare names and plain lines, as drafts on paper do."""
    dice, boxes = words.dice, list[Node]()
    while len(boxes) < 4:
        graph = styled_graph("class", words)
        boxes = [node for node in walk(graph.nodes) if node.shape == "box"]
    _vary_headings(words, boxes, is_sparse)
    bare = 0.9 if is_sparse else dice.pick(0, 0, 0.9)
    inheritance = dice.weighted({"triangle": 9, "filled_triangle": 1})
    labelled, arrow = dice.pick(0, 0.4, 0.9), dice.pick("open", "open", "open", "filled", "notched", "filled_triangle")
    for source in dice.choices(boxes, k=round(len(boxes) * dice.uniform(0.2, 0.9))):
        target = dice.weighted(
            {node: (0.5 + math.dist(node.cell, source.cell)) ** -3 for node in boxes if node is not source}
        )
        edge = relation(dice.weighted(_KINDS), source, target)
        if not edge.head:
            edge.head = dice.maybe(0.45, "open")
            edge.tail = edge.tail or dice.maybe(0.1, dice.pick("open", "open", "dot"))
            edge.head_label, edge.tail_label = (dice.maybe(labelled, dice.choice(MULTIPLICITIES)) for _ in range(2))
        edge.label = dice.maybe(labelled / 2, dice.pick(words.link(), f"«{words.link()}»", f"-{words.field()}"))
        graph.edges.append(edge)
    for edge in graph.edges:
        if (edge.kind == "association" or (is_sparse and dice.chance(0.5))) and dice.chance(bare):
            edge.head, edge.tail, edge.dashed = "", "", False
            edge.head_label, edge.tail_label = (
                dice.choice(["1", "1", "|", "|", "l", "*", "*", "n", "0..1", "1..*"]) for _ in range(2)
            )
        edge.head = inheritance if edge.head == "triangle" else edge.head
        edge.head, edge.tail = (arrow if end == "open" else end for end in (edge.head, edge.tail))
    graph.routings = ("ported", "ported", "ported", "loose", "loose", "spline", "orthogonal", "straight")
    graph.look, graph.spacing = dice.maybe(0.6, graph.look), dice.uniform(0.3, 1.1)
    graph = annotate(words, graph)
    if dice.chance(0.12):
        graph.nodes = [Node("package", "folder", words.module(), children=graph.nodes)]
    return graph


def _vary_headings(words: Words, boxes: list[Node], is_sparse: bool) -> None:
    dice = words.dice
    subtitle = dice.pick(words.module().lower(), f"(from {words.module()})", "Class", "{abstract}")
    subtitled, wrapped, bare = dice.pick(0, 0, 0, 0, 0.3, 1), dice.pick(0, 0, 0, 0.3), dice.pick(0, 0, 0, 0.6)
    for node in boxes:
        node.subtitle = dice.maybe(subtitled, subtitle)
        node.name += dice.maybe(wrapped, f"\n{words.noun()}")
        node.compartments = [] if dice.chance(bare) else node.compartments
        if is_sparse:
            node.stereotype, node.subtitle, node.icon, node.marks = "", "", "", {}
            node.compartments = [part[:2] for part in node.compartments[:1] if dice.chance(0.5)]
