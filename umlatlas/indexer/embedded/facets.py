"""Facet values as numbers, from 1 up, to filter and count by."""

import json
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded.arrays import Array, Records, Strings, append, packed, rewrite, unpacked
from umlatlas.indexer.embedded.tables import FURTHER, FURTHER_VALUE
from umlatlas.indexer.interface import MOST_FACET_VALUES


def known_codes(connection: sa.Connection, facet: str, values: Collection[str]) -> dict[str, int]:
    sql = "SELECT key, code FROM json_each(?) AS asked CROSS JOIN codes ON facet = ? AND codes.value = asked.value"
    listed = list(values)
    return {listed[place]: code for place, code in connection.exec_driver_sql(sql, (json.dumps(listed), facet))}


def give_codes(connection: sa.Connection, facet: str, values: set[str]) -> dict[str, int]:
    codes = known_codes(connection, facet, values)
    if new := sorted(values - codes.keys()):
        codes |= {value: code for code, value in enumerate(new, _last_code(connection, facet) + 1)}
        connection.exec_driver_sql(
            "INSERT INTO codes VALUES (?, ?, ?)", [(facet, value, codes[value]) for value in new]
        )
        append(connection, facet, packed(new))
    return codes


def keep_values(connection: sa.Connection, facet: str, codes: Iterable[Array]) -> None:
    """Any other is blanked, and its code is not used again."""
    is_used = np.zeros(_last_code(connection, facet) + 1, bool)
    for some in codes:
        is_used[some] = True

    def blanked(old: Iterator[bytes]) -> Iterator[bytes]:
        stays = iter(is_used[1:].data)
        return (packed(value if next(stays) else "" for value in unpacked(data)) for data in old)

    if unused := [(facet, code) for code in (np.flatnonzero(~is_used[1:]) + 1).tolist()]:
        rewrite(connection, facet, blanked)
        # A blob equals no text that could be asked for.
        connection.exec_driver_sql("UPDATE codes SET value = CAST(code AS BLOB) WHERE facet = ? AND code = ?", unused)


def _last_code(connection: sa.Connection, facet: str) -> int:
    return connection.exec_driver_sql("SELECT max(code) FROM codes WHERE facet = ?", (facet,)).scalar() or 0


class Facet:
    def __init__(self, name: str, rows: Records) -> None:
        self._name, self._rows = name, rows
        self._values, self._further = Strings(name), Records(FURTHER + name, FURTHER_VALUE)

    def catch_up(self, connection: sa.Connection) -> None:
        self._values.catch_up(connection)
        self._further.catch_up(connection)

    def having(self, connection: sa.Connection, values: Collection[str]) -> Array:
        wanted = np.zeros(len(self._values) + 1, bool)
        wanted[list(known_codes(connection, self._name, values).values())] = True
        mask: Array = wanted.take(self._rows[self._name])
        mask[self._further["slot"][wanted.take(self._further["code"])]] = True
        return mask

    def commonest(self, slots: Array, mask: Array) -> dict[str, int]:
        """`slots` and `mask` are the same documents."""
        further = self._further["code"][mask.take(self._further["slot"])]
        counts = np.bincount(np.concatenate([self._rows[self._name].take(slots), further]))[1:]
        present = np.flatnonzero(counts > 0)
        best = present[self._values.best(present, counts[present], MOST_FACET_VALUES)]
        return {self._values[number]: count for number, count in zip(best.tolist(), counts[best].tolist(), strict=True)}
