"""How an input differs from all those that a transformation was learned from."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from umlatlas.transform.trees import Nodes, Pair
from umlatlas.transform.vocabulary import NAME, Place, Vocabulary

_LARGER = 1.25
_MOST_WARNINGS = 3
_FEWEST_FOR_A_HABIT = 20

Trait = tuple[str, str, str]
"""A parent's role, a child's role, and what is so of the child: its kind, or one of the following."""
_MISSING, _REPEATED, _DANGLING, _TWICE = "missing", "repeated", "dangling", "twice"


@dataclass(frozen=True)
class Experience:
    largest: int
    growth: float
    """The most output nodes for each input node."""
    parts: dict[str, frozenset[str]]
    """The roles of the children that each role always has."""
    traits: frozenset[Trait]

    def warnings(self, nodes: Nodes, vocabulary: Vocabulary) -> list[str]:
        new = {trait: node for trait, node in _traits(nodes, vocabulary, self.parts) if trait not in self.traits}
        # What is inside a strange node is strange too, and need not be said.
        strange = {node for trait, node in new.items() if trait[2] not in (_MISSING, _REPEATED, _DANGLING, _TWICE)}
        found = [
            _in_words(trait, node, nodes) for trait, node in new.items() if strange.isdisjoint(nodes.lineage(node)[1:])
        ]
        if len(found) > _MOST_WARNINGS:
            found[_MOST_WARNINGS:] = [f"and in {len(found) - _MOST_WARNINGS} more ways"]
        if len(nodes) > _LARGER * self.largest:
            found.insert(0, f"it has {len(nodes):,} nodes, and the largest had {self.largest:,}")
        return [f"Unlike the training inputs: {'; '.join(found)}."] if found else []


def learn_experience(inputs: Sequence[Nodes], pairs: Sequence[Pair], vocabulary: Vocabulary) -> Experience:
    instances: dict[str, list[frozenset[str]]] = defaultdict(list)
    for nodes in inputs:
        roles = vocabulary.roles(nodes)
        for role, children in zip(roles, nodes.children, strict=True):
            instances[role].append(frozenset(roles[child] for child in children))
    parts = {
        role: frozenset.intersection(*each) for role, each in instances.items() if len(each) >= _FEWEST_FOR_A_HABIT
    }
    return Experience(
        largest=max(map(len, inputs)),
        growth=max(len(Nodes(result)) / len(nodes) for nodes, (_, result) in zip(inputs, pairs, strict=True)),
        parts=parts,
        traits=frozenset(trait for nodes in inputs for trait, _ in _traits(nodes, vocabulary, parts)),
    )


def _traits(nodes: Nodes, vocabulary: Vocabulary, parts: dict[str, frozenset[str]]) -> Iterator[tuple[Trait, int]]:
    places = vocabulary.places(nodes)
    mentions = Counter(zip(places, nodes.labels, strict=True))
    definitions: dict[Place, list[Place]] = defaultdict(list)
    for place, definition in vocabulary.references:
        definitions[place].append(definition)
    defining = {definition for _, definition in vocabulary.references}
    for node, (place, kind, label) in enumerate(zip(places, vocabulary.kinds(nodes), nodes.labels, strict=True)):
        yield (*place, NAME if place in vocabulary.open_places else kind), node
        if kind == NAME and definitions[place] and not any(mentions[each, label] for each in definitions[place]):
            yield (*place, _DANGLING), node
        if kind == NAME and place in defining and mentions[place, label] > 1:
            yield (*place, _TWICE), node
        held = Counter(places[child][1] for child in nodes.children[node])
        yield from (((place[1], role, _MISSING), node) for role in sorted(parts.get(place[1], set()) - held.keys()))
        yield from (((place[1], role, _REPEATED), node) for role, count in held.items() if count > 1)


def _in_words(trait: Trait, node: int, nodes: Nodes) -> str:
    _, role, fact = trait
    label, above = repr(nodes.labels[node]), repr(nodes.labels[nodes.parents[node]])
    if fact == _MISSING:
        return f"a {label} has too few leaves" if role.isdigit() else f"a {label} has no {role.removeprefix('=')!r}"
    if fact == _REPEATED:
        return (
            f"a {label} has too many leaves" if role.isdigit() else f"a {label} has several {role.removeprefix('=')!r}"
        )
    if fact == _DANGLING:
        return f"{label} in {above} refers to nothing"
    if fact == _TWICE:
        return f"more than one {above} is called {label}"
    return f"{label} is new in {above}" if node else f"the root is {label}"
