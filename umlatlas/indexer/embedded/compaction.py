"""Closing up the slots of removed documents, a chunk at a time, and forgetting the facet values that only they had."""

from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded import tables
from umlatlas.indexer.embedded.arrays import Array, chunks, packed, rewrite, unpacked
from umlatlas.indexer.embedded.facets import keep_values
from umlatlas.indexer.embedded.tables import State
from umlatlas.indexer.interface import FACETS


def compact(connection: sa.Connection, state: State) -> State:
    run = connection.exec_driver_sql
    removed = np.sort(np.frombuffer(b"".join(chunks(connection, tables.REMOVALS)), tables.REMOVAL)["key"])
    keys = [np.frombuffer(data, tables.ROW)["key"].copy() for data in chunks(connection, tables.ROWS)]
    kept = ~np.isin(np.concatenate([np.arange(0), *keys]), removed)
    new_slots = np.cumsum(kept) - 1

    def kept_rows(old: Iterator[bytes]) -> Iterator[bytes]:
        start = 0
        for rows in (np.frombuffer(data, tables.ROW) for data in old):
            yield rows[kept[start : (start := start + len(rows))]].tobytes()

    def kept_ids(old: Iterator[bytes]) -> Iterator[bytes]:
        is_kept = iter(kept.data)
        return (packed(compress(unpacked(data), is_kept)) for data in old)

    def renumbered(dtype: np.dtype[np.void], old: Iterator[bytes]) -> Iterator[bytes]:
        for records in (np.frombuffer(data, dtype) for data in old):
            left = records[kept[records["slot"]]]
            left["slot"] = new_slots[left["slot"]]
            yield left.tobytes()

    run("DELETE FROM chunks WHERE array = ?", (tables.REMOVALS,))
    rewrite(connection, tables.ROWS, kept_rows)
    rewrite(connection, tables.IDS, kept_ids)
    for array in run("SELECT DISTINCT array FROM chunks WHERE array GLOB ?", (f"{tables.VECTORS}*",)).scalars().all():
        rewrite(connection, array, partial(renumbered, tables.vector_record(int(array.removeprefix(tables.VECTORS)))))
    for facet in FACETS:
        rewrite(connection, tables.FURTHER + facet, partial(renumbered, tables.FURTHER_VALUE))
        keep_values(connection, facet, _codes(connection, facet))
    return state._replace(epoch=tables.new_epoch(), slots=int(kept.sum()), removed=0)


def _codes(connection: sa.Connection, facet: str) -> Iterator[Array]:
    for array, dtype, field in (
        (tables.ROWS, tables.ROW, facet),
        (tables.FURTHER + facet, tables.FURTHER_VALUE, "code"),
    ):
        yield from (np.frombuffer(data, dtype)[field] for data in chunks(connection, array))
