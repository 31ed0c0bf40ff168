"""Stratified, seeded splits that part neither an owner's diagrams nor a family.

An owner's diagrams are one block, and owners who share a picture or a family are joined into larger ones. A tutorial's
picture would join everybody, so a join that makes too large a block is not made. A shared picture is exported once
and then counts only for the owner whom it credits; a shared family keeps only its members in one split.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np

from umlatlas.datasets.pool import NOBODY, Numbers, Pool

LEFT_OUT = -1
# Shares of the data set; two owners alone are always joined. Not joining a family costs diagrams, so it has more room.
_LARGEST_BY_FAMILY, _LARGEST_BY_COPY = 0.25, 0.05
_LARGE_BLOCK = 0.005


def assign_splits(pool: Pool, chosen: Numbers, shares: Sequence[float]) -> Numbers:
    """The number of each chosen picture's split, or LEFT_OUT."""
    families: dict[int, list[int]] = defaultdict(list)
    for at in np.flatnonzero(pool.family[chosen] >= 0).tolist():
        families[int(pool.family[chosen[at]])].append(at)
    shared = [family for family in families.values() if len(family) > 1]
    splits = _dealt(_blocks(pool, chosen, shared), pool.label[chosen], pool.lot[chosen], shares)
    for family in shared:
        tally = Counter(theirs := splits[family].tolist())
        if len(tally) > 1:
            home = min(tally, key=lambda split: (-tally[split], split))
            splits[family] = [split if split == home else LEFT_OUT for split in theirs]
    return splits


def _blocks(pool: Pool, chosen: Numbers, families: list[list[int]]) -> Numbers:
    first_alone = 1 + max([int(pool.owner.max()), *(each for others in pool.other_owners.values() for each in others)])
    own = np.where(pool.owner[chosen] == NOBODY, first_alone + np.arange(len(chosen)), pool.owner[chosen])
    sizes = np.bincount(own, minlength=first_alone)
    blocks = _Blocks(sizes, first_alone)
    blocks.join_each((own[family].tolist() for family in families), _LARGEST_BY_FAMILY * len(chosen))
    copied = np.flatnonzero(np.isin(chosen, list(pool.other_owners))).tolist()
    copies = ([int(own[at]), *(each for each in pool.other_owners[chosen[at]] if sizes[each])] for at in copied)
    blocks.join_each(copies, _LARGEST_BY_COPY * len(chosen))
    return blocks.roots()[own]


class _Blocks:
    def __init__(self, sizes: Numbers, first_alone: int) -> None:
        self._parents, self._sizes = np.arange(len(sizes)), sizes.copy()
        self._owners = (self._parents < first_alone).astype(np.int64)

    def join_each(self, bridges: Iterable[list[int]], largest: float) -> None:
        """Those between the fewest owners first, since they are the likeliest to be forks or teams."""
        distinct = {tuple(sorted(set(bridge))) for bridge in bridges}
        for bridge in sorted((each for each in distinct if len(each) > 1), key=lambda each: (len(each), each)):
            roots = sorted({self._root(each) for each in bridge}, key=lambda root: (-self._sizes[root], root))
            size, owners = self._sizes[roots].sum(), self._owners[roots].sum()
            if size <= largest or owners <= max(2, self._owners[roots].max()):
                self._parents[roots], self._sizes[roots[0]], self._owners[roots[0]] = roots[0], size, owners

    def _root(self, block: int) -> int:
        while (parent := int(self._parents[block])) != block:
            block = parent
        return block

    def roots(self) -> Numbers:
        roots = self._parents
        while (roots[roots] != roots).any():
            roots = roots[roots]
        return roots


def _dealt(blocks: Numbers, labels: Numbers, lots: Numbers, shares: Sequence[float]) -> Numbers:
    """Each block goes where it adds least to the squared error of the shares, by type and in all.

    Large blocks go first, so that the small ones, in random order, can even out what those leave.
    """
    _, first, block_of, sizes = np.unique(blocks, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((lots[first], -np.where(sizes > max(_LARGE_BLOCK * len(blocks), 2), sizes, 0)))
    turn_of, kinds = order.argsort()[block_of], int(labels.max()) + 1
    pairs, numbers = np.unique(turn_of * kinds + labels, return_counts=True)
    held, totals, taken = [[0] * kinds for _ in shares], [0] * len(shares), bytearray()
    turns, of_label = np.divmod(pairs, kinds)
    for _, rows in groupby(zip(turns.data, of_label.data, numbers.data, strict=True), itemgetter(0)):
        block = list(rows)
        size, best, least = sum([number for _, _, number in block]), 0, float("inf")
        for split, share in enumerate(shares):
            cost, has = size * (2 * totals[split] + size), held[split]
            for _, label, number in block:
                cost += number * (2 * has[label] + number)
            if cost / share < least:
                best, least = split, cost / share
        for _, label, number in block:
            held[best][label] += number
        totals[best] += size
        taken.append(best)
    return np.frombuffer(taken, np.uint8)[turn_of].astype(np.int64)
