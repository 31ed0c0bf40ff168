"""One example under the aligner's beliefs: the inside and outside passes of a hidden Markov tree."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlatlas.transform.pointer.beliefs import RARE, Beliefs, Counts, Floats, Ints
from umlatlas.transform.pointer.graph import Ends, Graph
from umlatlas.transform.pointer.routes import Route
from umlatlas.transform.pointer.slots import Seat, Slot

TIE = 0.4
"""What fits this well, beside the best, is as good."""
_LOOSE = 10
DOUBT = 0.5
"""A list's members say much the same about their parent's source, and must not outvote the parent's own name."""
_STRICTNESS = 2
"""Above 1, since a transformation leaves nothing to chance: two exact routes are better than a loose one."""

Walk = Callable[[Graph, int], Iterable[tuple[Route, Ends]]]


class Option(NamedTuple):
    source: int
    route: Route
    weight: float
    fit: float
    """How well the source explains the target's subtree."""


class _Fans(NamedTuple):
    """Each fan is all that one route reaches from one node. `ends` holds them one after another."""

    starts: Ints
    routes: Ints
    sizes: Ints
    ends: Ints
    offsets: Ints

    def only(self, wanted: NDArray[np.bool_]) -> "_Fans":
        sizes, ends = self.sizes[wanted], self.ends[np.repeat(wanted, self.sizes)]
        return _Fans(self.starts[wanted], self.routes[wanted], sizes, ends, sizes.cumsum() - sizes)


class Example:
    def __init__(self, graph: Graph, seats: list[Seat], looks: Ints, walk: Walk, loose: set[Route]) -> None:
        """`loose` are the routes that have been seen to lead to several nodes. It is added to."""
        self.graph, self.seats, self.looks = graph, seats, looks
        numbers: dict[Route, int] = {}
        fans, ends = [], list[int]()
        for start in range(len(graph)):
            for route, reached in walk(graph, start):
                fans.append((start, numbers.setdefault(route, len(numbers)), len(reached)))
                ends += reached
        self.routes = list(numbers)
        starts, routes, sizes = np.array(fans, np.intp).reshape(-1, 3).T
        self.fans = _Fans(starts, routes, sizes, np.array(ends, np.intp), sizes.cumsum() - sizes)
        self._loose = loose
        loose.update(self.routes[route] for route in set(routes[sizes > 1].tolist()))
        self.roles = np.unique(graph.roles, return_inverse=True)[1]

    def following(self, walk: Walk) -> "Example":
        return Example(self.graph, self.seats, self.looks, walk, self._loose)

    @cached_property
    def is_loose(self) -> NDArray[np.bool_]:
        return np.array([route in self._loose for route in self.routes], bool)


class Explanation:
    """For each target and each input node, how well that source would explain the target's whole subtree."""

    def __init__(
        self, example: Example, beliefs: Beliefs, untried: Callable[[Route], float] | None = None, doubt: float = DOUBT
    ) -> None:
        """`untried` gives every route some weight. At a `doubt` of 1, a list counts as one member."""
        self.example, self._eligible = example, beliefs.eligible
        prior = np.array([untried(route) for route in example.routes]) if untried else 0
        self._fans: dict[Slot, tuple[_Fans, Floats]] = {}
        for slot in {seat.slot for seat in example.seats[1:]}:
            known = beliefs.routes.get(slot, {})
            weights = (np.array([known.get(route, 0.0) for route in example.routes]) + prior)[example.fans.routes]
            self._fans[slot] = example.fans.only(weights > 0), weights[weights > 0]
        self._emissions = [
            {token: beliefs.emission(seat, token, example.looks) for token in seat.target.options}
            for seat in example.seats
        ]
        self._inside = np.array([sum(each.values()) for each in self._emissions])
        self._inside[[bool(seat.target.children) for seat in example.seats]] *= beliefs.for_parents[example.looks]
        self._weights: dict[int, Floats] = {}
        self._by_fan: dict[int, Floats] = {}
        self._scales = 0.0
        self.is_possible = all(
            self._pass_up(members, len(members) ** -doubt) for seat in example.seats[::-1] for members in seat.lists
        ) and bool(self._inside[0, 0])

    def _pass_up(self, members: list[int], power: float) -> bool:
        """A fan should be just the list that it makes. Other ends leave a choice, and too few must be used twice."""
        seats, parent = self.example.seats, self._inside[self.example.seats[members[0]].anchor]
        claimed = self._compete(members) if len(members) > 1 else None
        exact: dict[Slot, Floats] = {}
        for at in members:
            seat = seats[at]
            fans, weights = self._fans[seat.slot]
            if seat.slot not in exact:
                exact[seat.slot] = weights * self._exactness(seat, fans, claimed, len(members))
            at_ends = self._inside[at][fans.ends]
            best = np.maximum.reduceat(at_ends, fans.offsets)
            self._weights[at] = exact[seat.slot]
            if seat.alike > 1 and seat.is_nameless:
                fitting = np.add.reduceat(at_ends >= TIE * np.repeat(best, fans.sizes), fans.offsets, dtype=np.intp)
                self._weights[at] = exact[seat.slot] * np.minimum(1, fitting / seat.alike) ** _STRICTNESS
            elif seat.alike > 1:
                self._weights[at] = exact[seat.slot] * np.sqrt(np.minimum(1, fans.sizes / seat.alike))
            self._by_fan[at] = self._weights[at] * best
            parent *= np.bincount(fans.starts, self._by_fan[at], len(parent)) ** power
            if not (most := parent.max()):
                return False
            parent /= most
            self._scales += math.log(most)
        return True

    def _exactness(self, seat: Seat, fans: _Fans, claimed: Floats | None, members: int) -> Floats:
        used = 1 if claimed is None else np.add.reduceat(claimed[fans.ends], fans.offsets).clip(1, members)
        offered: Floats | Ints = fans.sizes
        if seat.is_copied_leaf and not seat.is_listed:
            # A small example makes a loose route look exact, so a single name asks what the route is like in all.
            offered = np.maximum(offered, self.example.is_loose[fans.routes] * _LOOSE)
        if seat.slot in self._eligible:
            offered = np.add.reduceat(self._eligible[seat.slot][self.example.looks][fans.ends], fans.offsets)
        # A list of containers may well be filtered by something that only the network can see.
        exactness: Floats = (used / np.maximum(offered, used)) ** (
            1 if seat.is_listed and seat.slot[2] < 0 else _STRICTNESS
        )
        return exactness

    @property
    def log_likelihood(self) -> float:
        return self._scales + math.log(self._inside[0, 0])

    def _compete(self, members: list[int]) -> Floats:
        """Weaken the sources that several members of a list want, and say how far each is wanted at all."""
        roles, seats, inside = self.example.roles, self.example.seats, self._inside[members]
        same_role = roles == np.arange(roles.max() + 1)[:, None]
        best = (inside[:, None, :] * same_role).max(2)[:, roles]
        wishes = _share(inside, (inside @ same_role.T)[:, roles]) * _share(best, best.max(1, keepdims=True))
        kinds = [(seats[at].slot, seats[at].target.constant) if seats[at].alike > 1 else None for at in members]
        for kind in filter(None, dict.fromkeys(kinds)):
            rivals = [each == kind for each in kinds]
            self._inside[np.array(members)[rivals]] /= np.maximum(1, wishes[rivals].sum(0)) ** _STRICTNESS
        claimed: Floats = np.minimum(1, _share(inside, best).sum(0))
        return claimed

    def count_into(self, counts: Counts) -> None:
        example, size = self.example, len(self.example.graph)
        posterior = np.zeros_like(self._inside)
        posterior[0, 0] = 1
        np.add.at(counts.present, example.looks, 1)
        by_slot: dict[Slot, Floats] = defaultdict(lambda: np.zeros(len(example.routes)))
        for at, seat in enumerate(example.seats[1:], 1):
            fans, by_fan = self._fans[seat.slot][0], self._by_fan[at]
            taken = by_fan * _share(posterior[seat.anchor], np.bincount(fans.starts, by_fan, size))[fans.starts]
            by_slot[seat.slot] += np.bincount(fans.routes, taken, len(example.routes))
            at_ends = self._inside[at][fans.ends]
            spread = np.repeat(_share(taken, np.add.reduceat(at_ends, fans.offsets)), fans.sizes)
            posterior[at] = np.bincount(fans.ends, spread * at_ends, size)
            if seat.is_listed and not seat.is_nameless:
                np.add.at(counts.chosen[seat.slot], example.looks, posterior[at])
            scale = _share(posterior[at], sum(self._emissions[at].values()))
            for token, emission in self._emissions[at].items():
                np.add.at(counts.tokens[seat.context, token], example.looks, scale * emission)
        for slot, found in by_slot.items():
            for route in np.flatnonzero(found > RARE).tolist():
                counts.routes[slot][example.routes[route]] += found[route]

    def options(self, at: int, start: int) -> Iterator[Option]:
        """All that a seat's routes reach from its anchor's source."""
        fans, weights = self._fans[self.example.seats[at].slot][0], self._weights[at]
        for fan in np.flatnonzero(fans.starts == start).tolist():
            route, ends = self.example.routes[fans.routes[fan]], fans.ends[fans.offsets[fan] :][: fans.sizes[fan]]
            for end, fit in zip(ends.tolist(), self._inside[at][ends].tolist(), strict=True):
                yield Option(end, route, weights[fan], fit)

    def token(self, at: int, source: int) -> str:
        return max((each[source], token) for token, each in self._emissions[at].items())[1]


def _share(part: Floats, whole: Floats | Ints | int) -> Floats:
    return part / np.maximum(whole, 1e-200)
