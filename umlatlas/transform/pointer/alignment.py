"""Which input node each output node comes from. The examples do not say, so it is estimated.

The estimate is expectation maximisation over a hidden Markov tree: a node's source lies at the end of some route from
its parent's source, and its token depends on what that source is. Names pin the leaves down. Each slot settles on the
few short routes that explain its nodes in all the examples.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from umlatlas.records import OnProgress, Progress
from umlatlas.transform.pointer.beliefs import RARE, Beliefs, Counts, Looks
from umlatlas.transform.pointer.explanation import DOUBT, Example, Explanation, Walk
from umlatlas.transform.pointer.graph import Graph
from umlatlas.transform.pointer.routes import LARGEST_TO_EXPLORE, Route, cost, explore
from umlatlas.transform.pointer.settling import settle, sound_rules
from umlatlas.transform.pointer.slots import Seat, Slot, seat_targets
from umlatlas.transform.pointer.spelling import Target

_HANDIEST_SIZE, _MOST_SAMPLED, _MOST_ENDS, _MOST_RESCUE_ENDS = 60, 80, 1_000_000, 4_000_000
_MOST_CONSIDERED, _MOST_FOR_RULES = 1000, 400
_ROUNDS, _SOFT_ROUNDS = 11, 5
_RESCUED, _IMPOSSIBLE, _ANOTHER_WAY = 0.02, -1000, 1


class _Start(NamedTuple):
    discount: float
    """What each move costs a route in the first round."""
    doubts: tuple[float, ...]
    """For the first rounds. If every member of a list has its say at once, the first guess tends to stand."""


_STARTS = (_Start(0.5, (1, 1, 1, 0.7)), _Start(0.25, (1,)), _Start(0.7, ()))


class Aligned(NamedTuple):
    graph: Graph
    seats: list[Seat]
    routes: list[Route]
    """To the source of each seat but the first."""


def alignments(graphs: Sequence[Graph], tops: Sequence[Target], on_progress: OnProgress) -> Iterator[list[Aligned]]:
    """The examples that can be explained, in the likeliest way first. Each way settles the same targets anew."""
    seats = seat_targets(graphs, tops)
    looks = Looks(graphs, seats)
    if len(roots := {top.children[0].constant for top in tops}) == 1 and (root := roots.pop()):
        for top in tops:
            top.children[0].options = {root: [0]}

    loose: set[Route] = set()

    def example(at: int, walk: Walk) -> Example:
        return Example(graphs[at], seats[at], looks.of_nodes[at], walk, loose)

    sample: list[Example] = []
    for at in _most_telling(graphs, seats):
        sample.append(example(at, explore))
        if len(sample) == _MOST_SAMPLED or sum(len(each.fans.ends) for each in sample) > _MOST_ENDS:
            break
    estimates = []
    for number, start in enumerate(_STARTS):
        on_progress(Progress(found=len(_STARTS), done=number, step="Looking for correspondences"))
        estimates.append(_estimate(sample, looks, start))
    last = math.inf
    for score, beliefs in sorted(estimates, key=lambda each: -each[0]):
        if last - score > _ANOTHER_WAY:
            yield _align(example, len(graphs), beliefs, on_progress)
        last = score


def _most_telling(graphs: Sequence[Graph], outputs: list[list[Seat]]) -> Iterator[int]:
    """Examples of a handy size, each next one with the slots that have been seen least."""
    small = [at for at, graph in enumerate(graphs) if len(graph) <= LARGEST_TO_EXPLORE]
    slots = {at: Counter(seat.slot for seat in outputs[at]) for at in small[:_MOST_CONSIDERED]}
    seen: Counter[Slot] = Counter()

    def worth(at: int) -> float:
        news = sum(math.sqrt(count) / (1 + seen[slot]) for slot, count in slots[at].items())
        return news / max(len(graphs[at]) / _HANDIEST_SIZE, 1)

    while slots:
        yield (best := max(slots, key=worth))
        seen.update(slots.pop(best).keys())


def _align(
    example: Callable[[int, Walk], Example], count: int, beliefs: Beliefs, on_progress: OnProgress
) -> list[Aligned]:
    known, aligned, rescue_ends = beliefs.known_routes(), [], 0
    explanations = (Explanation(example(at, known.follow), beliefs) for at in range(min(count, _MOST_FOR_RULES)))
    sound = sound_rules(each for each in explanations if each.is_possible)
    for at in range(count):
        on_progress(Progress(found=count, done=at, step="Aligning the pairs"))
        explanation = Explanation(it := example(at, known.follow), beliefs)
        # For what the sample was too small to show.
        is_rescued = not explanation.is_possible and rescue_ends < _MOST_RESCUE_ENDS
        if is_rescued and len(it.graph) <= LARGEST_TO_EXPLORE:
            explanation = Explanation(it := example(at, explore), beliefs, lambda route: RARE * 0.5 ** cost(route))
            rescue_ends += len(it.fans.ends)
        if explanation.is_possible:
            aligned.append(Aligned(it.graph, it.seats, settle(explanation, sound)))
            if is_rescued:
                for seat, route in zip(it.seats[1:], aligned[-1].routes, strict=True):
                    beliefs.routes.setdefault(seat.slot, {}).setdefault(route, _RESCUED)
                known = beliefs.known_routes()
    _agree_on_tokens([seat for each in aligned for seat in each.seats])
    return aligned


def _estimate(sample: list[Example], looks: Looks, start: _Start) -> tuple[float, Beliefs]:
    def at_first(route: Route) -> float:
        return float(start.discount ** cost(route))

    beliefs = Beliefs(Counts(looks), looks)
    for turn in range(_ROUNDS):
        counts, score, doubt = Counts(looks), 0.0, start.doubts[turn] if turn < len(start.doubts) else DOUBT
        for example in sample:
            if (explanation := Explanation(example, beliefs, None if turn else at_first, doubt)).is_possible:
                explanation.count_into(counts)
            score += explanation.log_likelihood if explanation.is_possible else _IMPOSSIBLE
        beliefs = Beliefs(counts, looks, is_sharp=_SOFT_ROUNDS <= turn < _ROUNDS - 1)
        if turn == _SOFT_ROUNDS:
            routes = beliefs.known_routes()
            sample = [each.following(routes.follow) for each in sample]
    return score, beliefs


def _agree_on_tokens(seats: list[Seat]) -> None:
    """Where several tokens give a text, take the one that fits its slot most often, or is most needed elsewhere."""
    keys = [(seat.slot, "" if seat.target.text.isdigit() else seat.target.constant) for seat in seats]
    fitting = [seat.target.tokens_at(seat.target.source) for seat in seats]
    fits = Counter((key, token) for key, tokens in zip(keys, fitting, strict=True) for token in tokens)
    settled = Counter((key, seat.target.token) for key, seat in zip(keys, seats, strict=True))
    needed = Counter(tokens[0] for tokens in fitting if len(tokens) == 1)
    for key, tokens, seat in zip(keys, fitting, seats, strict=True):
        seat.target.token = max((fits[key, each], needed[each], settled[key, each], each) for each in tokens)[-1]
