"""One example under the aligner's beliefs: the inside, outside and best-path passes of a hidden Markov tree."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from umlatlas.transform.pointer.beliefs import RARE, Beliefs, Counts, Floats, Ints
from umlatlas.transform.pointer.graph import Ends, Graph
from umlatlas.transform.pointer.routes import Route
from umlatlas.transform.pointer.slots import Seat, Slot

_TIE, _LOOSE = 0.4, 10
DOUBT = 0.5
"""A list's members say much the same about their parent's source, and must not outvote the parent's own name."""
_STRICTNESS = 2
"""Above 1, since a transformation leaves nothing to chance: two exact routes are better than a loose one."""

Walk = Callable[[Graph, int], Iterable[tuple[Route, Ends]]]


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
        self._example, self._eligible = example, beliefs.eligible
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
        """A fan should be just the list that it makes. Any other ends leave a choice, and too few must be used twice."""
        seats, parent = self._example.seats, self._inside[self._example.seats[members[0]].anchor]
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
                fitting = np.add.reduceat(at_ends >= _TIE * np.repeat(best, fans.sizes), fans.offsets, dtype=np.intp)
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
            offered = np.maximum(offered, self._example.is_loose[fans.routes] * _LOOSE)
        if seat.slot in self._eligible:
            offered = np.add.reduceat(self._eligible[seat.slot][self._example.looks][fans.ends], fans.offsets)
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
        roles, seats, inside = self._example.roles, self._example.seats, self._inside[members]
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
        example, size = self._example, len(self._example.graph)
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

    def settle(self) -> list[Route]:
        """Give each target its likeliest source and token. Equal siblings take equal sources in turn."""
        graph, seats, taken = self._example.graph, self._example.seats, []
        uses: Counter[tuple[object, int]] = Counter()
        for at, seat in enumerate(seats[1:], 1):
            scores, routes = self._sources(at)
            source = max(scores, key=scores.__getitem__)
            if len(scores) > 1:
                tied = self._tied(at, source, scores, routes)
                twin = (seat.parent, seat.slot[1], seat.texts)
                # What closes the previous sibling's source, as in postfix order, goes before what opens next.
                closing = graph.lineage(seats[at - 1].target.source)[1:] if seat.after else []
                source = min(tied, key=lambda end: (uses[twin, end], -end if end in closing else end + 1))
                uses[twin, source] += 1
            seat.target.source = source
            seat.target.token = max((each[source], token) for token, each in self._emissions[at].items())[1]
            taken.append(routes[source])
        return taken

    def _tied(self, at: int, best: int, scores: dict[int, float], routes: dict[int, Route]) -> list[int]:
        graph, seat = self._example.graph, self._example.seats[at]
        if seat.is_nameless:
            # Without a name, only the order tells which source it is. The route says nothing.
            inside = self._inside[at]
            return [
                end for end in scores if graph.kinds[end] == graph.kinds[best] and inside[end] >= _TIE * inside[best]
            ]
        anchor = self._example.seats[seat.anchor].target.source
        if seat.target.children and best not in graph.descendants(anchor):
            # Of several elements that would do, it is one that refers to the anchor's source.
            referring = {end for move, ends in graph.hops.get(anchor, {}).items() if ">" not in move for end in ends}
            alike = [end for end in scores if graph.roles[end] == graph.roles[best]]
            if related := [end for end in alike if referring.intersection(graph.lineage(end)[:2])]:
                best, scores = max(related, key=scores.__getitem__), {end: scores[end] for end in related}
        return [
            end
            for end, score in scores.items()
            if score >= _TIE * scores[best] and (graph.depths[end] == graph.depths[best] or routes[end] == routes[best])
        ]

    def _sources(self, at: int) -> tuple[dict[int, float], dict[int, Route]]:
        """Given the anchor's source: the score of each possible one, and the likeliest route to it."""
        seats, weights = self._example.seats, self._weights[at]
        fans = self._fans[seats[at].slot][0]
        scores: dict[int, float] = defaultdict(float)
        routes = {}
        from_parent = np.flatnonzero(fans.starts == seats[seats[at].anchor].target.source).tolist()
        for fan in sorted(from_parent, key=weights.__getitem__):
            ends = fans.ends[fans.offsets[fan] : fans.offsets[fan] + fans.sizes[fan]]
            for end in ends[self._inside[at][ends] > 0].tolist():
                scores[end] += weights[fan] * self._inside[at, end]
                routes[end] = self._example.routes[fans.routes[fan]]
        return scores, routes


def _share(part: Floats, whole: Floats | int) -> Floats:
    return part / np.maximum(whole, 1e-200)
