"""Boxes with compartments: classes, objects, profiles, and the database tables that resemble them."""

from collections.abc import Callable

from ..vocabulary import COLUMN_TYPES, METACLASSES, MULTIPLICITIES, TYPES
from ..words import Words, distinct, pascal
from .graph import Edge, Graph, Node, annotate, place, rows, spread, tree

# kind: (marker at the source, marker at the target, dashed)
RELATIONS = {
    "association": ("", "", False),
    "generalization": ("", "triangle", False),
    "realization": ("", "triangle", True),
    "aggregation": ("diamond", "", False),
    "composition": ("filled_diamond", "", False),
    "dependency": ("", "open", True),
    "extension": ("", "filled_triangle", False),
}


def relation(kind: str, source: Node, target: Node, label: str = "") -> Edge:
    tail, head, dashed = RELATIONS[kind]
    return Edge(kind, source, target, head, tail, dashed, label)


def box_count(words: Words, most: int) -> int:
    return words.dice.randint(1, 3) if words.dice.chance(0.3) else words.dice.count(3, most)


def member_writers(words: Words) -> tuple[Callable[[], str], Callable[[], str]]:
    dice = words.dice
    signs = dice.pick(("",), ("+", "-", "-", "#"), ("+ ", "- "), ("+",))
    order = dice.pick("uml", "uml", "uml", "java", "bare")

    def member(name: str, types: tuple[str, ...]) -> str:
        kind = dice.choice(types)
        return dice.choice(signs) + {"uml": words.typed(name, kind), "java": f"{kind} {name}", "bare": name}[order]

    return lambda: member(words.field(), TYPES), lambda: member(words.call(), TYPES + ("void",) * 8)


def classes(words: Words) -> Graph:
    dice = words.dice
    attribute, operation = member_writers(words)
    count = box_count(words, 20)
    most_attributes, most_operations = dice.pick(
        (4, 4), (7, 9), (2, 3), (5, 0), (1, 5), (0, 0) if count > 3 else (9, 14)
    )
    keeps_empty = count < 3 or dice.chance(0.7)
    stereotypes = dice.pick(*[("",)] * 10, ("Java Class",), ("entity", "control", "boundary"), ("block",))
    nodes = []
    for name in distinct(words.type_name, count):
        kind = dice.weighted({"class": 12, "interface": 2, "enumeration": 0.7})
        attributes = distinct(attribute, dice.randint(count == 1, most_attributes) if kind == "class" else 0)
        operations = distinct(operation, dice.randint(0, most_operations))
        compartments = [part for part in (attributes, operations) if part or keeps_empty]
        if kind == "enumeration":
            compartments = [distinct(lambda: words.state().upper(), dice.randint(2, 5))]
        nodes.append(
            Node(
                kind,
                "box",
                name,
                stereotype=dice.choice(stereotypes) if kind == "class" else kind,
                compartments=compartments,
            )
        )
    weights = {"association": 5.0, "generalization": dice.pick(1, 4, 20), "aggregation": 1.5, "composition": 2}
    detail, arrows = dice.pick(0, 0.4, 0.9), dice.pick(0, 0.5, 1)
    edges = []
    for first, second in spread(dice, nodes):
        kind = dice.weighted(weights | {"dependency": 1.5, "realization": 20 * (first.kind == "interface")})
        edge = relation(kind, *((second, first) if kind in ("generalization", "realization") else (first, second)))
        if kind in ("association", "aggregation", "composition"):
            edge.head, edge.label = dice.maybe(arrows, "open"), dice.maybe(detail / 2, words.link())
            edge.head_label, edge.tail_label = (dice.maybe(detail, dice.choice(MULTIPLICITIES)) for _ in range(2))
        edges.append(edge)
    if count > 3 and dice.chance(0.12):
        nodes = [Node("package", "folder", words.module(), children=nodes)]
    return annotate(words, Graph(nodes, edges))


def objects(words: Words) -> Graph:
    dice = words.dice
    count, underlined = box_count(words, 18), dice.chance(0.88)
    most_slots = dice.pick(0, 2, 3, 4, 6) if underlined and count > 2 else dice.randint(2, 6)
    equals, sign = dice.pick(" = ", " = ", "="), dice.pick("", "", "", "-", "+ ")
    types = [(words.type_name(), distinct(words.field, dice.randint(most_slots > 0, most_slots))) for _ in range(5)]
    nodes = []
    for index in range(count):
        kind, fields = dice.choice(types)
        name = words.typed(dice.pick(f"{kind.lower()}{index + 1}", f"{kind[0].lower()}{index + 1}", ""), kind)
        slots = [f"{sign}{field}{equals}{words.value()}" for field in fields]
        nodes.append(Node("object", "box", name, compartments=[slots] if slots else [], underlined=underlined))
    kind, named, head = (
        dice.pick(*["association"] * 6, "composition", "aggregation"),
        dice.pick(0, 0, 0.9),
        dice.maybe(0.25, "open"),
    )
    tail = RELATIONS[kind][0]
    edges = [Edge("link", *pair, head, tail, label=dice.maybe(named, words.link())) for pair in spread(dice, nodes)]
    return annotate(words, Graph(nodes, edges))


def profile(words: Words) -> Graph:
    dice = words.dice
    spell, keeps_empty = dice.pick(str.lower, str.title), dice.chance(0.35)
    attribute, _ = member_writers(words)
    tagged, required, prefix = dice.pick(0.2, 0.6, 0.9), dice.pick(0, 0, 0.4), dice.pick("", "", "", "UML::")
    nodes: list[Node] = []
    edges = []
    groups, left, upside_down = dice.count(1, 8), 0.0, dice.pick(1, 1, 1, -1)
    per_row = dice.randint(3, 8)
    for group, metaclass in enumerate(dice.sample(METACLASSES, groups)):
        members = [Node("metaclass", "box", prefix + metaclass, stereotype=spell("metaclass"))]
        for name in distinct(words.type_name, dice.count(1, 7 if groups < 3 else 3)):
            tags = distinct(attribute, dice.count(1, 5) if dice.chance(tagged) else 0)
            compartments = [tags] if tags or keeps_empty else []
            members.append(Node("stereotype", "box", name, stereotype=spell("stereotype"), compartments=compartments))
        for parent, child in spread(dice, members) if groups == 1 else place(members, tree(dice, len(members))):
            if parent.kind == "metaclass":
                edges.append(relation("extension", child, parent, dice.maybe(required, "{required}")))
            else:
                edges.append(relation("generalization", child, parent))
        left = left if group % per_row else 0
        for node in members:
            node.cell = (node.cell[0] + left, upside_down * (node.cell[1] + 4 * (group // per_row)))
        left = max(node.cell[0] for node in members) + 1
        nodes += members
    if dice.chance(0.3):
        literals = [distinct(words.state, dice.randint(2, 5))]
        nodes.append(
            Node("enumeration", "box", words.type_name(), (left, nodes[-1].cell[1]), spell("enumeration"), literals)
        )
    if dice.chance(0.35):
        nodes = [Node("profile", "folder", words.noun(), stereotype="profile", children=nodes)]
    return annotate(words, Graph(nodes, edges, sideways=dice.chance(0.2), routings=("straight", "orthogonal")))


def tables(words: Words) -> Graph:
    dice = words.dice
    spell, typed = dice.pick(str.lower, str.upper, pascal), dice.chance(0.7)
    key_compartment = dice.chance(0.55)

    def column(name: str, key: str = "") -> str:
        return "\t".join((key, name, dice.choice(COLUMN_TYPES) if typed else ""))

    nodes = []
    for name in distinct(lambda: spell(words.noun()).replace(" ", "_"), box_count(words, 14)):
        keys = [column(f"{name.lower()}_id", "PK")]
        columns = [column(field) for field in distinct(words.field, dice.count(1, 9))]
        nodes.append(Node("table", "box", name, compartments=[keys, columns] if key_compartment else [keys + columns]))
    ends = dice.pick(
        *[(("one", "only_one", "zero_or_one"), ("many", "one_or_many", "zero_or_many"))] * 4,
        (("filled",), ("",)),
        (("",), ("dot",)),
    )
    named, dashed = dice.pick(0, 0, 0.9), dice.pick(0, 0, 0.7)
    edges = []
    for parent, child in place(nodes, rows(dice, len(nodes))) if dice.chance(0.3) else spread(dice, nodes):
        child.compartments[-1].append(column(f"{parent.name.lower()}_id", "FK"))
        tail, head = map(dice.choice, ends)
        edges.append(
            Edge("relationship", parent, child, head, tail, dice.chance(dashed), dice.maybe(named, words.link()))
        )
    return Graph(nodes, edges, routings=("orthogonal", "orthogonal", "orthogonal", "straight", "curved"))
