"""Object diagrams that depart from the standard, and communication diagrams drawn with few means."""

from ..words import Words, distinct
from .behaviour import communication
from .classifiers import box_count
from .graph import Edge, Graph, Node, annotate, place, scatter, spread, star, tree


def informal_objects(words: Words) -> Graph:
    dice = words.dice
    count, underlined = box_count(words, 16), dice.chance(0.45)
    most = dice.pick(3, 5, 8, 14, 0 if underlined else 4)
    sign, equals = dice.pick("", "", "- ", "-", "+ "), dice.pick(": ", ": ", " : ", " = ")
    quote, empty = dice.pick('"', ""), dice.chance(0.4)
    nodes = []
    for index in range(count):
        kind = words.type_name()
        name = words.typed(dice.pick(f"{kind}{index + 1}", words.noun(), words.noun().lower(), ""), kind)
        slots = [
            sign + field + equals + (words.action() if dice.chance(0.15) else words.value().replace('"', quote))
            for field in distinct(words.field, dice.count(min(most, 2 * (count < 4 or index % 3 == 0)), most))
        ]
        nodes.append(Node("object", "box", name, compartments=[slots] if slots or empty else [], underlined=underlined))
    head, tail = dice.pick("", "", "open", "filled"), dice.pick("", "", "", "filled_diamond", "diamond")
    named, kept = dice.pick(0, 0.9), dice.pick(0, 1, 1, 1, 1, 1, 1)
    edges = [
        Edge("link", *pair, head, dice.maybe(0.6, tail), label=dice.maybe(named, words.link()))
        for pair in place(nodes, dice.pick(scatter, scatter, tree, star)(dice, count))
        if dice.chance(kept)
    ]
    return annotate(words, Graph(nodes, edges))


def referring_objects(words: Words) -> Graph:
    """Each reference is an arrow that leaves its slot."""
    dice = words.dice
    nodes = [Node("object", "box", words.instance(), underlined=True) for _ in range(dice.count(2, 9))]
    head, edges = dice.pick("filled", "filled", "open"), []
    for source, target in place(nodes, tree(dice, len(nodes))):
        slot = f"{words.field()} =      "
        source.compartments = [[*(line for lines in source.compartments for line in lines), slot]]
        edges.append(Edge("link", source, target, head, member=slot))
    for node in nodes:
        if not node.compartments and dice.chance(0.4):
            node.compartments = [[f"{words.field()} = {words.value()}"]]
    return Graph(nodes, edges, sideways=True)


def sparse_communication(words: Words) -> Graph:
    graph = communication(words)
    for edge in graph.edges:
        del edge.messages[words.dice.randint(1, 2) :]
    graph.look, graph.spacing = words.dice.pick("Umbrello", "StarUML", "Rational Rose", ""), words.dice.uniform(1, 1.5)
    return graph


def arrowed_communication(words: Words) -> Graph:
    """Each numbered message is an arrow of its own, as in tools that have no links."""
    dice = words.dice
    name, phrase = dice.pick(words.instance, words.role, words.type_name), dice.pick(words.call, words.action)
    nodes = [Node("lifeline", "box", text) for text in distinct(name, dice.count(3, 6))]
    pairs = []
    for source, target in spread(dice, nodes):
        pairs += [(source, target), *dice.some({(target, target): 0.2, (target, source): 0.6})]
    head = dice.pick("filled", "open")
    edges = [Edge("message", *pair, head, label=f"{number}: {phrase()}") for number, pair in enumerate(pairs, 1)]
    return Graph(nodes, edges, routings=("curved", "curved", "straight"), spacing=1.3)
