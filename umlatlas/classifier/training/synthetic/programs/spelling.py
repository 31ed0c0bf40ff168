"""What the diagram languages spell alike."""

from ..models.graph import Edge, Graph, Node, walk
from ..models.interactions import Interaction

# marker: (spelling at the source, spelling at the target)
_ENDS = {
    "open": ("<", ">"),
    "filled": ("<", ">"),
    "filled_triangle": ("<", ">"),
    "triangle": ("<|", "|>"),
    "diamond": ("o", "o"),
    "filled_diamond": ("*", "*"),
    "port": ("#", "#"),
    "one": ("||", "||"),
    "only_one": ("||", "||"),
    "zero_or_one": ("|o", "o|"),
    "many": ("}o", "o{"),
    "zero_or_many": ("}o", "o{"),
    "one_or_many": ("}|", "|{"),
}


def connector(edge: Edge, shaft: str) -> str:
    """An arrow such as `"1" *--> "0..*"`."""
    arrow = _ENDS.get(edge.tail, ("", ""))[0] + shaft + _ENDS.get(edge.head, ("", ""))[1]
    tail, head = (label and f'"{label}"' for label in (edge.tail_label, edge.head_label))
    return f"{tail} {arrow} {head}".strip()


def caption(edge: Edge) -> str:
    return edge.label and f" : {edge.label}"


def identifiers(graph: Graph) -> dict[Node, str]:
    return {node: f"n{index}" for index, node in enumerate(walk(graph.nodes))}


def outline(graph: Graph, node: Node, depth: int = 1) -> list[tuple[int, str]]:
    """A tree from `node` down, as (depth, name)."""
    children = (edge.target for edge in graph.edges if edge.source is node)
    return [(depth, node.name), *(item for child in children for item in outline(graph, child, depth + 1))]


def state_lines(nodes: list[Node], edges: list[Edge], ids: dict[Node, str]) -> list[str]:
    """One region of a state machine."""
    lines = []
    for node in nodes:
        if node.kind == "state":
            lines.append(f'state "{node.name}" as {ids[node]}')
            lines += [f"{ids[node]} : {line}" for compartment in node.compartments for line in compartment]
            if node.children:
                lines += [f"state {ids[node]} {{", *state_lines(node.children, edges, ids), "}"]
    for edge in edges:
        if edge.kind == "transition" and edge.source in nodes:
            source, target = (ids[end] if end.kind == "state" else "[*]" for end in (edge.source, edge.target))
            lines.append(f"{source} --> {target}{caption(edge)}")
    return lines


def message_lines(interaction: Interaction, call: str, reply: str) -> list[str]:
    """The messages and fragments of a sequence diagram whose participants are p0, p1 and so on."""
    lines = []
    for index, message in enumerate(interaction.messages):
        lines += [f"{part.operator} {part.guard}" for part in interaction.fragments if part.first == index]
        lines.append(f"p{message.source} {reply if message.is_reply else call} p{message.target}: {message.text}")
        lines += ["end" for part in interaction.fragments if part.last == index]
    return lines
