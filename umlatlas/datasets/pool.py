"""The candidates of an export: whole on disk, and in memory only the few numbers that choosing needs."""

import marshal
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import IO

import numpy as np
from numpy.typing import NDArray

from umlatlas.curation.samples import lot
from umlatlas.datasets.entries import Candidate, Entry

Numbers = NDArray[np.int64]
NOBODY = 0


class Pool:
    """Labels, repositories, owners and families are numbered in the order met, which is that of the pictures' ids."""

    def __init__(self, spool: IO[bytes], seed: int) -> None:
        self._spool, self._seed, self._batches = spool, seed, 0
        self._labels, self._repositories, self._families = (defaultdict[str, int](count().__next__) for _ in range(3))
        self._owners = defaultdict[str, int](count(NOBODY + 1).__next__, {"": NOBODY})
        self._rows = array("q")
        self.other_owners: dict[int, tuple[int, ...]] = {}
        """For the few pictures that several owners have."""

    def __len__(self) -> int:
        return len(self._rows) // 6

    def add(self, candidates: Sequence[Candidate], ranks: Sequence[int]) -> None:
        for (entry, group_id, repository, owners, _), rank in zip(candidates, ranks, strict=True):
            if len(owners) > 1:
                self.other_owners[len(self)] = tuple(self._owners[each] for each in owners[1:])
            family = self._families[entry["family"]] if entry["family"] else -1
            entry["family"] = entry["family"] or group_id
            chance = int.from_bytes(lot(self._seed, "export", group_id)) >> 1
            numbers = self._labels[entry["label"]], self._repositories[repository], self._owners[owners[0]]
            self._rows.extend((*numbers, family, rank, chance))
        data = marshal.dumps([(each.entry, each.unlisted) for each in candidates])
        self._spool.write(len(data).to_bytes(8) + data)
        self._batches += 1

    def finish(self) -> None:
        columns: Numbers = np.frombuffer(self._rows, np.int64).reshape(-1, 6).T
        self.label, self.repository, self.owner, self.family, self.rank, self.lot = columns
        self.label_names = list(self._labels)
        for names in (self._repositories, self._families, self._owners):
            names.clear()

    def batches(self) -> Iterator[list[tuple[Entry, dict[str, str]]]]:
        self._spool.seek(0)
        for _ in range(self._batches):
            yield marshal.loads(self._spool.read(int.from_bytes(self._spool.read(8))))
