"""Components, parts and nodes in the same looks, so that only what is nested tells them apart."""

from ..words import Words
from .architecture import components, deployment, structured_classifier
from .graph import Graph, walk

_ICONS = {"component": "component", "part": "field", "class": "table", "node": "cube"}


def _with_icons(words: Words, graph: Graph) -> Graph:
    """Eclipse's tools put a small icon before the name instead of a symbol in the corner."""
    for node in walk(graph.nodes):
        node.icon = _ICONS.get(node.kind, "")
        if node.icon and node.shape != "frame":
            node.shape, node.stereotype = "cube" if node.kind == "node" else "box", ""
            node.compartments = []
    graph.look = words.dice.pick("Papyrus", "UML Designer", "UML Designer")
    return graph


def eclipse_components(words: Words) -> Graph:
    return _with_icons(words, components(words))


def eclipse_deployment(words: Words) -> Graph:
    return _with_icons(words, deployment(words))


def component_with_parts(words: Words) -> Graph:
    graph = structured_classifier(words)
    for node in graph.nodes:
        if node.shape == "box" and words.dice.chance(0.6):
            node.kind = node.shape = "component"
    return _with_icons(words, graph) if words.dice.chance(0.7) else graph


def keyword_components(words: Words) -> Graph:
    graph = components(words)
    for node in walk(graph.nodes):
        if node.shape == "component":
            node.shape, node.stereotype = "box", "component"
    return graph
