"""What the file holds.

A document has a key, which is never used again, and a slot, which is its place in the array of rows. Arrays only grow,
so a reader catches up by reading their ends, until compaction or rebuilding begins a new epoch.
"""

import secrets
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from umlatlas.errors import AtlasError
from umlatlas.indexer.interface import FACETS, START, Position

_LAYOUT = 4
"""Raise this when the tables or the splitting of words change; existing indexes are then made again."""

SEEN_BY = {"owner": 1, "public": 2, "all": 3}
ROW = np.dtype(
    [("key", "<i8"), ("seen_by", "u1"), ("confidence", "<f8"), ("first_seen", "<i8"), ("length", "<f4")]
    + [(name, "<i4") for name in (*FACETS, "classes")]
)
"""A facet's column has the code of the document's first value, or 0. `classes` is -1 without a structure."""
FURTHER_VALUE = np.dtype([("slot", "<i4"), ("code", "<i4")])
REMOVAL = np.dtype([("key", "<i8")])

ROWS, IDS, REMOVALS = "rows", "ids", "removals"
FURTHER, VECTORS = "further values of ", "vectors of "
"""Names of arrays; these two go before a facet and a length. A facet's own name is that of its values."""

_WORDS = "fts5(words, content = '', columnsize = 0, tokenize = ascii)"
_CREATE = (
    "CREATE TABLE state (epoch TEXT, version INT, number INT, change TEXT, next_key INT, slots INT, removed INT)",
    "CREATE TABLE documents (key INTEGER PRIMARY KEY, id TEXT, packed_words BLOB)",
    "CREATE INDEX by_id ON documents (id)",
    f"CREATE VIRTUAL TABLE anywhere USING {_WORDS}",
    f"CREATE VIRTUAL TABLE names USING {_WORDS}",
    "CREATE TABLE vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID",
    "CREATE TABLE codes (facet TEXT, value TEXT, code INT, PRIMARY KEY (facet, value)) WITHOUT ROWID",
    "CREATE INDEX by_code ON codes (facet, code)",
    "CREATE TABLE chunks (array TEXT, stop INT, checksum INT, data BLOB, UNIQUE (array, stop))",
    f"PRAGMA user_version = {_LAYOUT}",
)


class UnusableIndex(AtlasError):
    """The file is damaged or outdated."""


class State(NamedTuple):
    epoch: str
    version: int
    number: int
    change: str
    next_key: int
    slots: int
    removed: int

    @property
    def position(self) -> Position:
        return self.number, self.change


def vector_record(length: int) -> np.dtype[np.void]:
    return np.dtype([("slot", "<i4"), ("norm", "<f4"), ("numbers", "i1", (length,))])


def new_epoch() -> str:
    return secrets.token_hex(8)


def create_tables(connection: sa.Connection) -> None:
    for statement in _CREATE:
        connection.exec_driver_sql(statement)
    connection.exec_driver_sql("INSERT INTO state VALUES (?, 0, ?, ?, 0, 0, 0)", (new_epoch(), *START))


def read_state(connection: sa.Connection) -> State:
    if connection.exec_driver_sql("PRAGMA user_version").scalar() != _LAYOUT:
        raise UnusableIndex
    return State(*connection.exec_driver_sql("SELECT * FROM state").one())


def write_state(connection: sa.Connection, state: State) -> None:
    connection.exec_driver_sql(f"UPDATE state SET {' = ?, '.join(State._fields)} = ?", tuple(state))
