"""Closing up the slots of removed documents. It waits until they are many, so it adds a fixed share to writing."""

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded import tables
from umlatlas.indexer.embedded.arrays import append, chunks, packed
from umlatlas.indexer.embedded.mirror import Mirror
from umlatlas.indexer.embedded.tables import State
from umlatlas.indexer.interface import FACETS


def compact(connection: sa.Connection, state: State) -> State:
    mirror = Mirror(state.epoch)
    mirror.catch_up(connection, state.version)
    kept = mirror.rows["seen_by"] > 0
    new_slots = np.cumsum(kept) - 1

    run = connection.exec_driver_sql
    slotted = {tables.FURTHER + facet: tables.FURTHER_VALUE for facet in FACETS}
    for array in run("SELECT DISTINCT array FROM chunks WHERE array GLOB ?", (f"{tables.VECTORS}*",)).scalars():
        slotted[array] = tables.vector_record(int(array.removeprefix(tables.VECTORS)))
    for array, dtype in slotted.items():
        for data in _taken_out(connection, array):
            records = np.frombuffer(data, dtype)
            records = records[kept[records["slot"]]]
            records["slot"] = new_slots[records["slot"]]
            append(connection, array, records.tobytes())

    rows = np.frombuffer(b"".join(_taken_out(connection, tables.ROWS)), tables.ROW)[kept]
    run("DELETE FROM chunks WHERE array IN (?, ?)", (tables.IDS, tables.REMOVALS))
    append(connection, tables.ROWS, rows.tobytes())
    append(connection, tables.IDS, packed(mirror.ids[slot] for slot in np.flatnonzero(kept).tolist()))
    return state._replace(epoch=tables.new_epoch(), slots=len(rows), removed=0)


def _taken_out(connection: sa.Connection, array: str) -> list[bytes]:
    old = list(chunks(connection, array))
    connection.exec_driver_sql("DELETE FROM chunks WHERE array = ?", (array,))
    return old
