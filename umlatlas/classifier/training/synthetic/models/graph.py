"""Nodes on a coarse grid, and edges between them. Programs that do their own layout ignore the grid."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..dice import Dice
from ..words import Words
from .interactions import Interaction

Cell = tuple[float, float]
Plan = tuple[list[Cell], list[tuple[int, int]]]
LANE_COLUMNS = 3


@dataclass(eq=False)
class Node:
    kind: str
    shape: str
    name: str = ""
    cell: Cell = (0, 0)
    stereotype: str = ""
    compartments: list[list[str]] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)
    underlined: bool = False
    dashed: bool = False
    stubs: list[tuple[str, str]] = field(default_factory=list)
    """Ports and interfaces that lead nowhere, as (marker, name)."""
    inset: Interaction | None = None
    icon: str = ""
    badge: str = ""
    """`icon` stands before the name, `badge` in the top right corner."""
    marks: dict[str, str] = field(default_factory=dict)
    """For a compartment's line: an icon, "underline" or "band"."""
    subtitle: str = ""


@dataclass(eq=False)
class Edge:
    kind: str
    source: Node
    target: Node
    head: str = ""
    tail: str = ""
    dashed: bool = False
    label: str = ""
    head_label: str = ""
    tail_label: str = ""
    middle: str = ""
    messages: list[tuple[str, bool]] = field(default_factory=list)
    """Texts beside the link, each with whether it travels from source to target."""
    member: str = ""
    """The line of the source's compartments that the edge leaves from."""


@dataclass
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    lanes: list[str] = field(default_factory=list)
    sideways: bool = False
    routings: tuple[str, ...] = ("orthogonal", "orthogonal", "straight", "straight", "curved")
    aligned: bool = False
    spacing: float = 1
    look: str = ""


def walk(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def scatter(dice: Dice, count: int) -> Plan:
    """Cells that grow outwards from one, and (earlier, later) pairs of neighbours that join them all."""
    cells: list[Cell] = [(0, 0)]
    links = []
    steps = [(1, 0), (-1, 0), (0, 1), (0, -1)] * 2 + [(1, 0), (1, 1), (-1, 1), (1, -1)]
    while len(cells) < count:
        parent = min(dice.randrange(len(cells)), dice.randrange(len(cells)))
        across, down = dice.choice(steps)
        cell = (cells[parent][0] + across, cells[parent][1] + down)
        if cell not in cells:
            links.append((parent, len(cells)))
            cells.append(cell)
    for first, (x, y) in enumerate(cells):
        for second, (other_x, other_y) in enumerate(cells[:first]):
            if abs(x - other_x) + abs(y - other_y) == 1 and (second, first) not in links and dice.chance(0.25):
                links.append((second, first))
    return cells, links


def tree(dice: Dice, count: int) -> Plan:
    """A root on top, each parent centred over its children, and the (parent, child) pairs."""
    links = [(dice.randint((child - 1) // 4, (child - 1) // 2), child) for child in range(1, count)]
    cells: dict[int, Cell] = {}
    leaves = iter(range(count))

    def place(index: int, depth: int) -> float:
        columns = [place(child, depth + 1) for parent, child in links if parent == index]
        cells[index] = (sum(columns) / len(columns) if columns else next(leaves), depth)
        return cells[index][0]

    place(0, 0)
    return [cells[index] for index in range(count)], links


def star(dice: Dice, count: int) -> Plan:
    """A hub, and cells around it that are each joined to it."""
    ring = [(x, y) for x in range(-2, 3) for y in (-1, 0, 1) if y or abs(x) == 2]
    cells: list[Cell] = [(0, 0), *dice.sample(ring, min(count - 1, len(ring)))]
    cells += [(index - 2, 2) for index in range(count - len(cells))]
    return cells, [(0, index) for index in range(1, count)]


def rows(dice: Dice, count: int) -> Plan:
    """A filled rectangle of cells, and some pairs of neighbours."""
    width = dice.randint(1, count) if count < 4 else round(count**0.5 + dice.random())
    links = [(index - 1, index) for index in range(count) if index % width and dice.chance(0.65)]
    links += [(index - width, index) for index in range(width, count) if dice.chance(0.65)]
    return [(index % width, index // width) for index in range(count)], links


def place(nodes: list[Node], plan: Plan) -> list[tuple[Node, Node]]:
    """Give the nodes the plan's cells, and return the pairs that it joins."""
    cells, links = plan
    for node, cell in zip(nodes, cells, strict=True):
        node.cell = cell
    return [(nodes[first], nodes[second]) for first, second in links]


def spread(dice: Dice, nodes: list[Node]) -> list[tuple[Node, Node]]:
    return place(nodes, dice.pick(scatter, scatter, tree)(dice, len(nodes)))


def nest(dice: Dice, parent: Node, children: list[Node]) -> list[tuple[Node, Node]]:
    parent.children = children
    return place(children, dice.pick(rows, rows, scatter)(dice, len(children)))


def annotate(words: Words, graph: Graph) -> Graph:
    """Sometimes pin notes to the diagram, in free cells beside their subjects."""
    for _ in range(words.dice.pick(0, 0, 0, 0, 0, 0, 1, 3)):
        subject = words.dice.choice(graph.nodes)
        x, y = subject.cell[0] + words.dice.pick(-1, 1), subject.cell[1]
        if subject.kind != "note" and all(abs(x - node.cell[0]) >= 1 or y != node.cell[1] for node in graph.nodes):
            note = Node("note", "note", words.sentence(), (x, y))
            graph.nodes.append(note)
            graph.edges.append(Edge("anchor", note, subject, dashed=True))
    return graph
