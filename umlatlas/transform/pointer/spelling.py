"""How each label of an example's output could have been made from its input."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.tokens import CASES, JOIN, LABELLED, START, UNKNOWN, numbers, spellings
from umlatlas.transform.trees import Nodes, Tree
from umlatlas.transform.vocabulary import NAME, keyword

_SHORTEST_INSIDE_A_WORD = 3
_LONGEST_TO_SPLIT = 300
_FEWEST_NUMBERS = 6
_UNEXPLAINED_SHARE = 0.1
_DIGITS = re.compile(r"([0-9]+)")

Piece = tuple[str, bool]
"""Text, and whether it is a name from the input."""


@dataclass(eq=False)
class Target:
    """A node that the decoder has to write. The aligner chooses its `token` and `source`."""

    text: str
    options: dict[str, list[int] | None]
    """Tokens that give the text, each with the input nodes at which it does. None is anywhere."""
    children: list["Target"] = field(default_factory=list)
    token: str = START
    source: int = 0

    @cached_property
    def constant(self) -> str:
        """The token that gives the text at any source, if there is one."""
        return next((token for token, sources in self.options.items() if sources is None), "")

    @property
    def is_name(self) -> bool:
        return not self.constant and not CASES.keys().isdisjoint(self.options)

    @property
    def origins(self) -> set[int]:
        return {source for sources in self.options.values() for source in sources or ()}

    def tokens_at(self, source: int) -> list[str]:
        return [token for token, sources in self.options.items() if sources is None or source in sources]

    def walk(self) -> list["Target"]:
        """Parents come before their children."""
        found = [self]
        for each in found:
            found += each.children
        return found


class _Texts:
    """All that can be copied from one input."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._copies: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self.names: set[str] = set()
        self._words: set[str] = set()
        """Keywords that stand among names, and so may be names themselves."""
        for node, label in enumerate(graph.labels):
            for token, text in spellings(label):
                self._copies[text][token].append(node)
                if graph.kinds[node] == NAME and text:
                    self.names.add(text)
                elif graph.places[node] in graph.vocabulary.open_places and text:
                    self._words.add(text)
        self._words -= self.names
        self.names |= self._words
        self._lengths = sorted({len(name) for name in self.names})

    @cached_property
    def _numbers(self) -> dict[str, dict[str, list[int]]]:
        found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for node in range(len(self._graph)):
            for token, number in numbers(self._graph, node).items():
                found[str(number)][token].append(node)
        return found

    def options(self, text: str) -> dict[str, list[int] | None]:
        return {**self._copies.get(text, {}), **(self._numbers.get(text, {}) if text.isdigit() else {})}

    def split(self, label: str, literals: frozenset[str]) -> list[Piece]:
        """Into the fewest pieces, with as little text as possible that is neither a name nor among the `literals`."""
        if label in self.names or not 0 < len(label) <= _LONGEST_TO_SPLIT:
            return [(label, label in self.names)]
        names_from = [self._names_at(label, start) for start in range(len(label))]
        stops = [start for start, names in enumerate(names_from) if names] + [len(label)]
        best: dict[int, tuple[float, list[Piece]]] = {0: (0, [])}
        for start in range(len(label)):
            if start not in best:
                continue
            so_far, pieces = best[start]
            onward = [(name, True, 1.0) for name in names_from[start]]
            if not pieces or pieces[-1][1]:
                texts = [label[start:stop] for stop in stops if stop > start]
                onward += [(text, False, 1.1 if text in literals else 1.1 + len(text)) for text in texts]
            for text, is_name, price in onward:
                if (stop := start + len(text)) not in best or so_far + price < best[stop][0]:
                    best[stop] = (so_far + price, [*pieces, (text, is_name)])
        return best[len(label)][1] if len(label) in best else [(label, False)]

    def _names_at(self, label: str, start: int) -> list[str]:
        return [
            name
            for length in self._lengths
            if (stop := start + length) <= len(label)
            and (name := label[start:stop]) in self.names
            and (
                (length >= _SHORTEST_INSIDE_A_WORD and name not in self._words)
                or (_is_boundary(label, start) and _is_boundary(label, stop))
            )
        ]


def _is_boundary(label: str, at: int) -> bool:
    if at in (0, len(label)):
        return True
    return not label[at - 1 : at + 1].isalnum() or (label[at].isupper() and not label[at - 1].isupper())


def spell_outputs(graphs: Sequence[Graph], outputs: Sequence[Tree]) -> list[Target]:
    """For each output, a target above its root."""
    speller = _Speller(graphs, outputs)
    return [
        Target("", {START: None}, [speller.target(output, _Texts(graph))])
        for graph, output in zip(graphs, outputs, strict=True)
    ]


class _Speller:
    def __init__(self, graphs: Sequence[Graph], outputs: Sequence[Tree]) -> None:
        models_with: Counter[str] = Counter()
        unexplained: Counter[str] = Counter()
        leftovers: Counter[str] = Counter()
        for graph, output in zip(graphs, outputs, strict=True):
            texts = _Texts(graph)
            splits = {label: texts.split(label, frozenset()) for label in Nodes(output).labels}
            models_with.update(splits.keys())
            unexplained.update(label for label, pieces in splits.items() if pieces == [(label, False)])
            leftovers.update({text for pieces in splits.values() for text, is_name in pieces if not is_name})
        numbered = Counter(_DIGITS.sub("0", text) for text in leftovers if _DIGITS.search(text))
        self._numbered = {pattern for pattern, count in numbered.items() if count >= _FEWEST_NUMBERS}
        self._constants = {
            label for label, count in unexplained.items() if count >= max(2, _UNEXPLAINED_SHARE * models_with[label])
        }
        self._usual = frozenset(text for text, count in leftovers.items() if count >= max(2, 0.02 * len(graphs)))
        parts: Counter[str] = Counter()
        for text, count in leftovers.items():
            parts.update(dict.fromkeys(self._parts(text), count))
        self._literals = {text for text, count in parts.items() if count >= 2}

    def _parts(self, text: str) -> list[str]:
        """Text such as "row 7" is a constant and a number, if it comes with many numbers."""
        return [*filter(None, _DIGITS.split(text))] if _DIGITS.sub("0", text) in self._numbered else [text]

    def target(self, tree: Tree, texts: _Texts) -> Target:
        label, children = tree.label, [self.target(child, texts) for child in tree.children]
        is_whole = label in self._constants or texts.options(label)
        split = [(label, label not in self._constants)] if is_whole else texts.split(label, self._usual)
        pieces = [
            self._piece(part, is_name, texts)
            for text, is_name in split
            for part in ([text] if is_name else self._parts(text))
        ]
        if len(pieces) == 1:
            return Target(label, pieces[0].options, children)
        joined = Target(label, {JOIN: None}, pieces)
        return Target(label, {LABELLED: None}, [joined, *children]) if children else joined

    def _piece(self, text: str, is_name: bool, texts: _Texts) -> Target:
        options = texts.options(text)
        if text in self._constants or (not is_name and text in self._literals):
            options[keyword(text)] = None
        return Target(text, options or {UNKNOWN: None})
