"""Activities, state machines and flowcharts, each drawn in the ways that make it resemble the others."""

from ..words import Words, distinct
from .behaviour import state_machine
from .flows import Block, activity, blocks, build_flow, flowchart, uml_notation
from .graph import Edge, Graph, Node, place, scatter


def _lengthen_steps(words: Words, graph: Graph) -> Graph:
    for node in graph.nodes:
        if node.kind == "step":
            node.name = " ".join(words.sentence() for _ in range(words.dice.pick(1, 1, 2)))
    return graph


def _guard(words: Words, graph: Graph) -> Graph:
    dice = words.dice
    form = dice.pick("[{}]", "[{}]", "{}")
    for edge in graph.edges:
        if edge.label or (edge.source.kind == "start" and dice.chance(0.4)):
            edge.label = form.format(dice.pick(words.state(), words.question()[:-1]))
    return graph


def guarded_activity(words: Words) -> Graph:
    graph = _guard(words, activity(words))
    return _lengthen_steps(words, graph) if words.dice.chance(0.6) else graph


def short_activity(words: Words) -> Graph:
    dice = words.dice
    chain = [Block("step", [[words.action()]], "") for _ in range(dice.randint(2, 4))]
    notation = uml_notation(words, lambda name: Node("step", "rounded", name))
    graph = _guard(words, build_flow(words, notation, dice.pick(chain, blocks(words, 2, 0)[1:]), 0, 0.15))
    return _lengthen_steps(words, graph) if dice.chance(0.7) else graph


def pinned_activity(words: Words) -> Graph:
    dice = words.dice
    pin = dice.pick("pin", "pin", "port", "flow_port")
    nodes = [Node("step", "rounded", name) for name in distinct(words.action, dice.count(2, 6))]
    pairs = place(nodes, scatter(dice, len(nodes)))
    edges = [Edge("flow", *pair, f"open_{pin}", pin, head_label=dice.maybe(0.7, words.noun())) for pair in pairs]
    return Graph(nodes, edges, routings=("straight", "orthogonal"))


def labelled_states(words: Words) -> Graph:
    dice = words.dice
    graph = state_machine(words)
    for edge in graph.edges:
        if edge.label:
            guard = dice.maybe(0.6, f" [{words.field()} > {words.number()}]")
            edge.label = words.field() + guard + dice.maybe(0.7, f" / {words.call()}")
    return graph


def state_cycle(words: Words) -> Graph:
    """A few states that lead back to each other, with no start or end."""
    dice = words.dice
    nodes = [Node("state", "rounded", name) for name in distinct(words.state, dice.count(2, 5))]
    pairs = place(nodes, scatter(dice, len(nodes)))
    pairs += [pair[::-1] for pair in pairs] + [(node, node) for node in nodes if dice.chance(0.4)]
    for node in nodes:
        if dice.chance(0.35):
            node.compartments = [[f"{when} / {words.call()}" for when in dice.sample(("entry", "do", "exit"), 2)]]
    edges = [Edge("transition", *pair, "open", label=f"{words.field()} / {words.call()}") for pair in pairs]
    return Graph(nodes, edges, routings=("curved",))


def rounded_flowchart(words: Words) -> Graph:
    graph, shape = flowchart(words), words.dice.pick("rounded", "rounded", "plain")
    for node in graph.nodes:
        node.shape = {"step": shape, "start": "stadium", "end": "stadium"}.get(node.kind, node.shape)
    return _lengthen_steps(words, graph) if words.dice.chance(0.4) else graph
