"""A goal model in words: an overview, a section for each actor, then the dependencies."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from umlatlas.notation.istar.links import ACTOR_LINKS, Dependency, sorted_links
from umlatlas.notation.model import Actor, Element, GoalModel, Link
from umlatlas.notation.prose.description import Description, Doubts, Origin, Section, shortened
from umlatlas.notation.prose.english import capitalised, counted, listed, with_article

_VERBS = {
    "is_a": "is a kind of",
    "participates_in": "participates in",
    "needed_by": "is needed by",
    "qualification": "qualifies",
    "contribution": "contributes to",
}
_MOST_REPEATED = 5
_CONTRIBUTIONS = {"make": "is enough to satisfy", "help": "helps", "hurt": "hurts", "break": "is enough to deny"}


def describe_goals(model: GoalModel, origin: Origin) -> Description:
    doubts = Doubts(origin)
    kinds = Counter[str](actor.kind for actor in model.actors) + Counter(each.kind for each in model.elements)
    contents = listed([counted(count, kind) for kind, count in kinds.items()]) or "no elements"
    overview = [f"The model has {contents}."]
    if model.actors:
        overview.append(f"The sections that follow describe {listed([_name(actor) for actor in model.actors])}.")
    main = [shortened(_name(actor)) for actor in model.actors[:3]]
    if len(model.actors) > len(main):
        main.append(counted(len(model.actors) - len(main), "other actor"))
    subject = f"{listed(main)}, with {counted(len(model.elements), 'element')}" if main else contents
    sections = [Section("Overview", overview), *_Sections(model, doubts)]
    return doubts.description(f"iStar goal model of {subject}.", sections)


def _name(node: Actor | Element) -> str:
    return node.name or f"an unnamed {node.kind}"


class _Sections:
    def __init__(self, model: GoalModel, doubts: Doubts) -> None:
        self._model, self._doubts, self._links = model, doubts, sorted_links(model)
        self._nodes: dict[str, Actor | Element] = {actor.id: actor for actor in model.actors}
        self._nodes |= {element.id: element for element in model.elements}
        self._refinements, self._outgoing = defaultdict[str, list[Link]](list), defaultdict[str, list[Link]](list)
        for link in self._links.others:
            (self._refinements[link.target] if link.kind in ("and", "or") else self._outgoing[link.source]).append(link)

    def __iter__(self) -> Iterator[Section]:
        dependums = {each.dependum.id for each in self._links.dependencies}
        owned = defaultdict[str | None, list[Element]](list)
        for element in self._model.elements:
            if element.id not in dependums:
                owned[element.actor].append(element)
        for actor in self._model.actors:
            opening = self._doubted(f"{capitalised(_name(actor))} is {with_article(actor.kind)}", actor)
            items = [f"{opening}.", *self._said_of(actor.id), *self._elements(owned[actor.id], _name(actor))]
            yield Section(f"{capitalised(actor.kind)} {actor.name}", items)
        yield Section("Outside any actor", list(self._elements(owned[None], "The model")))
        yield Section("Dependencies", [item for each in self._links.dependencies for item in self._dependency(each)])
        yield Section("Other lines", list(map(self._stray, self._links.strays)))

    def _mention(self, node_id: str) -> str:
        node = self._nodes[node_id]
        return _name(node) if isinstance(node, Actor) or not node.name else f"the {node.kind} “{node.name}”"

    def _doubted(self, words: str, node: Actor | Element) -> str:
        return self._doubts.mark(words, node.confidence, capitalised(self._mention(node.id)))

    def _elements(self, elements: list[Element], owner: str) -> Iterator[str]:
        """Each goal that refines no other, followed by all that refines it."""
        unsaid = {element.id: element for element in elements}
        children = {link.source for element in elements for link in self._refinements[element.id]}
        for root in sorted(elements, key=lambda each: (each.id in children, not self._refinements[each.id])):
            if root.id in unsaid:
                yield f"{capitalised(owner)} has {self._doubted(self._mention(root.id), root)}."
            waiting = [root.id]
            while waiting:
                if unsaid.pop(name := waiting.pop(), None):
                    yield from self._said_of(name)
                    waiting += [link.source for link in reversed(self._refinements[name])]

    def _said_of(self, node_id: str) -> Iterator[str]:
        subject = capitalised(self._mention(node_id))
        for kind, several in (("and", "all of these"), ("or", "any one of these")):
            links = [link for link in self._refinements[node_id] if link.kind == kind]
            parts = [self._doubted(self._mention(link.source), self._nodes[link.source]) for link in links]
            if parts:
                verb = "needs" if kind == "and" else "can be achieved by"
                means = f"{several}: {listed(parts, kind)}" if len(parts) > 1 else parts[0]
                confidence, part = min(link.confidence for link in links), f"What refines {self._mention(node_id)}"
                yield f"{self._doubts.mark(f'{subject} {verb} {means}', confidence, part)}."
        for link in self._outgoing[node_id]:
            label = (link.label or "").lower() if link.kind not in ACTOR_LINKS else ""
            words = f"{subject} {_CONTRIBUTIONS.get(label, _VERBS[link.kind])} {self._mention(link.target)}"
            words += f"; the line is labelled “{link.label}”" if label and label not in _CONTRIBUTIONS else ""
            yield self._doubts.sentence(words, link.confidence)

    def _dependency(self, dependency: Dependency) -> Iterator[str]:
        dependum = self._doubted(self._mention(dependency.dependum.id), dependency.dependum)
        dependees = listed([self._party(link.target, "through") for link in dependency.to_dependees])
        least = min(link.confidence for link in dependency.to_dependees)
        for link in dependency.from_dependers:
            words = f"{self._party(link.source, 'for')} depends on {dependees} for {dependum}"
            part = f"Who depends on whom for {self._mention(dependency.dependum.id)}"
            yield f"{self._doubts.mark(capitalised(words), min(least, link.confidence), part)}."
            dependees = dependees if len(dependency.to_dependees) <= _MOST_REPEATED else "the same parties"
        yield from self._said_of(dependency.dependum.id)

    def _party(self, node_id: str, preposition: str) -> str:
        node = self._nodes[node_id]
        if isinstance(node, Element) and node.actor is not None:
            return f"{self._mention(node.actor)}, {preposition} {self._mention(node_id)},"
        return self._mention(node_id)

    def _stray(self, link: Link) -> str:
        kind = {"and": "AND refinement", "or": "OR refinement"}.get(link.kind, link.kind.replace("_", "-"))
        words = f"{with_article(kind)} line runs from {self._mention(link.source)} to {self._mention(link.target)}"
        return self._doubts.sentence(capitalised(words), link.confidence)
