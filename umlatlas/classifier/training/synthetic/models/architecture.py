"""Nested structure: packages, components, deployments and composite structures."""

from ..vocabulary import MULTIPLICITIES, STORES
from ..words import Words, distinct, pascal
from .classifiers import relation
from .graph import Edge, Graph, Node, annotate, nest, place, rows, spread


def packages(words: Words) -> Graph:
    dice = words.dice
    nesting, contents = dice.pick(0, 0.4, 0.9), dice.pick("", "", "", "boxes", "list")
    pairs = []

    def package(depth: int) -> Node:
        node = Node("package", "folder", words.module())
        if depth < 2 and dice.chance(nesting / (1 + 3 * depth)):
            pairs.extend(nest(dice, node, [package(depth + 1) for _ in range(dice.count(1, 6))]))
        elif contents == "boxes" and depth == 0:
            nest(dice, node, [Node("class", "box", words.type_name()) for _ in range(dice.count(1, 4))])
        elif contents == "list":
            node.compartments = [[f"+ {name}" for name in distinct(words.type_name, dice.randint(1, 4))]]
        return node

    nodes = [package(0) for _ in range(dice.count(2, 5 if nesting else 12))]
    pairs += spread(dice, nodes)
    named = dice.pick(0, 0, 0.8)
    edges = [
        relation("dependency", *pair, dice.maybe(named, f"«{dice.pick('import', 'use', 'access', 'merge')}»"))
        for pair in pairs
    ]
    if dice.chance(0.25):
        nodes = [Node("package", "folder", words.module(), children=nodes)]
    return annotate(words, Graph(nodes, edges))


def _stubs(words: Words, markers: tuple[str, ...], most: int) -> list[tuple[str, str]]:
    return [
        (words.dice.choice(markers), words.dice.maybe(0.7, words.field())) for _ in range(words.dice.randint(0, most))
    ]


def components(words: Words) -> Graph:
    dice = words.dice
    stereotype, nesting = dice.pick("", "", "component"), dice.pick(0, 0, 0.4, 0.8)
    name, port = dice.pick(words.type_name, words.module), dice.maybe(0.3, "port")
    holder, assembled, most_stubs = (
        dice.pick("component", "component", "folder", "box"),
        dice.pick(0, 0.6, 1, 1),
        dice.pick(0, 0, 1),
    )

    def component() -> Node:
        return Node(
            "component",
            "component",
            name(),
            stereotype=stereotype,
            stubs=_stubs(words, ("ball", "ball", "socket"), most_stubs),
        )

    nodes = [component() for _ in range(dice.count(2, 4 if nesting else 12))]
    pairs = spread(dice, nodes)
    for node in nodes:
        if dice.chance(nesting):
            node.shape, node.stereotype = holder, dice.maybe(0.5, "subsystem")
            pairs += nest(dice, node, [component() for _ in range(dice.count(1, 5))])
    if len(nodes) > 3 and not nodes[-1].children and dice.chance(0.3):
        nodes[-1].kind, nodes[-1].shape, nodes[-1].name = "database", "cylinder", dice.choice(STORES)
    named = dice.pick(0, 0.9)
    edges = [
        Edge("assembly", *pair, port, port, label=dice.maybe(named, "I" + pascal(words.noun())), middle="assembly")
        if dice.chance(assembled)
        else relation("dependency", *pair, dice.maybe(named / 2, "«use»"))
        for pair in pairs
    ]
    return annotate(words, Graph(nodes, edges))


def deployment(words: Words) -> Graph:
    dice = words.dice
    stereotyped, filled = dice.pick(0, 1, 1), dice.pick(0, 0.8, 1, 1)
    contents = dice.pick(("artifact",), ("component",), ("artifact", "component", "cylinder"), ("box", "component"))
    pairs = []

    def content() -> Node:
        shape = dice.choice(contents)
        file = pascal(words.noun()).lower() + dice.pick(".jar", ".war", ".exe", ".py", ".xml")
        name = {"artifact": file, "cylinder": dice.choice(STORES)}.get(shape, words.type_name())
        return Node(
            shape, shape, name, stereotype=dice.maybe(stereotyped * (shape in ("artifact", "component")), shape)
        )

    def machine(depth: int) -> Node:
        stereotype = dice.maybe(
            stereotyped, dice.pick("executionEnvironment", "OS", "container") if depth else "device"
        )
        node = Node("node", "cube", words.machine(), stereotype=stereotype)
        if dice.chance(filled):
            inner = [
                machine(depth + 1) if dice.chance(0.3 - 0.15 * depth) else content() for _ in range(dice.count(1, 3))
            ]
            pairs.extend(nest(dice, node, inner))
        return node

    nodes = [machine(0) for _ in range(dice.count(2, 6 if filled else 9))]
    head, named, form = dice.pick("", "", "", "open", "filled"), dice.pick(0, 0.9, 0.9), dice.pick("{}", "«{}»")
    edges = [
        Edge("path", *pair, head, label=dice.maybe(named, form.format(words.protocol())))
        for pair in spread(dice, nodes)
    ]
    edges += [relation("dependency", *pair) for pair in pairs if dice.chance(0.4)]
    return annotate(words, Graph(nodes, edges))


def _part(words: Words) -> Node:
    name = words.typed(words.dice.maybe(0.75, words.identifier(words.noun().lower())), words.type_name())
    multiplicity = words.dice.maybe(0.3, f" [{words.dice.choice(MULTIPLICITIES)}]")
    return Node("part", "box", name + multiplicity, dashed=words.dice.chance(0.1))


def structured_classifier(words: Words) -> Graph:
    dice = words.dice
    port, named = dice.pick("port", "port", "port", "port", "flow_port", ""), dice.pick(0, 0.4, 0.9)
    assembled, empty_compartment = dice.pick(0, 0, 0, 0.5), dice.chance(0.4)
    wholes, edges = [], []

    def connector(source: Node, target: Node) -> Edge:
        middle, label = dice.maybe(assembled, "assembly"), dice.maybe(named, words.field())
        return Edge("connector", source, target, port, port, head_label=label, middle=middle)

    for _ in range(dice.pick(1, 1, 1, 1, 2)):
        whole = Node("class", "box", words.type_name(), stereotype=dice.maybe(0.15, "block"), compartments=[[]])
        parts = [_part(words) for _ in range(dice.count(1 if port else 2, 7))]
        edges += [connector(*pair) for pair in nest(dice, whole, parts)]
        for part in parts:
            part.compartments = [[]] if empty_compartment else []
            part.stubs = _stubs(words, (port,), 1) if port else []
            if port and dice.chance(0.4):
                edges.append(connector(part, whole))
            if dice.chance(0.05):
                edges += [connector(*pair) for pair in nest(dice, part, [_part(words), _part(words)])]
        if dice.chance(0.25):
            whole.shape, whole.stereotype, whole.compartments = (
                "frame",
                dice.pick("ibd [block]", "composite structure", "class"),
                [],
            )
        else:
            whole.stubs = _stubs(words, ("port", "port_ball", "port_socket"), 3 if port else 0)
        wholes.append(whole)
    edges += [connector(*pair) for pair in place(wholes, rows(dice, len(wholes)))]
    return annotate(words, Graph(wholes, edges, routings=("orthogonal", "orthogonal", "straight")))


def collaboration(words: Words) -> Graph:
    dice = words.dice
    oval = Node("collaboration", "ellipse", words.action(), dashed=True)
    roles = [_part(words) for _ in range(dice.count(2, 5))]
    if dice.chance(0.5):
        edges = [Edge("connector", *pair, label=dice.maybe(0.3, words.link())) for pair in nest(dice, oval, roles)]
        return Graph([oval], edges)
    around = dice.sample([(-1, 0), (1, 0), (0, -1), (0, 1), (-1, 1), (1, -1)], len(roles))
    for role, cell in zip(roles, around, strict=True):
        role.cell, role.name = cell, words.type_name()
        role.compartments = [distinct(words.field, 2)] if dice.chance(0.3) else []
    dashed, head = dice.chance(0.6), dice.maybe(0.3, "open")
    edges = [Edge("binding", oval, role, head, dashed=dashed, label=words.role().lower()) for role in roles]
    return Graph([oval, *roles], edges)
