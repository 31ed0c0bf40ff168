"""Diagrams that borrow UML's boxes and line ends without being UML."""

from ..words import Words, distinct
from .classifiers import box_count, relation
from .graph import Edge, Graph, Node, nest, place, rows, scatter, spread

_ARCHIMATE = (
    ("rounded", "pill"), ("rounded", "arrow"), ("rounded", "chevrons"), ("stadium", "pill"), ("plain", "cube"),
    ("plain", "table"), ("plain", "disc"), ("plain", "pill"), ("octagon", "pill"), ("octagon", "disc"),
)  # fmt: skip
_C_TYPES = "int ", "char *", "void *", "size_t ", "uint32_t ", "struct node *", "unsigned long "


def archimate(words: Words) -> Graph:
    dice = words.dice
    nesting, name = dice.pick(0, 0, 0.7), dice.pick(words.action, words.noun, words.machine)

    def element() -> Node:
        shape, badge = dice.choice(_ARCHIMATE)
        return Node(badge, shape, name(), badge=badge)

    nodes = [element() for _ in range(box_count(words, 4 if nesting else 14))]
    edges = []
    for pair in spread(dice, nodes):
        kind = dice.pick("realization", "realization", "generalization", "composition", "aggregation", "dependency")
        edges.append(dice.pick(relation(kind, *pair), Edge("serving", *pair, "filled", dice.maybe(0.3, "dot"))))
    for node in nodes:
        if dice.chance(nesting):
            node.shape = dice.pick("plain", "plain", "rounded", "folder")
            nest(dice, node, [element() for _ in range(dice.count(1, 4))])
    return Graph(nodes, edges)


def structs(words: Words) -> Graph:
    dice = words.dice
    typed, prefix, nodes = dice.pick(0, 1, 1), dice.maybe(0.5, "struct "), []
    for _ in range(dice.count(2, 7)):
        fields = [dice.maybe(typed, dice.choice(_C_TYPES)) + name for name in distinct(words.field, dice.count(2, 8))]
        title = prefix + words.identifier(words.noun())
        nodes.append(Node("cells", "cells", compartments=[[line] for line in (title, *fields)]))
    tail = dice.maybe(0.3, "dot")
    edges = [
        Edge("pointer", source, target, "filled", tail, member=dice.choice(source.compartments[1:])[0])
        for source, target in spread(dice, nodes)
    ]
    return Graph(nodes, edges)


def layers(words: Words) -> Graph:
    """Plain boxes inside plain boxes."""
    dice = words.dice
    shape, name = dice.pick("plain", "plain", "rounded"), dice.pick(words.module, words.machine, words.type_name)

    def block(depth: int) -> Node:
        node = Node(f"level_{depth}", shape, name())
        if dice.chance(1 - 0.65 * depth):
            nest(dice, node, [block(depth + 1) for _ in range(dice.count(1, 5))])
        return node

    nodes, linked = [block(0) for _ in range(dice.count(1, 4))], dice.chance(0.5)
    pairs = place(nodes, rows(dice, len(nodes)))
    return Graph(nodes, [Edge("arrow", *pair, "filled") for pair in pairs if linked])


def doodle(words: Words) -> Graph:
    dice = words.dice
    named, shape = dice.pick(0, 0, 1), dice.pick("plain", "plain", "plain", "rounded")
    nodes = [Node("block", shape, dice.maybe(named, words.noun())) for _ in range(dice.randint(1, 3))]
    head = dice.pick("open", "open", "filled", "")
    edges = [Edge("arrow", *pair, head) for pair in place(nodes, scatter(dice, len(nodes)))]
    return Graph(nodes, edges, look=dice.pick("pen and paper", "pen and paper", "whiteboard", ""))


def panels(words: Words) -> Graph:
    """Menus, property sheets and small tables, which a screenshot shows as ruled boxes of text."""
    dice = words.dice
    is_menu, ticks = dice.chance(0.45), dice.pick(("",), ("blank", "blank", "field", "disc"))
    value = dice.pick(words.value, words.action)

    def entry() -> str:
        if is_menu:
            return words.action() + dice.pick("\t", "\t", "...\t", f"\tCtrl+{dice.choice('ASDFNOP')}")
        return f"{words.field()}\t{value()}"

    nodes = []
    for _ in range(1 if is_menu else dice.count(1, 5)):
        groups = [distinct(entry, dice.count(1, 7)) for _ in range(dice.randint(2, 4))]
        marks = {line: dice.choice(ticks) for group in groups for line in group}
        marks[dice.choice(groups)[0]] = "band"
        nodes.append(Node("panel", "plain", dice.maybe(1 - is_menu, words.noun()), compartments=groups, marks=marks))
    place(nodes, rows(dice, len(nodes)))
    return Graph(nodes, [], aligned=True, spacing=0.3, look=dice.pick("draw.io", "print", "IntelliJ", "Papyrus"))
