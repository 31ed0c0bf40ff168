"""A sketch read as a class diagram."""

import re
from collections import Counter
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
_LEAST_TINT, _SURE_BOX = 35, 0.7
_MEMBER = re.compile(r"^[-+#] ?\w|\w ?:(?!:)|\w\((?!from )")
_OPERATIONS = re.compile("method|operation|function|constructor", re.IGNORECASE)
_WORD, _SHORTEST_SENTENCE = re.compile(r"[\u3400-\u9fff]{2}|[^\s\u3400-\u9fff]{2,}"), 6


def compose_classes(sketch: Sketch) -> ClassModel:
    classes: dict[str, Class] = {}
    names: dict[Node, str] = {}
    _drop_subtitles(sketch.nodes)
    for node in sketch.nodes:
        _end_heading_at_a_member(node, sketch.maps.is_by_hand)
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
    markers = Counter(end.marker(_MARKERS) for line in lines for end in line.ends)
    if markers["triangle"] >= markers["filled"]:
        return
    ways = (way for line in lines for way in (line, line.reversed()))
    heads = {
        way.ends[0]: sketch.colour(way.points[:6][-4:]) for way in ways if way.ends[0].marker(_MARKERS) == "filled"
    }
    for end, (red, *others) in heads.items():
        end.markers["triangle"] += max(others) - red > _LEAST_TINT


def _drop_subtitles(nodes: list[Node]) -> None:
    """A line that stands under the name in most boxes, such as a package or `Class` in some language, is no name."""
    seconds = Counter(node.heading[1].text for node in nodes if len(node.heading) > 1)
    del seconds["Interface"], seconds["Enum"]
    for node in nodes:
        if len(node.heading) > 1 and seconds[node.heading[1].text] >= max(3, len(nodes) / 3):
            del node.heading[1:]


def _end_heading_at_a_member(node: Node, is_by_hand: bool) -> None:
    """The rule under a name may be faint or missing. By hand, a small letter after a name starts a member."""
    for at, row in enumerate(node.heading):
        is_member = _MEMBER.search(row.text) or (is_by_hand and row.text[0].islower())
        if at and is_member and parse_heading([each.text for each in node.heading[:at]]).name:
            node.heading, node.body = node.heading[:at], node.heading[at:] + node.body
            return


def _class(node: Node, sketch: Sketch) -> Class:
    found = parse_heading([row.text for row in node.heading])
    found.box = sketch.box(node.outline)
    found.confidence = round(node.confidence * min(row.confidence for row in node.heading), 2)
    title = ""
    for is_title, group in groupby(node.body, lambda row: is_section_title(row.text)):
        texts, confidences = zip(*((_with_brackets(row.text), round(row.confidence, 2)) for row in group), strict=True)
        if is_title:
            title = texts[-1]
        else:
            add_rows(found, texts, bool(_OPERATIONS.search(title)), confidences)
    return found


def _with_brackets(text: str) -> str:
    """In small print, an empty pair looks like a zero, or like only one of the two."""
    return (
        text
        if "(" in text and ")" in text
        else re.sub(r"(?<=[^\W\d_A-Z]{2})(?:[0OQ]\)?|\(0?|\))(?=$| ?:)", "()", text, count=1)
    )


def _is_a_remark(node: Node, lines: list[Line]) -> bool:
    """A note; or a sentence in a plain box, which at most a bare dashed line ties to the rest."""
    is_related = any(end.node is node for line in lines if not _is_a_tie(line) for end in line.ends)
    words = _WORD.findall(" ".join(row.text for row in node.heading))
    is_prose = len(words) >= _SHORTEST_SENTENCE and not is_related
    is_stray = not is_related and not node.body and node.confidence * node.heading[0].confidence < _SURE_BOX
    return is_prose or is_stray or node.shapes["note"] > (0.9 if is_related else 0.4)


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
