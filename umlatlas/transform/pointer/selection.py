"""The routes along which the decoder will look for the sources of a token's children."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from umlatlas.transform.pointer.alignment import Aligned
from umlatlas.transform.pointer.routes import LARGEST_TO_EXPLORE, Route, Routes, cost, explore

_MOST_ENDS = 3_000_000
_DISCOUNT = 0.85

Below = tuple[str, int]
"""A parent's token, and how many levels above the child the route starts."""
Hit = tuple[int, int, int]
"""An example, an anchor and a source."""


def select_routes(examples: Sequence[Aligned]) -> dict[Below, set[Route]]:
    """Those that reach the most sources and the least else, then any others that more than one example needs."""
    chosen = _most_exact(examples)
    followed = {below: Routes(routes) for below, routes in chosen.items()}
    needed: Counter[tuple[Below, Route]] = Counter()
    for example in examples:
        missing = set()
        for (below, anchor), wanted in _wanted(example).items():
            found = (
                followed[below].follow(example.graph, example.seats[anchor].target.source) if below in followed else ()
            )
            reached = {end for _, ends in found for end in ends}
            missing |= {(below, route) for source, route in wanted.items() if source not in reached}
        needed.update(missing)
    for (below, route), count in needed.items():
        if count > 1 or len(examples) < 100:
            chosen[below].add(route)
    return chosen


def _wanted(example: Aligned) -> dict[tuple[Below, int], dict[int, Route]]:
    """By the seat that they are found from: sources, each with the route by which the aligner came to it."""
    wanted: dict[tuple[Below, int], dict[int, Route]] = defaultdict(dict)
    for seat, route in zip(example.seats[1:], example.routes, strict=True):
        wanted[(example.seats[seat.parent].target.token, seat.level), seat.anchor][seat.target.source] = route
    return wanted


def _most_exact(examples: Sequence[Aligned]) -> dict[Below, set[Route]]:
    hits: dict[Below, dict[Route, set[Hit]]] = defaultdict(lambda: defaultdict(set))
    sizes: dict[Below, Counter[Route]] = defaultdict(Counter)
    work = 0
    for number, example in enumerate(examples):
        if work > _MOST_ENDS or len(example.graph) > LARGEST_TO_EXPLORE:
            continue
        explored = {}
        for (below, anchor), wanted in _wanted(example).items():
            if (start := example.seats[anchor].target.source) not in explored:
                explored[start] = list(explore(example.graph, start))
            for route, ends in explored[start]:
                work += len(ends)
                sizes[below][route] += len(ends)
                for end in ends.keys() & wanted.keys():
                    hits[below][route].add((number, anchor, end))
    return defaultdict(set, {below: _cover(found, sizes[below]) for below, found in hits.items()})


def _cover(hits: dict[Route, set[Hit]], sizes: Counter[Route]) -> set[Route]:
    misses, chosen = {route: sizes[route] - len(each) for route, each in hits.items()}, set()

    def merit(route: Route) -> tuple[float, Route]:
        new = len(hits[route])
        return new * (new / (new + misses[route])) ** 2 * _DISCOUNT ** cost(route), route

    while hits:
        chosen.add(best := max(hits, key=merit))
        hits = {route: left for route, each in hits.items() if (left := each - hits[best])}
    return chosen
