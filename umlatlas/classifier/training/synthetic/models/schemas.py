"""Database schemas that have the compartments of class diagrams."""

from ..words import Words, distinct
from .classifiers import box_count, tables
from .graph import Edge, Graph, Node, place, scatter, spread


def _entities(words: Words, count: int) -> list[Node]:
    spell, nodes = words.dice.pick(str.upper, str.upper, str.title), []
    for name in distinct(words.noun, count):
        lines = distinct(words.field, words.dice.count(1, 7))
        nodes.append(Node("entity", "box", spell(name), compartments=[lines], marks={lines[0]: "underline"}))
    return nodes


def relational(words: Words) -> Graph:
    dice = words.dice
    nodes = _entities(words, max(2, box_count(words, 12)))
    sign, head, from_rows = dice.pick("#", "#", "", "id_"), dice.pick("filled", "filled", "open"), dice.chance(0.7)
    edges = []
    for parent, child in spread(dice, nodes):
        key = sign + parent.compartments[0][0]
        child.compartments[0].append(key)
        child.marks[key] = dice.maybe(0.4, "underline")
        edges.append(Edge("reference", child, parent, head, member=key if from_rows else ""))
    return Graph(nodes, edges)


def merise(words: Words) -> Graph:
    dice = words.dice
    nodes = _entities(words, dice.count(2, 8))
    pairs, shape = place(nodes, scatter(dice, len(nodes))), dice.pick("stadium", "stadium", "rounded", "ellipse")
    for node in nodes:
        node.cell = (2 * node.cell[0], 2 * node.cell[1])
    edges = []
    for first, second in pairs:
        cell = ((first.cell[0] + second.cell[0]) / 2, (first.cell[1] + second.cell[1]) / 2)
        if dice.chance(0.2):
            nodes.append(Node("constraint", "circle", dice.pick("DF", "CIF", "XT"), cell))
        else:
            carried = [] if shape == "ellipse" else [distinct(words.field, dice.randint(0, 1)) or [" "]]
            nodes.append(Node("relationship", shape, words.link().upper(), cell, compartments=carried))
        edges += [Edge("role", end, nodes[-1], label=dice.pick("0,N", "1,N", "1,1", "0,1")) for end in (first, second)]
    return Graph(nodes, edges, routings=("straight",), aligned=True)


def keyed_tables(words: Words) -> Graph:
    """Tables as database tools show them, with an icon for each key."""
    dice = words.dice
    graph, plain, indexed = tables(words), dice.pick("lozenge", "lozenge", "blank"), dice.chance(0.4)
    for node in graph.nodes:
        columns = [line.split("\t", 1) for lines in node.compartments for line in lines]
        node.icon, node.compartments = "table", [[text for _, text in columns]]
        node.marks = {text: "key" if key else plain for key, text in columns}
        if indexed:
            node.compartments.append(["Indexes\t"])
            node.marks["Indexes\t"] = "band"
    graph.look = dice.maybe(0.6, "MySQL Workbench")
    return graph
