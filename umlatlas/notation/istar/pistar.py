"""A goal model as the JSON that piStar saves and loads."""

import html
import json
from collections.abc import Iterable
from itertools import cycle, islice, product
from statistics import median
from typing import Any

from umlatlas.notation.istar.layout import places, with_plain_ids
from umlatlas.notation.istar.links import Dependency, sorted_links, stray_note
from umlatlas.notation.model import Actor, Element, GoalModel, Link, LinkKind
from umlatlas.notation.names import one_line

_Json = dict[str, Any]
_LINK_TYPES: dict[LinkKind, str] = {
    "dependency": "DependencyLink",
    "and": "AndRefinementLink",
    "or": "OrRefinementLink",
    "contribution": "ContributionLink",
    "qualification": "QualificationLink",
    "needed_by": "NeededByLink",
    "is_a": "IsALink",
    "participates_in": "ParticipatesInLink",
}
_MOST_PAIRS = 100
_WIDEST_ELEMENT, _ACTOR_CENTRE, _MARGIN = 130, 20, 100


def as_pistar(model: GoalModel) -> str:
    model = with_plain_ids(model)
    links, canvas = sorted_links(model), _Canvas(model)
    actors = {actor.id: canvas.actor(actor) for actor in model.actors}
    dependums = {each.dependum.id for each in links.dependencies}
    orphans: list[_Json] = []
    for element in model.elements:
        if element.id not in dependums:
            (actors[element.actor]["nodes"] if element.actor else orphans).append(canvas.element(element))
    dependencies = []
    for each in links.dependencies:
        for copy, (first, second) in enumerate(_pairs(each)):
            node = canvas.element(each.dependum, copy)
            dependencies.append(node | {"source": first.source, "target": second.target})
            canvas.link(first, target=node["id"])
            canvas.link(second, source=node["id"])
    for link in links.others:
        canvas.link(link)
    diagram = canvas.size()
    if links.strays:
        diagram["customProperties"] = {"Description": html.escape(stray_note(links.strays, model))}
    saved = {
        "actors": list(actors.values()),
        "orphans": orphans,
        "dependencies": dependencies,
        "links": canvas.links,
        "display": canvas.display,
        "tool": "pistar.2.1.0",
        "istar": "2.0",
        "diagram": diagram,
    }
    return json.dumps(saved, indent=2, ensure_ascii=False) + "\n"


def _pairs(dependency: Dependency) -> Iterable[tuple[Link, Link]]:
    """piStar gives a dependum one depender and one dependee, so a shared one is drawn again for each pair.

    Where the pairs are too many, each link is still drawn once at least.
    """
    sides = dependency.from_dependers, dependency.to_dependees
    if len(sides[0]) * len(sides[1]) <= _MOST_PAIRS:
        return product(*sides)
    return islice(zip(cycle(sides[0]), cycle(sides[1])), max(map(len, sides)))


class _Canvas:
    """piStar's letters have one size, so a large photograph is scaled down to fit them."""

    def __init__(self, model: GoalModel) -> None:
        self._boxes = places(model)
        usual_width = median([self._boxes[each.id].width for each in model.elements] or [0])
        self._scale = _WIDEST_ELEMENT / max(usual_width, _WIDEST_ELEMENT)
        self.links: list[_Json] = []
        self.display: _Json = {}

    def actor(self, actor: Actor) -> _Json:
        box = self._boxes[actor.id]
        middle = self._point(box.x + box.width / 2, box.y + box.height / 2, shift=-_ACTOR_CENTRE)
        return {"id": actor.id, **_described(actor), **middle, "nodes": []}

    def element(self, element: Element, copy: int = 0) -> _Json:
        box, node_id = self._boxes[element.id], f"{element.id}-{copy}" if copy else element.id
        self.display[node_id] = {"width": round(box.width * self._scale), "height": round(box.height * self._scale)}
        return {"id": node_id, **_described(element), **self._point(box.x, box.y + copy * box.height)}

    def link(self, link: Link, **ends: str) -> None:
        link_id = f"l{len(self.links) + 1}"
        label = {"label": one_line(link.label).lower()} if link.kind == "contribution" and link.label else {}
        kind = f"istar.{_LINK_TYPES[link.kind]}"
        self.links.append({"id": link_id, "type": kind, "source": link.source, "target": link.target} | ends | label)
        if bends := link.points[1:-1]:
            self.display[link_id] = {"vertices": [self._point(*bend) for bend in bends]}

    def size(self) -> _Json:
        right = max((box.x + box.width for box in self._boxes.values()), default=0)
        bottom = max((box.y + box.height for box in self._boxes.values()), default=0)
        corner = self._point(right, bottom, shift=_MARGIN)
        return {"width": corner["x"], "height": corner["y"]}

    def _point(self, x: float, y: float, shift: int = 0) -> _Json:
        """Never 0: piStar passes over a node that lies there."""
        return {key: max(1, round(pixels * self._scale) + shift) for key, pixels in (("x", x), ("y", y))}


def _described(node: Actor | Element) -> _Json:
    return {"text": one_line(node.name), "type": f"istar.{node.kind.title()}"}
