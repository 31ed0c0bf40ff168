"""Class diagrams as particular tools and communities draw them, and profiles that are as detailed."""

from ..vocabulary import MULTIPLICITIES
from ..words import Words, distinct
from .classifiers import box_count, classes, member_writers, profile, relation
from .graph import Edge, Graph, Node, annotate, nest, place, rows, spread, star, tree, walk

_STEREOTYPES = "DataType", "FeatureType", "Union", "CodeList", "type", "entity", "block", "XSDcomplexType", "service"


def _named_classes(words: Words, count: int) -> list[Node]:
    dice = words.dice
    name, empty = dice.pick(words.type_name, words.noun), dice.pick(0, 0, 0, 1, 2)
    return [Node("class", "box", text, compartments=[[] for _ in range(empty)]) for text in distinct(name, count)]


def _stereotype(words: Words, nodes: list[Node], share: float) -> None:
    dice = words.dice
    names = [dice.pick(words.type_name(), *dice.sample(_STEREOTYPES, 2)) for _ in range(dice.randint(1, 3))]
    if dice.chance(share):
        for node in nodes:
            node.stereotype = dice.maybe(0.92, dice.choice(names))


def _associations(words: Words, nodes: list[Node], kinds: tuple[str, ...]) -> list[Edge]:
    dice = words.dice
    pairs = spread(dice, nodes) + [(node, node) for node in nodes if len(nodes) == 1 or dice.chance(0.08)]
    arrows, named, roles = dice.pick(0, 0.5, 1), dice.pick(0, 0.9, 0.9), dice.pick(0, 0, 0.8)
    keyword = dice.maybe(0.2, f"«{words.noun().lower()}» ")
    edges = []
    for source, target in pairs:
        edge = relation("association" if source is target else dice.choice(kinds), source, target)
        if not edge.head:
            edge.head, edge.label = dice.maybe(arrows, "open"), dice.maybe(named, keyword + words.link())
            edge.head_label = dice.maybe(roles, f"+{words.field()} ") + dice.choice(MULTIPLICITIES)
            edge.tail_label = dice.maybe(0.7, dice.choice(MULTIPLICITIES))
        edges.append(edge)
    return edges


def domain_model(words: Words) -> Graph:
    nodes = _named_classes(words, box_count(words, 14))
    _stereotype(words, nodes, 0.55)
    kinds = (*["association"] * words.dice.pick(1, 4), "composition", "aggregation", "generalization")
    return annotate(words, Graph(nodes, _associations(words, nodes, kinds)))


def taxonomy(words: Words) -> Graph:
    """Trees of generalizations or compositions, which have the outline of a profile."""
    dice = words.dice
    kind = dice.pick("generalization", "generalization", "generalization", "realization", "composition", "aggregation")
    attribute, detailed = member_writers(words)[0], dice.pick(0, 0, 0.5)
    nodes: list[Node] = []
    edges = []
    for group in range(dice.pick(1, 1, 1, 2, 3)):
        members = _named_classes(words, dice.count(2, 11))
        for whole, part in place(members, dice.pick(tree, tree, star)(dice, len(members))):
            edges.append(relation(kind, *((part, whole) if kind.endswith("ization") else (whole, part))))
        for node in members:
            node.cell = (node.cell[0], node.cell[1] + 6 * group)
            if dice.chance(detailed):
                node.compartments = [distinct(attribute, dice.count(1, 5))]
        nodes += members
    _stereotype(words, nodes, 0.65)
    look = dice.maybe(0.3, "Enterprise Architect")
    return annotate(words, Graph(nodes, edges, [], dice.chance(0.15), ("straight", "orthogonal"), look=look))


def data_model(words: Words) -> Graph:
    """Stereotyped data types and numbered enumerations, not always connected."""
    dice = words.dice
    nodes, sign = _named_classes(words, box_count(words, 10)), dice.pick("", "+ ", "+")
    _stereotype(words, nodes, 1)
    edges = _associations(words, nodes, ("association", "composition", "generalization", "dependency"))
    for node in nodes:
        if dice.chance(0.3):
            node.kind, node.stereotype = "enumeration", dice.pick("enumeration", "Enumeration")
            lines = [f"{name} = {index}" for index, name in enumerate(distinct(words.state, dice.randint(2, 8)))]
        else:
            lines = [
                words.typed(name, words.type_name()) + dice.maybe(0.3, " [0..1]")
                for name in distinct(words.field, dice.count(1, 8))
            ]
        node.compartments = [[sign + line for line in lines], *node.compartments[:1]]
    return Graph(nodes, edges if dice.chance(0.7) else [], look=dice.maybe(0.5, "Enterprise Architect"))


def ecore(words: Words) -> Graph:
    dice = words.dice
    nodes = _named_classes(words, box_count(words, 12))
    for node in nodes:
        types = "EString", "EString", "EInt", "EBoolean", "EDate"
        lines = [f"{name} : {dice.choice(types)}" for name in distinct(words.field, dice.count(len(nodes) < 3, 4))]
        node.icon, node.compartments, node.marks = "table", [lines], dict.fromkeys(lines, "field")
    edges = _associations(words, nodes, ("composition", "composition", "association", "generalization"))
    for edge in edges:
        if edge.kind != "generalization":
            edge.head, edge.head_label, edge.tail_label = "open", "", ""
            edge.label = f"[{dice.pick('0..*', '0..1', '1..1', '1..*')}] {words.noun().lower()}"
    return Graph(nodes, edges, routings=("orthogonal", "orthogonal", "straight"), look="Ecore")


def class_designer(words: Words) -> Graph:
    """Classes that a development environment has read from code."""
    dice = words.dice
    graph, kept = classes(words), dice.pick(0.2, 1, 1)
    graph.look = dice.pick("Visual Studio", "Visual Studio", "IntelliJ", "IntelliJ light")
    graph.edges = [edge for edge in graph.edges if dice.chance(kept)]
    for node in walk(graph.nodes):
        if node.shape != "box":
            continue
        node.stereotype, parts = "", [distinct(words.field, dice.count(1, 12)), distinct(words.call, dice.count(1, 8))]
        node.marks = dict.fromkeys(parts[0], dice.pick("field", "disc")) | dict.fromkeys(parts[1], "cube")
        if graph.look == "Visual Studio":
            titles = dice.pick("Fields", "Properties"), "Methods"
            node.badge, node.marks = "chevrons", node.marks | dict.fromkeys(titles, "band")
            node.compartments = [[title, *part] for title, part in zip(titles, parts, strict=True) if dice.chance(0.75)]
        else:
            node.icon, node.marks = "disc", {}
            node.compartments = [[f"{line}\t{words.type_name()}" for line in part] for part in parts]
    return graph


def doxygen(words: Words) -> Graph:
    dice = words.dice
    nodes, usage = _named_classes(words, dice.count(2, 16)), dice.pick(0, 0.4)
    for node in nodes:
        node.compartments = [
            [f"+ {name}" for name in distinct(member, dice.count(0, 9))] for member in (words.field, words.call)
        ]
    edges = [
        relation("aggregation", child, parent, f"+{words.field()}")
        if dice.chance(usage)
        else relation("generalization", child, parent)
        for parent, child in place(nodes, tree(dice, len(nodes)))
    ]
    return Graph(nodes, edges, routings=("straight", "curved"), look="Doxygen")


def packaged_classes(words: Words) -> Graph:
    dice = words.dice
    attribute, operation = member_writers(words)
    folders = [Node("package", "folder", words.module()) for _ in range(dice.count(1, 5))]
    pairs = []
    for folder in folders:
        pairs += nest(dice, folder, _named_classes(words, dice.count(2, 5)))
        for node in folder.children:
            node.compartments = [distinct(attribute, dice.count(0, 5)), distinct(operation, dice.count(1, 5))]
    pairs += [(first.children[-1], second.children[0]) for first, second in place(folders, rows(dice, len(folders)))]
    kinds = "association", "generalization", "realization", "composition", "dependency"
    return annotate(words, Graph(folders, [relation(dice.choice(kinds), *pair) for pair in pairs]))


def analysis_classes(words: Words) -> Graph:
    dice = words.dice
    shapes = dice.pick(("entity",), ("control",), ("boundary", "control", "entity"))
    nodes = _named_classes(words, dice.count(3, 14))
    for node in nodes:
        node.shape = dice.choice(shapes)
        node.compartments = [distinct(words.field if node.shape == "entity" else words.call, dice.count(1, 6))]
    edges = _associations(words, nodes, ("association", "association", "composition", "generalization"))
    return Graph(nodes, edges, routings=("straight",))


def detailed_profile(words: Words) -> Graph:
    dice = words.dice
    graph, attribute = profile(words), member_writers(words)[0]
    for node in walk(graph.nodes):
        if node.kind == "stereotype" and dice.chance(0.55):
            node.compartments = [distinct(lambda: attribute() + dice.maybe(0.4, " [*]"), dice.randint(4, 12))]
    return graph
