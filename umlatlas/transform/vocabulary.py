"""What the inputs' language looks like: which labels are keywords, which are names, and where names refer to others."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from umlatlas.transform.trees import Nodes

NAME = "name"
LAST_ORDINAL = 3
_MOST_CHOICES, _MOST_AMONG_NAMES = 24, 30
_FEWEST_KEYS, _MOST_KEYS = 8, 100
_KEYWORD_SHARE, _STRIKING_SHARE, _REFERRING_SHARE, _ACCIDENTS = 0.01, 0.05, 0.05, 0.02

Place = tuple[str, str]
"""The role of a node's parent, and its own."""


def keyword(label: str) -> str:
    return f"={label}"


@dataclass(frozen=True)
class Vocabulary:
    keywords: frozenset[str]
    containers: frozenset[str]
    """The keywords that can have children."""
    above_named: frozenset[str] = frozenset()
    """The kinds below which names can have children."""
    open_places: frozenset[Place] = frozenset()
    """Where there is no end to the labels."""
    references: frozenset[tuple[Place, Place]] = frozenset()
    """A name in the first place means the element that has this name in the second."""
    wrappers: frozenset[str] = frozenset()
    """Roles that only hold their parent's name, as in Class(Name(x))."""

    def kinds(self, nodes: Nodes) -> list[str]:
        return [keyword(label) if label in self.keywords else NAME for label in nodes.labels]

    def roles(self, nodes: Nodes) -> list[str]:
        """A container is known by its kind, and a leaf by its number among the leaves beside it."""
        roles = self.kinds(nodes)
        for kind, children in zip(self.kinds(nodes), nodes.children, strict=True):
            leaves = [each for each in children if not (nodes.children[each] or nodes.labels[each] in self.containers)]
            leaves = [each for each in leaves if roles[each] != NAME] if kind in self.above_named else leaves
            for ordinal, leaf in enumerate(leaves):
                roles[leaf] = str(min(ordinal, LAST_ORDINAL))
        return roles

    def places(self, nodes: Nodes) -> list[Place]:
        roles = self.roles(nodes)
        return [(roles[parent] if parent >= 0 else "", role) for parent, role in zip(nodes.parents, roles, strict=True)]


def learn_vocabulary(inputs: Sequence[Nodes]) -> Vocabulary:
    models_with = Counter(label for nodes in inputs for label in set(nodes.labels))
    recurring = frozenset(label for label, models in models_with.items() if models >= 2 + len(inputs) // 500)
    parents = Counter(label for nodes in inputs for label in _parent_labels(nodes))
    # A name that is spelled like a container now and then does not make it one.
    containers = {label for label in recurring if parents[label] > _ACCIDENTS * models_with[label]}
    usage = _Usage(inputs, Vocabulary(recurring, frozenset(containers)))
    keywords = frozenset(label for label in recurring if usage.is_keyword(label))
    vocabulary = Vocabulary(keywords, keywords & containers)
    vocabulary = replace(vocabulary, above_named=_above_named(inputs, vocabulary))
    usage = _Usage(inputs, vocabulary)
    return replace(
        vocabulary,
        open_places=frozenset(filter(usage.is_open, usage.labels)),
        references=_references(inputs, vocabulary, usage),
        wrappers=_wrappers(inputs, vocabulary),
    )


def _parent_labels(nodes: Nodes) -> set[str]:
    return {label for label, children in zip(nodes.labels, nodes.children, strict=True) if children}


def _above_named(inputs: Sequence[Nodes], vocabulary: Vocabulary) -> frozenset[str]:
    """Judged by first children, since an element's own name may stand before its named parts."""
    firsts: dict[str, list[bool]] = defaultdict(list)
    for nodes in inputs:
        kinds = vocabulary.kinds(nodes)
        for kind, children in zip(kinds, nodes.children, strict=True):
            if children and kinds[children[0]] == NAME:
                firsts[kind].append(bool(nodes.children[children[0]]))
    return frozenset(kind for kind, found in firsts.items() if sum(found) > 0.3 * len(found))


class _Usage:
    """How labels are spread over places."""

    def __init__(self, inputs: Sequence[Nodes], vocabulary: Vocabulary) -> None:
        self.labels: dict[Place, Counter[str]] = defaultdict(Counter)
        self.totals: Counter[Place] = Counter()
        self.repeats: Counter[Place] = Counter()
        self.unmentioned: Counter[Place] = Counter()
        self._models: Counter[Place] = Counter()
        self._places: dict[str, Counter[Place]] = defaultdict(Counter)
        for nodes in inputs:
            places, mentions = vocabulary.places(nodes), Counter(nodes.labels)
            self._models.update(set(places))
            for (place, label), count in Counter(zip(places, nodes.labels, strict=True)).items():
                self.labels[place][label] += count
                self._places[label][place] += count
                self.totals[place] += count
                self.repeats[place] += count - 1
                self.unmentioned[place] += mentions[label] == 1

    def is_unique(self, place: Place) -> bool:
        return self.repeats[place] <= _ACCIDENTS * self.totals[place]

    def holds_keys(self, place: Place) -> bool:
        """Such as S0, S1 and S2, which are names although every model has them."""
        is_list = self.totals[place] > 1.5 * self._models[place]
        return is_list and self.is_unique(place) and len(self.labels[place]) >= _FEWEST_KEYS

    def is_open(self, place: Place) -> bool:
        return len(self.labels[place]) > min(_MOST_CHOICES, max(self.totals[place] / 2, 1)) or self.holds_keys(place)

    def is_keyword(self, label: str) -> bool:
        places = self._places[label]
        place, count = places.most_common(1)[0]
        labels, total = self.labels[place], self.totals[place]
        stands_out = count >= _STRIKING_SHARE * total and len(labels) > _MOST_KEYS
        if sum(count for each, count in places.items() if self.holds_keys(each)) > 0.1 * places.total():
            return stands_out
        if not self.is_open(place) or stands_out:
            return True
        # A few frequent labels among names are keywords, as the built-in types are. Many are just common names.
        frequent = [
            each for each, count in labels.most_common(_MOST_AMONG_NAMES + 1) if count >= _KEYWORD_SHARE * total
        ]
        return label in frequent and len(frequent) <= _MOST_AMONG_NAMES


def _references(inputs: Sequence[Nodes], vocabulary: Vocabulary, usage: _Usage) -> frozenset[tuple[Place, Place]]:
    """Names are defined in places where they are not repeated, and where some go unmentioned elsewhere."""
    defines = {place: (usage.is_unique(place), usage.unmentioned[place] / n) for place, n in usage.totals.items()}
    links: Counter[tuple[Place, Place]] = Counter()
    names: Counter[Place] = Counter()
    for nodes in inputs:
        mentions = defaultdict(list)
        for label, place in zip(nodes.labels, vocabulary.places(nodes), strict=True):
            if label not in vocabulary.keywords:
                mentions[label].append(place)
                names[place] += 1
        for places in mentions.values():
            places.remove(definition := max(places, key=defines.__getitem__))
            links.update((place, definition) for place in places)
    return frozenset(link for link, count in links.items() if count >= _REFERRING_SHARE * names[link[0]])


def _wrappers(inputs: Sequence[Nodes], vocabulary: Vocabulary) -> frozenset[str]:
    roles_seen, ruled_out = set(), set()
    for nodes in inputs:
        roles = vocabulary.roles(nodes)
        roles_seen |= set(roles)
        for node, children in enumerate(nodes.children):
            ruled_out |= {role for role, count in Counter(roles[each] for each in children).items() if count > 1}
            if len(children) != 1 or nodes.parents[node] <= 0:
                ruled_out.add(roles[node])
    return frozenset(roles_seen - ruled_out)
