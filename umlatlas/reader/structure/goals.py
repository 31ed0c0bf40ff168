"""A sketch read as an iStar 2.0 model."""

from collections import Counter
from difflib import get_close_matches

import numpy as np

from umlatlas.notation.model import Actor, ActorKind, Element, ElementKind, GoalModel, Link, LinkKind
from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.detection import Points
from umlatlas.reader.structure.nodes import Node, distance_outside, find_boundaries
from umlatlas.reader.structure.sketch import Sketch
from umlatlas.reader.structure.tracing import Line

_ACTORS: dict[str, ActorKind] = {"circle": "actor", "barred_circle": "agent", "bowed_circle": "role"}
_ELEMENTS: dict[str, ElementKind] = {"stadium": "goal", "cloud": "quality", "hexagon": "task", "box": "resource"}
_MARKED: dict[str, LinkKind] = {"tee": "and", "dot": "needed_by", "filled": "or", "triangle": "or", "open": "or"}
_CONTRIBUTIONS = "make", "help", "hurt", "break"
_SURE_DEPENDENCY = 0.5
_D = words.MARKER_CHANNELS.start + words.MARKERS.index("dependency")

Part = Actor | Element


def compose_goals(sketch: Sketch) -> GoalModel:
    parts = {node: _part(node, number, sketch) for number, node in enumerate(sketch.nodes, 1)}
    _give_owners(parts, sketch)
    facings = {line: _facing(line, sketch) for line in sketch.lines if line.ends[0].node is not line.ends[1].node}
    dependencies = {line: facing for line, facing in facings.items() if _is_dependency(line, facing, parts)}
    links = [_link("dependency", line, parts, sketch) for line in _in_direction(dependencies, parts)]
    for link, facing in zip(links, dependencies.values(), strict=True):
        link.confidence = round(link.confidence * min(0.4 + abs(facing), 1), 2)  # without a D, its way is a guess
    others = [_other_link(line, parts, sketch) for line in facings if line not in dependencies]
    _agree_on_refinements(others)
    distinct = {(link.kind, link.source, link.target): link for link in links + others}
    actors = [part for part in parts.values() if isinstance(part, Actor)]
    return GoalModel(actors, [part for part in parts.values() if isinstance(part, Element)], list(distinct.values()))


def _part(node: Node, number: int, sketch: Sketch) -> Part:
    rows, shape = node.heading + node.body, node.shape((*_ACTORS, *_ELEMENTS))
    name, box = " ".join(" ".join(row.text for row in rows).split()), sketch.box(node.outline)
    confidence = round(node.shapes[shape] * min(row.confidence for row in rows), 2)
    if shape in _ACTORS:
        return Actor(f"a{number}", name, _ACTORS[shape], box, confidence=confidence)
    return Element(f"e{number}", name, _ELEMENTS[shape], box=box, confidence=confidence)


def _give_owners(parts: dict[Node, Part], sketch: Sketch) -> None:
    """A boundary belongs to the actor that sits on it."""
    actors = {node: part for node, part in parts.items() if isinstance(part, Actor)}
    for boundary in find_boundaries(sketch.maps) if actors else ():
        nearest = min(actors, key=lambda node: abs(distance_outside(boundary, node.centre)))
        if distance_outside(boundary, nearest.centre) > np.ptp(nearest.outline, axis=0).max():
            continue
        for node, part in parts.items():
            if isinstance(part, Element) and distance_outside(boundary, node.centre) < 0:
                part.actor, actors[nearest].boundary = actors[nearest].id, sketch.box(boundary)


def _facing(line: Line, sketch: Sketch) -> float:
    """Near 1 if a D on the line faces its end, near -1 if it faces its start, and near 0 if there is none."""
    seen = sketch.maps.at(line.points)
    ways: Points = np.concatenate([line.points[6:], line.points[[-1] * 6]])[: len(seen)] - line.points
    ways /= np.hypot(*ways.T)[:, None] + 1e-6
    votes = np.convolve(seen[:, _D] * (seen[:, words.DIRECTION_CHANNELS] * ways).sum(1), np.ones(4) / 4, "same")
    return float(votes[np.abs(votes).argmax()])


def _is_dependency(line: Line, facing: float, parts: dict[Node, Part]) -> bool:
    first, second = (parts[end.node] for end in line.ends)
    if isinstance(first, Actor) or isinstance(second, Actor):
        return type(first) is not type(second)
    is_marked = any(end.marker() != "plain" for end in line.ends)
    is_across = (first.actor is None) != (second.actor is None)
    return abs(facing) > (_SURE_DEPENDENCY + 0.2 * is_marked) * (0.3 if is_across else 1) or (
        is_across and not is_marked
    )


def _in_direction(facings: dict[Line, float], parts: dict[Node, Part]) -> list[Line]:
    """A dependum has one link in and one out, so a clear D settles a doubtful one on its other side."""
    votes = dict(facings)
    for node, part in parts.items():
        sides = [(line, 1 - 2 * at) for line in facings for at, end in enumerate(line.ends) if end.node is node]
        if isinstance(part, Element) and not part.actor and len(sides) == 2:
            for (line, sign), (other, other_sign) in (sides, sides[::-1]):
                votes[line] -= sign * other_sign * facings[other] * (abs(facings[line]) < _SURE_DEPENDENCY)
    return [line if vote >= 0 else line.reversed() for line, vote in votes.items()]


def _other_link(line: Line, parts: dict[Node, Part], sketch: Sketch) -> Link:
    line = max(line, line.reversed(), key=lambda way: _orientation(way, parts))
    source, target = (parts[end.node] for end in line.ends)
    said = [word for row in line.labels for word in (row.text.casefold(), *row.text.casefold().split())]
    marker = line.ends[1].marker(("plain", *_MARKED))
    if isinstance(target, Actor):
        named = next(
            (match for word in said for match in get_close_matches(word, ("is-a", "participates-in"), 1, 0.5)), None
        )
        is_a = named == "is-a" if named else source.kind == target.kind
        return _link("is_a" if is_a else "participates_in", line, parts, sketch)
    if marker == "plain" and source.kind == "quality":
        return _link("qualification", line, parts, sketch)
    if target.kind == "quality" and marker not in ("tee", "dot") and (said or marker != "filled"):
        link = _link("contribution", line, parts, sketch)
        link.label = next((match for word in said for match in get_close_matches(word, _CONTRIBUTIONS, 1)), None)
        return link
    link = _link(_MARKED.get(marker, "needed_by" if source.kind == "resource" else "and"), line, parts, sketch)
    link.confidence = round(link.confidence * (0.5 if marker == "plain" else 1), 2)
    return link


def _orientation(line: Line, parts: dict[Node, Part]) -> float:
    """Highest when the marker is at the end. With none, a quality comes first, and then the lower node."""
    source, target = line.ends
    is_qualifying = parts[source.node].kind == "quality" and line.dashed > 0.5
    return (
        1 - target.markers["plain"] + 0.6 * is_qualifying + 0.15 * bool(source.node.centre[1] > target.node.centre[1])
    )


def _link(kind: LinkKind, line: Line, parts: dict[Node, Part], sketch: Sketch) -> Link:
    source, target = (parts[end.node].id for end in line.ends)
    return Link(kind, source, target, points=sketch.path(line.points), confidence=round(line.confidence, 2))


def _agree_on_refinements(links: list[Link]) -> None:
    """A parent is refined in one way only, so a doubtful link follows its sure siblings."""
    refinements = [link for link in links if link.kind in ("and", "or")]
    for link in refinements:
        sure = Counter(each.kind for each in refinements if each.target == link.target and each.confidence > 0.6)
        if sure and link.confidence <= 0.6:
            link.kind = sure.most_common(1)[0][0]
