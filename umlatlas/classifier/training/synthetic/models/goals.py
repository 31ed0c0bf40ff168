"""iStar goal models: actors, what they want, and whom they depend on."""

from itertools import pairwise

from ..words import Words, distinct
from .graph import Edge, Graph, Node, place, tree, walk

ACTORS = "actor", "agent", "role"
BOUNDARIES = "actor_boundary", "actor_ring"
SHAPES = {"goal": "stadium", "task": "hexagon", "resource": "plain", "quality": "cloud"}


def _element(words: Words, kind: str) -> Node:
    names = {"goal": f"{words.noun()} {words.state().lower()}", "task": words.action(), "quality": words.state()}
    name = names.get(kind, words.noun()) + words.dice.maybe(0.3, f" {words.link()} {words.noun().lower()}")
    return Node(kind, SHAPES[kind], name)


def _contribution(words: Words, source: Node, quality: Node) -> Edge:
    return Edge("contribution", source, quality, "open", label=words.dice.pick("help", "make", "hurt", "break"))


def _rationale(words: Words, actor: Node, boundary: str) -> list[Edge]:
    dice = words.dice
    count = dice.count(3, 11)
    plan = tree(dice, count)
    parents = {parent for parent, _ in plan[1]}
    kinds = [dice.pick("goal", "task") if index in parents else dice.pick("quality", *SHAPES) for index in range(count)]
    actor.shape, actor.children = boundary, [_element(words, kind) for kind in kinds]
    arrow = dice.pick("filled_triangle", "filled_triangle", "filled", "open", "triangle")
    refinements = {node: dice.pick(("and_refinement", "tee"), ("or_refinement", arrow)) for node in actor.children}
    edges = []
    for parent, child in place(actor.children, plan):
        if child.kind == "quality" and dice.chance(0.35):
            edges.append(Edge("qualification", child, parent, dashed=True))
        elif child.kind == "quality":
            sources = {parent: 0, dice.choice(actor.children): 0}
            edges += [_contribution(words, source, child) for source in sources if source is not child]
        else:
            kind, head = ("needed_by", "dot") if child.kind == "resource" else refinements[parent]
            edges.append(Edge(kind, child, parent, head))
    return edges


def istar(words: Words) -> Graph:
    dice = words.dice
    opened, boundary = dice.pick(0, 0.6, 1, 1), dice.choice(BOUNDARIES)
    names = distinct(words.role, dice.pick(1, 1, 2) if opened == 1 else dice.count(2, 3))
    actors = [Node(dice.pick("actor", "actor", "actor", "agent", "agent", "role"), "circle", name) for name in names]
    edges = [edge for actor in actors if dice.chance(opened) for edge in _rationale(words, actor, boundary)]
    nodes = actors[:]
    for index, actor in enumerate(actors):
        actor.cell = (2 * index, 0)
    for left, right in pairwise(actors):
        dependums = [_element(words, dice.choice(list(SHAPES))) for _ in range(dice.count(2, 6))]
        nodes.append(Node("group", "group", cell=(left.cell[0] + 1, 0), children=dependums))
        for row, dependum in enumerate(dependums):
            dependum.cell = (0, row)
            depender, dependee = (dice.choice(end.children or [end]) for end in dice.sample([left, right], 2))
            edges += [
                Edge("dependency", *ends, middle="dependency") for ends in ((depender, dependum), (dependum, dependee))
            ]
    for actor in actors:
        for row in dice.some({-1: 0.6, 1: 0.6}) if not actor.children else ():
            nodes.append(kin := Node(dice.choice(ACTORS), "circle", words.role(), (actor.cell[0], row)))
            label = dice.pick("is-a", "participates-in", "ISA")
            edges.append(Edge("actor_link", kin, actor, dice.pick("open", "filled"), label=label))
    goal = dice.pick("stadium", "stadium", "stadium", "ellipse", "ellipse", "rounded")
    for node in walk(nodes):
        node.shape = goal if node.kind == "goal" else node.shape
    look = dice.weighted({"piStar": 5, "OpenOME": 0.7, "": 3})
    return Graph(
        nodes, edges, routings=("straight", "curved", "loose", "spline"), spacing=dice.uniform(0.45, 1), look=look
    )
