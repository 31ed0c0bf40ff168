"""Which nodes of the outputs play the same part, and so should find their sources in the same way."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise

from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.spelling import Target
from umlatlas.transform.pointer.tokens import JOIN, LABELLED, START
from umlatlas.transform.vocabulary import LAST_ORDINAL, Place

HIGHEST_ANCHOR = 4
_COPY, CONSTANT = "copy", "constant"
_LONGEST_RECORD, _FEWEST_LISTS = 5, 4
_NEARLY_ALL, _ODDS = 0.97, 10

Slot = tuple[str, str, int]
"""The parent's kind, a node's own, and its number among the leaves beside it, or -1 for a container."""


@dataclass
class Seat:
    """A target among its siblings."""

    target: Target
    ancestors: tuple[int, ...]
    """The parent first."""
    slot: Slot
    after: str = ""
    """The previous sibling's kind."""
    level: int = 1
    """How far above it is its anchor: the target from whose source its own is found."""
    alike: int = 1
    """How many siblings in this slot should each have a source of their own."""
    is_piece: bool = False
    is_listed: bool = False
    odds: dict[int, float] = field(default_factory=dict)
    """For or against some input nodes as its source."""
    lists: list[list[int]] = field(default_factory=list)
    """The targets that it anchors, with the members of a list together and any other alone."""

    @property
    def parent(self) -> int:
        return self.ancestors[0]

    @property
    def anchor(self) -> int:
        return self.ancestors[self.level - 1]

    @cached_property
    def is_nameless(self) -> bool:
        """A member of a list that holds only constants."""
        return self.is_listed and not self.is_piece and all(each.constant for each in self.target.walk())

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(each.text for each in self.target.walk())

    @property
    def is_copied_leaf(self) -> bool:
        return self.slot[1] == _COPY and self.slot[2] >= 0

    @property
    def context(self) -> tuple[str, int, str]:
        return self.slot[0], self.slot[2], self.after


def seat_targets(graphs: Sequence[Graph], tops: Sequence[Target]) -> list[list[Seat]]:
    """For each output, its targets with parents first. The first is the one above the root."""
    containers = {each.constant for top in tops for each in top.walk() if each.children} - {"", JOIN}
    plain = [_seats(top, containers, {}) for top in tops]
    hold_lists = _list_holders(plain) | (operators := _operators(plain))
    origins = _usual_origins(graphs, plain)
    titles = {
        slot for slot in origins if not slot[2] and origins[slot][0] != origins.get((*slot[:2], 1), origins[slot])[0]
    }
    templates = _templates(graphs, plain, hold_lists, origins)
    outputs = [_seats(top, containers, templates) for top in tops]
    _hoist(outputs)
    _choose_mentions(graphs, outputs)
    repeated = {seat.slot for seats in outputs for seat in seats if seat.alike > 1}
    for seats, plain_seats in zip(outputs, plain, strict=True):
        lists = defaultdict(list)
        for at, seat in enumerate(seats[1:], 1):
            above, own, ordinal = seat.slot
            in_list = seat.level == 1 and plain_seats[at].slot[0] in hold_lists and plain_seats[at].slot not in titles
            seat.is_listed = seat.slot in repeated or above in operators if ordinal < 0 else in_list
            if in_list and own == CONSTANT:
                seat.slot = (above, own, 0)
            lists[seat.anchor, (own if ordinal >= 0 else "") if seat.is_listed else at].append(at)
        for (anchor, _), members in lists.items():
            seats[anchor].lists.append(members)
            twins = Counter(seats[at].texts for at in members if seats[at].is_nameless)
            for at in members:
                seats[at].alike = twins[seats[at].texts] if seats[at].is_nameless else seats[at].alike
    return outputs


def _seats(top: Target, containers: set[str], templates: dict[Target, str]) -> list[Seat]:
    seats = [Seat(top, (), ("", START, -1))]
    for parent, seat in enumerate(seats):
        above, kind, ordinal = seat.slot
        is_label = kind == JOIN
        # Each label that is made of pieces has a make-up of its own.
        kind = f"{above} {ordinal} {kind}" if is_label else kind
        slots, leaves = [], 0
        for child in seat.target.children:
            if child.constant in containers or (child.children and child.constant != JOIN):
                slots.append((kind, (child.constant or _COPY) + templates.get(child, ""), -1))
            else:
                own = JOIN if child.constant == JOIN else _COPY if child.is_name else CONSTANT
                slots.append((kind, own, min(leaves, LAST_ORDINAL)))
                leaves += 1
        after, ancestors = "", (parent, *seat.ancestors)[: HIGHEST_ANCHOR + 1]
        alike = Counter(zip(slots, (child.constant for child in seat.target.children), strict=True))
        for child, slot in zip(seat.target.children, slots, strict=True):
            rivals = 1 if is_label else alike[slot, child.constant]
            seats.append(Seat(child, ancestors, slot, after, alike=rivals, is_piece=is_label))
            after = slot[1]
    return seats


def _list_holders(outputs: list[list[Seat]]) -> set[str]:
    """The kinds whose leaves are a list, and not the fields of a record."""
    leaves, names = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for seats in outputs:
        for (_, kind), count in Counter((each.parent, each.slot[0]) for each in seats if each.slot[2] >= 0).items():
            leaves[kind].add(count)
        for (_, kind), count in Counter((each.parent, each.slot[0]) for each in seats if each.is_copied_leaf).items():
            names[kind].add(count)
    long = {kind for kind, counts in leaves.items() if len(counts) > 2 and max(counts) > _LONGEST_RECORD}
    return long | {kind for kind, counts in names.items() if len(counts) > 2}


def _operators(outputs: list[list[Seat]]) -> set[str]:
    """The kinds that nest, as in an expression. Their first child is an operand like any other, and not their name."""
    nested = {
        seat.slot[0] for seats in outputs for seat in seats[1:] if seat.slot[0] == seat.slot[1] and not seat.after
    }
    return nested - {_COPY, LABELLED}


def _places(graph: Graph, seat: Seat) -> set[Place]:
    """Where its name is defined. There are several if names coincide."""
    sources = seat.target.origins
    return {graph.places[each] for each in sources - graph.targets.keys() or sources}


def _usual_origins(graphs: Sequence[Graph], outputs: list[list[Seat]]) -> dict[Slot, list[Place]]:
    """The places that each slot's names are from, the commonest first."""
    votes: dict[Slot, Counter[Place]] = defaultdict(Counter)
    for graph, seats in zip(graphs, outputs, strict=True):
        for seat in seats:
            if seat.is_copied_leaf:
                votes[seat.slot].update(sorted(_places(graph, seat)))
    return {slot: [place for place, _ in counts.most_common()] for slot, counts in votes.items()}


def _templates(
    graphs: Sequence[Graph], outputs: list[list[Seat]], hold_lists: set[str], origins: dict[Slot, list[Place]]
) -> dict[Target, str]:
    """What the names in each container are names of. Arc(state, event) and Arc(event, state) are different rules."""
    templates: dict[Target, str] = defaultdict(str)
    for graph, seats in zip(graphs, outputs, strict=True):
        for seat in seats:
            holder = seats[seat.parent] if seat.is_piece else seat
            if seat.is_copied_leaf and hold_lists.isdisjoint((seat.slot[0], holder.slot[0])):
                templates[seats[holder.parent].target] += (
                    f" of {min(_places(graph, seat), key=origins[seat.slot].index)}"
                )
    repeated = {seat.slot for seats in outputs for seat in seats if seat.alike > 1}
    for seats in outputs:
        for seat in reversed(seats[1:]):
            if seat.slot[2] < 0 and seat.slot not in repeated and not seat.after and seat.slot[0] not in hold_lists:
                templates[seats[seat.parent].target] += templates[seat.target]
    return templates


def _choose_mentions(graphs: Sequence[Graph], outputs: list[list[Seat]]) -> None:
    """Whether each slot's names come from their definitions or from references to them, where either could be.

    It matters because a definition does not say which reference was meant, and references are in another order.
    """
    found: dict[Slot, list[tuple[int, Seat, set[int]]]] = defaultdict(list)
    for number, (graph, seats) in enumerate(zip(graphs, outputs, strict=True)):
        for seat in seats:
            if seat.is_copied_leaf and seat.level == 1:
                found[seat.slot].append((number, seat, seat.target.origins - graph.targets.keys()))
    # A name that another slot takes more often has its own element there.
    owners = {
        (number, seat.target.text): slot
        for slot in sorted(found, key=lambda slot: len(found[slot]))
        for number, seat, _ in found[slot]
    }
    for slot, members in found.items():
        if sum(set() < defined < seat.target.origins for _, seat, defined in members) < _NEARLY_ALL * len(members):
            continue
        names = {(number, seat.target.text) for number, seat, _ in members}
        is_secondary = len(names) < _NEARLY_ALL * len(members) or all(owners[name] != slot for name in names)
        order = [(number, min(defined, default=0)) for number, _, defined in members]
        follows_definitions = order == sorted(order)
        for number, seat, defined in members:
            if is_secondary:
                seat.odds = dict.fromkeys(defined, 1 / _ODDS)
            elif follows_definitions and seat.slot[2] == 0:
                targets = graphs[number].targets
                elements = [targets[each] for each in seat.target.origins - defined]
                outputs[number][seat.ancestors[seat.is_piece]].odds = dict.fromkeys(elements, _ODDS)


def _hoist(outputs: list[list[Seat]]) -> None:
    """A name that is the same in all the members of a list comes from the list's owner, not from the members."""
    groups: dict[tuple[Slot, ...], dict[tuple[int, int], list[Seat]]] = defaultdict(lambda: defaultdict(list))
    for number, seats in enumerate(outputs):
        for seat in seats:
            if seat.is_copied_leaf:
                path: tuple[Slot, ...] = (seat.slot,)
                for below, owner in pairwise(seat.ancestors[:-1]):
                    path = (*path, seats[below].slot)
                    groups[path][number, owner].append(seat)
    for path in sorted(groups, key=len):
        shared = [each for each in groups[path].values() if len({seat.ancestors[len(path) - 2] for seat in each}) > 1]
        uniform = sum(len({seat.target.text for seat in each}) == 1 for each in shared)
        if uniform >= max(_FEWEST_LISTS, _NEARLY_ALL * len(shared)):
            for seat in chain.from_iterable(groups[path].values()):
                seat.level, seat.slot, seat.alike = len(path), (f"{len(path)} above {path[0][0]}", *path[0][1:]), 1
