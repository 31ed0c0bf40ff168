"""Graph models in PlantUML's class, state and description languages."""

from ..models.graph import Edge, Graph, Node
from .spelling import caption, connector, identifiers, state_lines

_CLASS_KEYWORDS = {
    "class": "class",
    "interface": "interface",
    "enumeration": "enum",
    "object": "object",
    "table": "entity",
    "metaclass": "class",
    "stereotype": "class",
}
_SHAPE_KEYWORDS = {
    "folder": "package",
    "cube": "node",
    "cylinder": "database",
    "ellipse": "usecase",
    "circle": "usecase",
    "document": "file",
} | {shape: shape for shape in ("component", "artifact", "actor", "boundary", "control", "entity", "cloud")}


def graph_lines(graph: Graph, label: str) -> list[str]:
    ids = identifiers(graph)
    if label == "state_machine":
        return state_lines(graph.nodes, graph.edges, ids)
    has_members = label in ("class", "object", "profile", "er")
    lines = [line for node in graph.nodes for line in _node(node, ids, has_members)]
    for edge in graph.edges:
        lines.append(
            f"{ids[edge.source]} {connector(edge, _shaft(edge))} {ids[edge.target]}{caption(edge) or _messages(edge)}"
        )
    return lines


def _node(node: Node, ids: dict[Node, str], has_members: bool) -> list[str]:
    if node.kind == "note":
        return [f'note "{node.name}" as {ids[node]}']
    keyword = _CLASS_KEYWORDS.get(node.kind) if has_members else None
    name = f"<u>{node.name}</u>" if node.underlined and not node.compartments else node.name
    shows_stereotype = node.stereotype and keyword not in ("interface", "enum")
    head = (
        f'{keyword or _SHAPE_KEYWORDS.get(node.shape, "rectangle")} "{name}" as {ids[node]}'
        + f" <<{node.stereotype}>>" * bool(shows_stereotype)
    )
    if keyword == "entity":
        keys, *columns = (
            " ".join(row.split("\t")[1:]) + f" <<{row[:2]}>>" * (row[0] != "\t")
            for rows in node.compartments
            for row in rows
        )
        return [head + " {", f"* {keys}", "--", *columns, "}"]
    if keyword:
        return [head + " {", *(line for lines in node.compartments for line in lines), "}"]
    if node.children or node.shape == "folder":
        return [head + " {", *(line for child in node.children for line in _node(child, ids, has_members)), "}"]
    return [head]


def _shaft(edge: Edge) -> str:
    """The line of an arrow, with a hint that keeps the model's own arrangement."""
    across, down = (end - start for start, end in zip(edge.source.cell, edge.target.cell, strict=True))
    hint = "up" if down < 0 else "" if down else "right" if across > 0 else "left"
    if edge.target.kind == "use_case" or edge.source.children or edge.target.children:
        hint = ""
    stroke = "." if edge.dashed else "-"
    return "-(0-" if edge.middle else stroke + hint + stroke


def _messages(edge: Edge) -> str:
    arrows = "→←" if edge.source.cell[1] == edge.target.cell[1] else "↓↑"
    texts = [f"{text} {arrows[not forward]}" for text, forward in edge.messages]
    return " : " + "\\n".join(texts) if texts else ""
