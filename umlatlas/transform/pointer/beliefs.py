"""What the aligner estimates: how likely each route is in each slot, and each token at each look of source."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.routes import Route, Routes, cost, detours
from umlatlas.transform.pointer.slots import CONSTANT, Seat, Slot
from umlatlas.transform.pointer.tokens import CASES
from umlatlas.transform.vocabulary import LAST_ORDINAL, Place, Vocabulary, keyword

RARE = 1e-4
_LEAST_COUNT, _DISCOUNT, _SHARPENING = 0.01, 0.8, 1.4
_DISCOUNT_FOR_CONSTANTS, _DETOUR = 0.97, 0.5
_LIKING = {token: 0.97**rank for rank, token in enumerate(CASES)}
_LIKING_FOR_CONSTANTS, _LIKING_FOR_NUMBERS = 0.9, 0.6

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Context = tuple[str, int, str]


class Looks:
    """Input nodes look alike if they have one place, one kind and the same flags. Arrays hold a number a look."""

    def __init__(self, graphs: Sequence[Graph], outputs: Sequence[list[Seat]]) -> None:
        self._numbers: dict[tuple[str, Place, frozenset[str]], int] = {}
        self.of_nodes = [np.array([self._number(graph, node) for node in range(len(graph))]) for graph in graphs]
        self.count = len(self._numbers)
        self.places = np.unique([str(place) for _, place, _ in self._numbers], return_inverse=True)[1]
        self.for_parents = self._for_parents(graphs[0].vocabulary)
        self.hints = self._hints(graphs, outputs)

    def _number(self, graph: Graph, node: int) -> int:
        leaves = filter(graph.is_leaf, graph.children[node])
        flags = {graph.kinds[each] for each in leaves if graph.places[each] not in graph.vocabulary.open_places}
        place = graph.places[node] if graph.is_leaf(node) else ("", graph.roles[node])
        return self._numbers.setdefault((graph.kinds[node], place, frozenset(flags)), len(self._numbers))

    def _for_parents(self, vocabulary: Vocabulary) -> Floats:
        """What has children comes from an element, not a leaf of it, unless that is a reference or in a list."""
        places = [place for _, place, _ in self._numbers]
        lists = {above for above, role in places if role == str(LAST_ORDINAL)}
        referring = {place for place, _ in vocabulary.references}
        return np.array(
            [
                1 if not place[1].isdigit() else 0.3 if place in referring or place[0] in lists else 0.01
                for place in places
            ]
        )

    def _hints(self, graphs: Sequence[Graph], outputs: Sequence[list[Seat]]) -> dict[str, Floats]:
        """No name leads to a nameless target's source. The best clue is a kind of node that is always as frequent.

        A look that is often more frequent than the target is one that a filter leaves out.
        """
        kinds = {kind: at for at, kind in enumerate({kind: None for kind, _, _ in self._numbers})}
        present = np.array([np.bincount([kinds[kind] for kind in each.kinds], minlength=len(kinds)) for each in graphs])
        written = [Counter(each.target.constant for each in seats if each.is_nameless) for seats in outputs]
        by_look = np.array([np.bincount(each, minlength=self.count) for each in self.of_nodes])
        hints = {}
        for token in {token for each in written for token in each}:
            counts = np.array([[each[token]] for each in written])
            overlap = np.minimum(counts, present).sum(0) / np.maximum(counts, present).sum(0)
            by_kind = (1 + 10 * overlap**16 + 100 * (overlap == 1))[[kinds[kind] for kind, _, _ in self._numbers]]
            is_surplus = (by_look > counts).sum(0) > 0.02 * (by_look > 0).sum(0)
            hints[token] = by_kind * np.where(is_surplus, 0.1, 1)
        return hints


class Counts:
    def __init__(self, looks: Looks) -> None:
        self.routes: dict[Slot, dict[Route, float]] = defaultdict(lambda: defaultdict(float))
        self.tokens: dict[tuple[Context, str], Floats] = defaultdict(lambda: np.zeros(looks.count))
        self.chosen: dict[Slot, Floats] = defaultdict(lambda: np.zeros(looks.count))
        self.present = np.zeros(looks.count)


class Beliefs:
    def __init__(self, counts: Counts, looks: Looks, is_sharp: bool = False) -> None:
        """Sharp beliefs overstate what is usual, so that a slot settles on one of two equally good ways."""
        constants = {(above, at, token) for (above, at, _), token in counts.tokens if token.startswith(keyword(""))}
        choices = Counter((above, CONSTANT, at) for above, at, _ in constants)
        self.routes = {
            slot: _route_weights(slot, routes, choices[slot] > 1, is_sharp) for slot, routes in counts.routes.items()
        }
        self.for_parents, self._hints, self._tokens = looks.for_parents, looks.hints, {}
        self.eligible = {slot: _eligible(chosen, counts.present, looks) for slot, chosen in counts.chosen.items()}
        """For the slots of lists: how far each look passes the list's filter."""
        totals: dict[Context, Floats] = {}
        for (context, _), count in counts.tokens.items():
            totals[context] = totals.get(context, 0) + count
        for (context, token), count in counts.tokens.items():
            overall = count.sum() / (totals[context].sum() + RARE)
            self._tokens[context, token] = (count + 2 * overall) / (totals[context] + 2) + RARE

    def emission(self, seat: Seat, token: str, looks: Ints) -> Floats:
        """How likely the token is to give the seat's text at each input node."""
        known, sources = self._tokens.get((seat.context, token)), seat.target.options[token]
        weights = np.full(len(looks), 0.2) if known is None else known[looks]
        for node, odds in seat.odds.items():
            weights[node] *= odds
        if sources is None:
            hinted: Floats = weights * self._hints[token][looks] if seat.is_nameless else weights
            return hinted * _LIKING_FOR_CONSTANTS
        possible = np.zeros(len(looks))
        possible[sources] = weights[sources] * _LIKING.get(token, _LIKING_FOR_NUMBERS)
        return possible

    def known_routes(self) -> Routes:
        return Routes(route for routes in self.routes.values() for route in routes)


def _eligible(chosen: Floats, present: Floats, looks: Looks) -> Floats:
    usual = (np.bincount(looks.places, chosen) / (np.bincount(looks.places, present) + 1) + RARE)[looks.places]
    shares: Floats = np.minimum(1, (chosen + usual) / (present + 1) / usual)
    return shares


def _route_weights(slot: Slot, counts: dict[Route, float], is_translated: bool, is_sharp: bool) -> dict[Route, float]:
    """They add up to 1 for each role that routes start from, or less if that role is seldom the start."""
    power = _SHARPENING if is_sharp else 1
    # What decides between constants gains little in each round, which must not all be lost for lying far away.
    discount = _DISCOUNT_FOR_CONSTANTS if is_translated else _DISCOUNT
    liked = {route: (n * discount ** cost(route)) ** power for route, n in counts.items() if n > _LEAST_COUNT}
    sums, support = defaultdict[str, float](float), defaultdict[str, float](float)
    for route, weight in liked.items():
        sums[route[0]] += weight
        support[route[0]] += counts[route]
    shares = {role: n / (n + 1) * (n / max(support.values())) ** (power - 1) for role, n in support.items()}
    weights = {route: weight / sums[route[0]] * shares[route[0]] for route, weight in liked.items()}
    # Other things being equal, what is nested in the output is nested in the input.
    detour = _DETOUR if slot[2] <= 0 and not is_translated else 1
    return {route: weight * detour ** detours(route) for route, weight in weights.items() if weight > RARE}
