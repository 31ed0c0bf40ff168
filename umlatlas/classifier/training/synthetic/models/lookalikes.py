"""Boxes and arrows that are not UML."""

from ..vocabulary import STORES
from ..words import Words, distinct
from .graph import Edge, Graph, Node, nest, place, rows, scatter, spread, tree


def chen(words: Words) -> Graph:
    dice = words.dice
    entities = [Node("entity", "plain", name) for name in distinct(words.noun, dice.count(1, 5))]
    pairs = place(entities, scatter(dice, len(entities)))
    most_attributes = dice.pick(0, 3, 5, 6) if len(entities) > 1 else 8
    step = 4 if most_attributes else 2
    nodes, edges = entities[:], []
    for entity in entities:
        entity.cell = (entity.cell[0] * step, entity.cell[1] * step)
    for first, second in pairs:
        cell = ((first.cell[0] + second.cell[0]) / 2, (first.cell[1] + second.cell[1]) / 2)
        nodes.append(Node("relationship", "diamond", words.link(), cell))
        edges += [Edge("role", end, nodes[-1], label=dice.pick("1", "N", "M", "(0,n)")) for end in (first, second)]
    for entity in entities:
        x, y = entity.cell
        taken = [((x + node.cell[0]) / 2, (y + node.cell[1]) / 2) for node in nodes if node.kind == "relationship"]
        free = [(x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1) if (i or j) and (x + i, y + j) not in taken]
        for index, cell in enumerate(
            dice.sample(free, min(len(free), dice.randint(most_attributes // 2, most_attributes)))
        ):
            nodes.append(Node("attribute", "ellipse", words.field(), cell, underlined=index == 0))
            edges.append(Edge("attribute", entity, nodes[-1]))
    return Graph(nodes, edges, routings=("straight",))


def _arrows(words: Words, pairs: list[tuple[Node, Node]]) -> list[Edge]:
    dice = words.dice
    head, both_ways, named = (
        dice.pick("filled", "filled", "filled", "open", ""),
        dice.pick(0, 0, 0.5),
        dice.pick(0, 0, 0.8),
    )
    phrase, dashed = dice.pick(words.action, words.link, words.protocol), dice.pick(0, 0, 0.3)
    edges = [Edge("arrow", *pair, head, dice.maybe(both_ways, head), dice.chance(dashed)) for pair in pairs]
    form = dice.pick("{1}", "{1}", "{0}. {1}")
    for number, edge in enumerate(edges, start=1):
        edge.label = dice.maybe(named, form.format(number, phrase()))
    return edges


def architecture(words: Words) -> Graph:
    dice = words.dice
    shape, nesting = dice.pick("plain", "rounded"), dice.pick(0, 0.4, 0.9)
    name, described = dice.pick(words.machine, words.module, words.type_name), dice.chance(0.2)

    def block() -> Node:
        if dice.chance(0.2):
            return Node("block", dice.pick("cylinder", "cylinder", "cloud", "document", "circle"), dice.choice(STORES))
        return Node("block", shape, name() + (f" [{words.protocol()}] {words.sentence()}" if described else ""))

    nodes = [block() for _ in range(dice.count(2, 5 if nesting else 12))]
    pairs = spread(dice, nodes)
    for node in nodes:
        if dice.chance(nesting):
            node.shape, node.name, node.dashed = shape, name(), dice.chance(0.3)
            pairs += [pair for pair in nest(dice, node, [block() for _ in range(dice.count(1, 6))]) if dice.chance(0.5)]
    return Graph(nodes, _arrows(words, pairs))


def plain_boxes(words: Words) -> Graph:
    dice = words.dice
    shape, name = dice.pick("plain", "plain", "rounded"), dice.pick(words.machine, words.module, words.noun)
    nodes = [Node("block", shape, name()) for _ in range(dice.randint(1, 3))]
    return Graph(nodes, _arrows(words, place(nodes, dice.pick(rows, scatter)(dice, len(nodes)))))


def memory_cells(words: Words) -> Graph:
    """Stacks, records and linked lists, which have compartments as classes do."""
    dice = words.dice
    text = dice.pick(words.number, lambda: f"0x{dice.getrandbits(16):04X}", words.module)
    nodes = [
        Node("cells", "cells", compartments=[[text()] for _ in range(dice.count(2, 8))])
        for _ in range(dice.count(1, 6))
    ]
    return Graph(nodes, [Edge("pointer", *pair, "filled", dice.maybe(0.3, "dot")) for pair in spread(dice, nodes)])


def data_flow(words: Words) -> Graph:
    dice = words.dice
    process = dice.pick("circle", "circle", "ellipse")
    nodes = [Node("process", process, f"1.0 {words.action()}")]
    for index in range(dice.count(2, 9)):
        options = (
            ("process", process, f"{index + 2}.0 {words.action()}"),
            ("store", "store", words.noun()),
            ("external", "plain", words.role()),
        )
        nodes.append(Node(*dice.choice(options)))
    pairs = place(nodes, scatter(dice, len(nodes)))
    pairs += [(second, first) for first, second in pairs if dice.chance(0.4)]
    return Graph(nodes, [Edge("flow", *pair, "filled", label=words.noun().lower()) for pair in pairs])


def hierarchy(words: Words) -> Graph:
    """Organisation charts, mind maps and search trees."""
    dice = words.dice
    shape = dice.pick("plain", "plain", "rounded", "stadium", "circle")
    name = words.number if shape == "circle" else dice.pick(words.role, words.noun, words.action)
    nodes = [Node("item", shape, name()) for _ in range(dice.count(4, 20))]
    head = dice.maybe(0.3, "filled")
    edges = [Edge("branch", *pair, head) for pair in place(nodes, tree(dice, len(nodes)))]
    return Graph(nodes, edges, sideways=dice.chance(0.4), aligned=True)


def call_graph(words: Words) -> Graph:
    dice = words.dice
    shape, suffix = dice.pick("plain", "ellipse"), dice.pick("", "", ".h", "()")
    names = distinct(lambda: words.call().split("(")[0], dice.count(3, 20))
    nodes = [Node("function", shape, name + suffix) for name in names]
    pairs = place(nodes, tree(dice, len(nodes)))
    pairs += [
        (first, second)
        for first in nodes
        for second in nodes
        if second.cell[1] > first.cell[1] and (first, second) not in pairs and dice.chance(0.05)
    ]
    return Graph(
        nodes,
        [Edge("call", *pair, "filled") for pair in pairs],
        sideways=dice.chance(0.5),
        routings=("straight", "curved"),
    )
