"""One control flow in four notations: activity, interaction overview, flowchart and BPMN."""

from collections.abc import Callable
from dataclasses import dataclass

from ..words import Words, distinct
from .graph import LANE_COLUMNS, Edge, Graph, Node
from .interactions import interaction


@dataclass(frozen=True)
class Block:
    kind: str
    """step, choice, fork, loop (back to its own steps) or exit (a choice whose second branch ends the flow)."""
    branches: list[list[str]]
    question: str


def blocks(words: Words, most: int, forks: float) -> list[Block]:
    dice = words.dice
    made = []
    count = dice.count(2, most)
    branching = dice.randrange(1, count)
    for index in range(count):
        steps = 0.0 if index == branching else 100 if index == 0 else 6
        kind = dice.weighted({"step": steps, "choice": 2, "loop": 1, "exit": 1, "fork": forks})
        lengths = {
            "choice": [dice.randint(1, 2), dice.randint(0, 2)],
            "fork": [dice.randint(1, 2) for _ in range(dice.randint(2, 3))],
            "exit": [1, 1],
        }.get(kind, [1])
        made.append(Block(kind, [distinct(words.action, length) for length in lengths], words.question()))
    return made


@dataclass(frozen=True)
class Notation:
    step: Callable[[str], Node]
    control: Callable[[str, str], Node]
    """Makes a start, end, decision, merge or fork, given that kind and its text."""
    head: str
    merges: bool
    guard: str = "{}"


class _Builder:
    def __init__(self, words: Words, notation: Notation, lanes: int) -> None:
        self.words, self.notation, self.lanes = words, notation, lanes
        self.graph = Graph([], [], routings=("orthogonal",) * 5 + ("straight",), aligned=True)
        self.column, self.row = 1, 0
        self.loose: list[tuple[Node, str]] = []

    def add(self, node: Node, side: int = 0) -> Node:
        node.cell = (self.column + side, self.row)
        self.graph.nodes.append(node)
        for source, guard in self.loose:
            self.join(source, node, guard)
        self.loose, self.row = [(node, "")], self.row + 1
        return node

    def join(self, source: Node, target: Node, guard: str) -> None:
        label = guard and self.notation.guard.format(guard)
        self.graph.edges.append(Edge("flow", source, target, self.notation.head, label=label))

    def block(self, block: Block) -> None:
        words, notation = self.words, self.notation
        if self.lanes and words.dice.chance(0.7):
            self.column = (self.column + LANE_COLUMNS) % (self.lanes * LANE_COLUMNS)
            self.row -= block.kind == "step" and len(self.loose) == 1 and self.graph.nodes[-1].kind == "step"
        if block.kind == "step":
            self.add(notation.step(block.branches[0][0]))
        elif block.kind == "loop":
            first = self.add(notation.step(block.branches[0][0]))
            decision = self.add(notation.control("decision", block.question))
            self.join(decision, first, words.no)
            self.loose = [(decision, words.yes)]
        else:
            self.branch(block)

    def branch(self, block: Block) -> None:
        words, notation = self.words, self.notation
        is_fork = block.kind == "fork"
        split = self.add(notation.control("fork", "") if is_fork else notation.control("decision", block.question))
        sides = (
            (-1, 1, 0) if is_fork else words.dice.pick((0, 1), (0, -1), (-1, 1) if block.kind == "choice" else (0, 1))
        )
        top, bottom, ends = self.row, self.row, []
        for side, guard, steps in zip(sides, (words.yes, words.no, ""), block.branches, strict=False):
            self.row, self.loose = top, [(split, "" if is_fork else guard)]
            for step in steps:
                self.add(notation.step(step), side)
            if block.kind == "exit" and guard == words.no:
                self.add(notation.control("end", words.end), side)
            else:
                ends += self.loose
            bottom = max(bottom, self.row)
        self.row, self.loose = bottom, ends
        if is_fork or (notation.merges and block.kind == "choice"):
            self.add(notation.control("fork" if is_fork else "merge", ""))


def _fold(graph: Graph, rows: int) -> None:
    """Make a long flow snake down and up again, as people do to fit a page."""
    for node in graph.nodes:
        turn, row = divmod(node.cell[1], rows)
        node.cell = (node.cell[0] + turn * LANE_COLUMNS, rows - 1 - row if turn % 2 else row)


def build_flow(words: Words, notation: Notation, flow: list[Block], lanes: int, sideways: float) -> Graph:
    builder = _Builder(words, notation, lanes)
    builder.add(notation.control("start", words.start))
    for block in flow:
        builder.block(block)
    builder.add(notation.control("end", words.end))
    if not lanes and builder.row > 7 and words.dice.chance(0.55):
        _fold(builder.graph, words.dice.randint(4, 7))
    builder.graph.lanes = distinct(words.role, lanes)
    builder.graph.sideways = words.dice.chance(sideways)
    return builder.graph


def uml_notation(words: Words, step: Callable[[str], Node]) -> Notation:
    dice = words.dice
    asks = dice.chance(0.35)

    def control(kind: str, text: str) -> Node:
        if kind == "decision" and asks:
            return Node(kind, "diamond", text)
        return Node(kind, {"start": "initial", "end": "final", "fork": "bar"}.get(kind, "junction"))

    return Notation(step, control, dice.pick("open", "open", "filled"), dice.chance(0.6), dice.pick("[{}]", "{}"))


def activity(words: Words) -> Graph:
    shape = words.dice.pick("rounded", "rounded", "stadium")
    notation = uml_notation(words, lambda name: Node("step", shape, name))
    return build_flow(words, notation, blocks(words, 7, 1.5), words.dice.pick(0, 0, 0, 2, 3), 0.12)


def interaction_overview(words: Words) -> Graph:
    dice = words.dice
    inline, keyword = dice.pick(0, 0.3, 0.5, 0.9), dice.pick("sd", "sd", "interaction")

    def frame(name: str) -> Node:
        if dice.chance(inline):
            return Node("interaction", "frame", name, stereotype=keyword, inset=interaction(words, 4, 5))
        return Node("interaction_use", "frame", name, stereotype="ref")

    return build_flow(words, uml_notation(words, frame), blocks(words, 4 if inline else 7, 0.7), 0, 0.35)


def flowchart(words: Words) -> Graph:
    dice = words.dice
    terminal = dice.pick("stadium", "stadium", "ellipse", "rounded")
    shapes = dice.pick(
        ("plain",), ("plain", "plain", "slanted"), ("plain", "plain", "slanted", "document"), ("rounded",)
    )
    notation = Notation(
        lambda name: Node("step", dice.choice(shapes), name),
        lambda kind, text: Node(kind, "diamond" if kind == "decision" else terminal, text),
        dice.pick("filled", "filled", "filled", "open"),
        merges=False,
    )
    return build_flow(words, notation, blocks(words, 7, 0), dice.pick(*[0] * 9, 3), 0.15)


def bpmn(words: Words) -> Graph:
    shapes = {"start": "start_event", "end": "end_event", "fork": "parallel_gateway"}
    notation = Notation(
        lambda name: Node("step", words.dice.pick(*["task"] * 7, "timer_event"), name),
        lambda kind, text: Node(kind, shapes.get(kind, "gateway"), words.dice.maybe(0.6, text)),
        "filled",
        merges=True,
    )
    return build_flow(words, notation, blocks(words, 6, 1.5), words.dice.pick(0, 1, 2, 2, 3), 0.93)
