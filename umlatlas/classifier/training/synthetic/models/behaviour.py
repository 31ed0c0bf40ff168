"""Use cases, state machines and communication diagrams."""

from ..words import Words, distinct
from .classifiers import relation
from .graph import Edge, Graph, Node, annotate, place, scatter


def use_cases(words: Words) -> Graph:
    dice = words.dice
    cases = [Node("use_case", "ellipse", words.action(), (1, row)) for row in range(dice.count(2, 9))]
    right = dice.pick(0, 4)
    actors = [
        Node("actor", "actor", name, (right * (index % 2), index // 2 * 2 + (len(cases) - 1) // 2))
        for index, name in enumerate(distinct(words.role, dice.count(1, 3)))
    ]
    head, refined = dice.pick("", "", "open", "filled"), dice.pick(0, 0.3, 0.6)
    edges = [Edge("association", actors[index % len(actors)], case, head) for index, case in enumerate(cases)]
    for case in cases[:]:
        if dice.chance(refined):
            cases.append(Node("use_case", "ellipse", words.action(), (2, case.cell[1] + 0.4)))
            edges.append(relation("dependency", case, cases[-1], dice.pick("«include»", "«extend»")))
    if len(actors) < 3 and dice.chance(0.7):
        cases = [Node("subject", "box", words.noun(), (1, 0), children=cases)]
        for index, actor in enumerate(actors):
            actor.cell = (2 * index, 0)
    return Graph(actors + cases, edges, routings=("straight",))


def state_machine(words: Words) -> Graph:
    dice = words.dice
    detailed, head = dice.pick(0, 0, 0.6), dice.pick("open", "open", "filled")
    event, guarded = dice.pick(words.call, words.action, words.field), dice.pick(0, 0.3)
    divided = dice.chance(0.25)
    edges = []

    def transition(source: Node, target: Node) -> Edge:
        label = (
            event() + dice.maybe(guarded, f" [{words.state().lower()}]") + dice.maybe(guarded / 2, f" / {words.call()}")
        )
        return Edge("transition", source, target, head, label=dice.maybe(0.9, label))

    def region(count: int, nesting: float) -> list[Node]:
        states = [Node("state", "rounded", name) for name in distinct(words.state, count)]
        for first, second in place(states, scatter(dice, count)):
            edges.append(transition(first, second))
            if dice.chance(0.35):
                edges.append(transition(second, first))
        for state in states:
            if dice.chance(nesting):
                state.children = region(dice.randint(2, 3), 0)
            elif dice.chance(detailed):
                state.compartments = [
                    [f"{when} / {words.call()}" for when in ("entry", "do", "exit")[: dice.randint(1, 3)]]
                ]
            elif divided:
                state.compartments = [[]]
            if not state.children and dice.chance(0.12):
                edges.append(transition(state, state))
        first, last = (end(states, key=lambda state: sum(state.cell)) for end in (min, max))
        across, down = dice.pick((1, 0), (0, 1))
        states.append(Node("initial", "initial", cell=(first.cell[0] - across, first.cell[1] - down)))
        edges.append(Edge("transition", states[-1], first, head))
        if dice.chance(0.7):
            states.append(Node("final", "final", cell=(last.cell[0] + across, last.cell[1] + down)))
            edges.append(transition(last, states[-1]))
        return states

    nodes = region(dice.count(2, 9), dice.pick(0, 0, 0.25))
    return annotate(words, Graph(nodes, edges, routings=("curved", "curved", "straight", "orthogonal")))


def communication(words: Words) -> Graph:
    dice = words.dice
    shapes = dice.pick(("box",), ("box",), ("box",), ("box", "boundary"), ("boundary", "control", "entity"))
    underlined, name = dice.chance(0.5), dice.pick(words.instance, words.instance, words.noun)
    nodes = [Node("lifeline", dice.choice(shapes), name(), underlined=underlined) for _ in range(dice.count(2, 8))]
    pairs = place(nodes, scatter(dice, len(nodes)))
    if dice.chance(0.7):
        leftmost = min(nodes, key=lambda node: node.cell)
        leftmost.kind, leftmost.shape, leftmost.name = "actor", "actor", words.role()
    pairs += [(node, node) for node in nodes[1:] if dice.chance(0.1)]
    phrase, form = dice.pick(words.call, words.call, words.action), dice.pick("{}: {}", "{} : {}", "{}. {}")
    nested, most, sent = dice.maybe(0.5, "1."), dice.pick(1, 2, 2, 4), 0
    edges = []
    for source, target in pairs:
        edges.append(Edge("link", source, target))
        for index in range(1 if source is target else dice.randint(1, most)):
            number = f"{nested}{sent}" if nested and sent else sent + 1
            edges[-1].messages.append((form.format(number, phrase()), index == 0 or dice.chance(0.4)))
            sent += 1
    return annotate(words, Graph(nodes, edges, routings=("straight", "straight", "orthogonal")))
