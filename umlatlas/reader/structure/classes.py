"""A sketch read as a class diagram."""

import re
from itertools import groupby

import numpy as np

from umlatlas.notation.members import is_section_title, parse_end, parse_heading
from umlatlas.notation.model import Class, ClassModel, Relation
from umlatlas.reader.composing import End, Head, add_rows, relation_between
from umlatlas.reader.structure.detection import Points
from umlatlas.reader.structure.nodes import Node, Row
from umlatlas.reader.structure.sketch import Sketch
from umlatlas.reader.structure.tracing import Line

_HEADS: dict[str, Head] = {
    "plain": "none",
    "open": "arrow",
    "filled": "arrow",
    "triangle": "triangle",
    "diamond": "diamond",
    "filled_diamond": "filled diamond",
}
_MARKERS = tuple(_HEADS)
_OPERATIONS = re.compile("method|operation|function|constructor", re.IGNORECASE)
_WORD, _SHORTEST_SENTENCE = re.compile(r"[\u3400-\u9fff]{2}|[^\s\u3400-\u9fff]{2,}"), 6


def compose_classes(sketch: Sketch) -> ClassModel:
    classes: dict[str, Class] = {}
    names: dict[Node, str] = {}
    for node in sketch.nodes:
        if not _is_a_remark(node, sketch.lines) and (found := _class(node, sketch)).name:
            first = classes.setdefault(found.name, found)  # one class may be drawn twice
            first.attributes, first.operations = (
                first.attributes or found.attributes,
                first.operations or found.operations,
            )
            names[node] = found.name
    joining = [line for line in sketch.lines if all(end.node in names for end in line.ends)]
    _read_filled_heads(joining, sketch)
    return ClassModel(
        list(classes.values()), [_relation(line, names, sketch) for line in joining if not _is_a_tie(line)]
    )


def _read_filled_heads(lines: list[Line], sketch: Sketch) -> None:
    """IntelliJ and Doxygen have no hollow triangle: they show inheritance by a solid blue or green one."""
    if any(end.marker(_MARKERS) == "triangle" for line in lines for end in line.ends):
        return
    for way in (way for line in lines for way in (line, line.reversed())):
        if way.ends[0].marker(_MARKERS) == "filled":
            red, *others = sketch.colour(way.points[:5])
            way.ends[0].markers["triangle"] += max(others) - red > 60


def _class(node: Node, sketch: Sketch) -> Class:
    found = parse_heading([row.text for row in node.heading])
    found.box = sketch.box(node.outline)
    found.confidence = round(node.confidence * min(row.confidence for row in node.heading), 2)
    title = ""
    for is_title, group in groupby(node.body, lambda row: is_section_title(row.text)):
        texts, confidences = zip(*((row.text, round(row.confidence, 2)) for row in group), strict=True)
        if is_title:
            title = texts[-1]
        else:
            add_rows(found, texts, bool(_OPERATIONS.search(title)), confidences)
    return found


def _is_a_remark(node: Node, lines: list[Line]) -> bool:
    """A note; or a sentence in a plain box, which at most a bare dashed line ties to the rest."""
    is_related = any(end.node is node for line in lines if not _is_a_tie(line) for end in line.ends)
    words = _WORD.findall(" ".join(row.text for row in node.heading))
    is_prose = len(words) >= _SHORTEST_SENTENCE and not is_related
    return is_prose or node.shapes["note"] > (0.9 if is_related else 0.4)


def _is_a_tie(line: Line) -> bool:
    return line.dashed > 0.5 and all(end.marker(_MARKERS) == "plain" for end in line.ends)


def _relation(line: Line, names: dict[Node, str], sketch: Sketch) -> Relation:
    ends = [End(names[end.node], head) for end, head in zip(line.ends, _heads(line), strict=True)]
    middle, unused = line.points[len(line.points) // 2], []
    for row in line.labels:
        at = next((at for at, end in enumerate(line.ends) if any(row is each for each in end.labels)), None)
        is_adorned = line.dashed < 0.5 and "triangle" not in (ends[0].head, ends[1].head)
        if at is not None and is_adorned and _adorns(row, line.points[-at], middle):
            ends[at].note(row.text)
        elif sum(map(str.isalpha, row.text)) > 1:
            unused.append(row.text)
    relation = relation_between(ends[0], ends[1], line.dashed > 0.5, " ".join(unused), sketch.path(line.points))
    relation.confidence = round(line.confidence * max(line.dashed, 1 - line.dashed), 2)
    return relation


def _heads(line: Line) -> list[Head]:
    """Only one end can say what kind of relation it is, so of two that do, the less certain is an arrow."""
    markers = [end.marker(_MARKERS) for end in line.ends]
    heads = [_HEADS[marker] for marker in markers]
    if not {"none", "arrow"} & set(heads):
        heads[min((0, 1), key=lambda at: line.ends[at].markers[markers[at]])] = "arrow"
    return heads


def _adorns(row: Row, tip: Points, middle: Points) -> bool:
    """Whether text near an end is its multiplicity or role, and not the name of a short relation."""
    is_close = np.hypot(*(row.centre - tip)) < 0.6 * np.hypot(*(row.centre - middle))
    return bool(is_close or parse_end(row.text)[0] or row.text[0] in "+-#")
