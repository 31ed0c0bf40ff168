"""Giving each target one source. Where several explain it equally well, the choice must follow a rule to be learned."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from umlatlas.transform.pointer.explanation import TIE, Example, Explanation, Option
from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.routes import Route
from umlatlas.transform.pointer.slots import Seat, Slot

_FEWEST_CASES, _NEARLY_ALL, _PLAUSIBLE = 5, 0.98, 0.1

Rule = tuple[Slot, Route, int, int]
"""With the looks of the source and of its parent."""


def _rule(example: Example, seat: Seat, option: Option) -> Rule:
    return seat.slot, option.route, example.looks[option.source], example.looks[example.graph.parents[option.source]]


def _plausible(options: list[Option]) -> list[Option]:
    """Without those that need far-fetched routes further down."""
    likeliest = max(options, key=lambda each: each.weight * each.fit)
    return [each for each in options if each.fit >= _PLAUSIBLE * likeliest.fit]


def _related(graph: Graph, start: int, options: list[Option]) -> list[Option]:
    """Of several elements outside the anchor's source that would do, it is one that refers to that source."""
    best = max(options, key=lambda each: each.weight * each.fit).source
    if best == start or best in graph.descendants(start):
        return options
    referring = {end for move, ends in graph.hops.get(start, {}).items() if ">" not in move for end in ends}
    level = [each for each in options if graph.depths[each.source] == graph.depths[best]]
    return [each for each in level if referring.intersection(graph.lineage(each.source)[:2])] or options


def sound_rules(explanations: Iterable[Explanation]) -> set[Rule]:
    """Those for which every source has a member of the list to show for it."""
    reached, matched = Counter[Rule](), Counter[Rule]()
    for explanation in explanations:
        settle(explanation, ())
        example, is_matched = explanation.example, defaultdict[tuple[int, int, Rule], bool](bool)
        for at, seat in enumerate(example.seats):
            if seat.is_listed and seat.target.children:
                options = list(explanation.options(at, example.seats[seat.anchor].target.source))
                plausible = set(_plausible(options))
                for option in options:
                    is_matched[seat.anchor, option.source, _rule(example, seat, option)] |= option in plausible
        reached.update(rule for _, _, rule in is_matched)
        matched.update(rule for (_, _, rule), is_so in is_matched.items() if is_so)
    return {rule for rule, count in matched.items() if count >= max(_FEWEST_CASES, _NEARLY_ALL * reached[rule])}


def settle(explanation: Explanation, sound: Collection[Rule]) -> list[Route]:
    """The route to each source. Equal siblings take equal sources in turn."""
    example, taken = explanation.example, []
    uses: Counter[tuple[object, int]] = Counter()
    for at, seat in enumerate(example.seats[1:], 1):
        start = example.seats[seat.anchor].target.source
        options = [each for each in explanation.options(at, start) if each.fit]
        options = _related(example.graph, start, options) if seat.target.children else options
        options = sorted(_plausible(options), key=lambda each: each.weight)
        routes = {each.source: each.route for each in options}
        source = options[-1].source
        if len(routes) > 1:
            twin, depths = (seat.parent, seat.slot[1], seat.texts), example.graph.depths
            tied = _tied(example, seat, options, sound)
            if all(uses[twin, end] for end in tied):
                tied += [end for end in routes if depths[end] == depths[tied[0]]]
            # What closes the previous sibling's source, as in postfix order, goes before what opens next.
            closing = example.graph.lineage(example.seats[at - 1].target.source)[1:] if seat.after else []
            source = min((uses[twin, end], -end if end in closing else end + 1, end) for end in tied)[-1]
            uses[twin, source] += 1
        seat.target.source, seat.target.token = source, explanation.token(at, source)
        taken.append(routes[source])
    return taken


def _tied(example: Example, seat: Seat, options: list[Option], sound: Collection[Rule]) -> list[int]:
    graph = example.graph
    scores: dict[int, float] = defaultdict(float)
    for option in options:
        scores[option.source] += option.weight * option.fit
    by_source = {each.source: each for each in options}
    best = by_source[max(scores, key=scores.__getitem__)]
    if seat.is_nameless:
        # Only the order tells which source it is. The route says nothing.
        kind = graph.kinds[best.source]
        return [end for end, each in by_source.items() if graph.kinds[end] == kind and each.fit >= TIE * best.fit]
    level = [each for each in options if graph.depths[each.source] == graph.depths[best.source]]
    if ruled := [each.source for each in level if _rule(example, seat, each) in sound]:
        return ruled
    alike = level + [each for each in by_source.values() if each.route == best.route]
    return [each.source for each in alike if scores[each.source] >= TIE * scores[best.source]]
