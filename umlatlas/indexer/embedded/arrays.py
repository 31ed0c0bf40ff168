"""Arrays that only grow: chunks in the file, and copies in memory that read just what is new."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from umlatlas.indexer.embedded.tables import UnusableIndex

Array = NDArray[Any]

_SMALL_CHUNK = 32_768
_END = b"\xff"
"""Of a string. UTF-8 never holds it."""


def append(connection: sa.Connection, array: str, data: bytes) -> None:
    if not data:
        return
    last = "SELECT stop, length(data) FROM chunks WHERE array = ? ORDER BY stop DESC LIMIT 1"
    stop, size = connection.exec_driver_sql(last, (array,)).first() or (0, 0)
    _put(
        connection, array, stop + len(data), _taken(connection, array, stop) + data if 0 < size < _SMALL_CHUNK else data
    )


def rewrite(connection: sa.Connection, array: str, shorten: Callable[[Iterator[bytes]], Iterator[bytes]]) -> None:
    """`shorten` gives one chunk for each that it gets, and no longer, so that the new never overtake the old."""
    stops = (
        connection.exec_driver_sql("SELECT stop FROM chunks WHERE array = ? ORDER BY stop", (array,)).scalars().all()
    )
    written, pending = 0, b""
    for number, data in enumerate(shorten(_taken(connection, array, stop) for stop in stops), 1):
        if (pending := pending + data) and (len(pending) >= _SMALL_CHUNK or number == len(stops)):
            _put(connection, array, written := written + len(pending), pending)
            pending = b""


def chunks(connection: sa.Connection, array: str, start: int = 0) -> Iterator[bytes]:
    """From a byte on. Each holds whole items."""
    sql = "SELECT stop, checksum, data FROM chunks WHERE array = ? AND stop > ? ORDER BY stop"
    with connection.exec_driver_sql(sql, (array, start)) as rows:
        for stop, checksum, data in rows:
            yield _checked(checksum, data)[start - stop :]


def _put(connection: sa.Connection, array: str, stop: int, data: bytes) -> None:
    connection.exec_driver_sql("INSERT INTO chunks VALUES (?, ?, ?, ?)", (array, stop, zlib.crc32(data), data))


def _taken(connection: sa.Connection, array: str, stop: int) -> bytes:
    sql = "DELETE FROM chunks WHERE array = ? AND stop = ? RETURNING checksum, data"
    return _checked(*connection.exec_driver_sql(sql, (array, stop)).one())


def _checked(checksum: int, data: bytes) -> bytes:
    if zlib.crc32(data) != checksum:
        raise UnusableIndex
    return data


def unpacked(data: bytes) -> list[str]:
    return [each.decode() for each in data.split(_END)[:-1]]


def packed(strings: Iterable[str]) -> bytes:
    return b"".join(string.encode() + _END for string in strings)


class Column:
    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._room = self.values = np.empty(0, dtype)

    def reserve(self, more: int) -> None:
        if (count := len(self.values) + more) > len(self._room):
            self._room = np.empty((count + count // 2, *self.values.shape[1:]), self.values.dtype)
            self._room[: len(self.values)] = self.values

    def extend(self, more: Array) -> None:
        self.reserve(len(more))
        start, stop = len(self.values), len(self.values) + len(more)
        self._room[start:stop] = more
        self.values = self._room[:stop]


class Records:
    """Each field lies by itself in memory, which numpy reads several times as fast."""

    def __init__(self, array: str, dtype: np.dtype[np.void]) -> None:
        self._array, self._dtype, self._bytes_read = array, dtype, 0
        self._columns = {name: Column(dtype[name]) for name in dtype.names or ()}

    def __getitem__(self, name: str) -> Array:
        return self._columns[name].values

    def __len__(self) -> int:
        return self._bytes_read // self._dtype.itemsize

    def catch_up(self, connection: sa.Connection) -> None:
        stop = connection.exec_driver_sql("SELECT max(stop) FROM chunks WHERE array = ?", (self._array,)).scalar()
        if not (unread := (stop or 0) - self._bytes_read):
            return
        for column in self._columns.values():
            column.reserve(unread // self._dtype.itemsize)
        for data in chunks(connection, self._array, self._bytes_read):
            records = np.frombuffer(data, self._dtype)
            for name, column in self._columns.items():
                column.extend(records[name])
            self._bytes_read += len(data)


class Strings:
    def __init__(self, array: str) -> None:
        self._array, self._bytes_read = array, 0
        self._encoded: list[bytes] = []
        self._beginnings = Column(np.dtype(np.uint64))

    def __getitem__(self, number: int) -> str:
        return self._encoded[number].decode()

    def __len__(self) -> int:
        return len(self._encoded)

    def catch_up(self, connection: sa.Connection) -> None:
        data = b"".join(chunks(connection, self._array, self._bytes_read))
        more = data.split(_END)[:-1]
        self._encoded += more
        self._beginnings.extend(np.array(more, "S8").view(">u8"))
        self._bytes_read += len(data)

    def best(self, numbers: Array, scores: Array, count: int) -> Array:
        """The places in `numbers` of the `count` highest scores, in order. Equal scores go by their strings."""
        if not count:
            return np.arange(0)
        places = np.arange(len(numbers))
        if count < len(numbers):  # sort only those that can make it
            least = -np.partition(-scores, count - 1)[count - 1]
            above, tied = np.flatnonzero(scores > least), np.flatnonzero(scores == least)
            beginnings, last = self._beginnings.values[numbers[tied]], count - len(above) - 1
            places = np.concatenate([above, tied[beginnings <= np.partition(beginnings, last)[last]]])
        strings = [self._encoded[number] for number in numbers[places].tolist()]
        places = places[sorted(range(len(strings)), key=strings.__getitem__)]
        return places[np.argsort(-scores[places], kind="stable")[:count]]
