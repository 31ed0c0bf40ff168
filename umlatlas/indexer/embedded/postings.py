"""Which documents hold a phrase."""

import json
import zlib
from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded.arrays import Array
from umlatlas.indexer.interface import Document, Phrase, Term
from umlatlas.indexer.words import NAME_SIGNS

Table = Literal["anywhere", "names"]

_TABLES: tuple[Table, ...] = "anywhere", "names"
_MOST_SLOTS_REMEMBERED, _MOST_PHRASES_REMEMBERED = 16_000_000, 20_000
_LONG_PHRASE = 8


def role_word(role: str, name: str) -> str:
    """No typed word has the arrow."""
    return f"{role}→{name}"


def words_anywhere(document: Document) -> str:
    names = document.structure.names if document.structure else {}
    roles = (role_word(role, name) for role in names for name in names[role])
    return " ".join([*map(" ".join, document.words.values()), *roles])


def add_words(connection: sa.Connection, documents: Mapping[int, Document]) -> None:
    run = connection.exec_driver_sql
    texts = {key: (words_anywhere(document), " ".join(document.words["names"])) for key, document in documents.items()}
    # FTS5 must be told a document's words to forget them, and would keep them uncompressed.
    rows = [(key, documents[key].id, zlib.compress("\n".join(pair).encode(), 1)) for key, pair in texts.items()]
    run("INSERT INTO documents VALUES (?, ?, ?)", rows)
    words = set[str]().union(*(words for document in documents.values() for words in document.words.values()))
    plain = sorted(word for word in words if not word.startswith(NAME_SIGNS))
    run("INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(?)", (json.dumps(plain),))
    for number, table in enumerate(_TABLES):
        run(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", [(key, pair[number]) for key, pair in texts.items()])


def remove_words(connection: sa.Connection, ids: Collection[str]) -> list[int]:
    """Returns the keys that the documents had."""
    run = connection.exec_driver_sql
    delete = "DELETE FROM documents WHERE id IN (SELECT value FROM json_each(?)) RETURNING key, packed_words"
    rows = sorted(run(delete, (json.dumps(list(ids)),)))  # FTS5 writes a segment whenever the keys go down
    if texts := {key: zlib.decompress(packed).decode().split("\n") for key, packed in rows}:
        for number, table in enumerate(_TABLES):
            forget = f"INSERT INTO {table} ({table}, rowid, words) VALUES ('delete', ?, ?)"
            run(forget, [(key, pair[number]) for key, pair in texts.items()])
    return list(texts)


def purge_words(connection: sa.Connection) -> None:
    """FTS5 only notes that a document has gone, and keeps its words until it merges the segments that hold them."""
    run = connection.exec_driver_sql
    for table in _TABLES:
        run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    run("CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, anywhere, row)")
    run("DELETE FROM vocabulary WHERE word NOT IN (SELECT term FROM terms)")


def possible_phrases(connection: sa.Connection, term: Term) -> list[Phrase]:
    """Without signed names, and without unknown words: most slips are, and FTS5 is slow to say so."""
    sql = "SELECT word FROM json_each(?) CROSS JOIN vocabulary ON word = value"
    known = set(connection.exec_driver_sql(sql, (json.dumps([phrase[0] for phrase in term]),)).scalars())
    return [phrase for phrase in term if phrase[0] in known]


class Postings:
    """Remembers recent phrases, as a common one takes FTS5 milliseconds, and then asks only about newer documents."""

    def __init__(self) -> None:
        self._remembered: dict[tuple[Table, Phrase], tuple[Array, int]] = {}
        self._size = 0

    def slots(self, connection: sa.Connection, keys: Array, table: Table, phrase: Phrase) -> Array:
        """Some may be of documents that have since been removed."""
        if len(phrase) > _LONG_PHRASE and not len(slots := self.slots(connection, keys, table, phrase[:_LONG_PHRASE])):
            return slots  # FTS5 would take seconds over hundreds of common words
        slots, searched = self._remembered.pop((table, phrase), (np.empty(0, np.int32), 0))
        self._size -= len(slots)
        if searched < len(keys):
            sql = f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ? AND rowid >= ?"
            quoted = f'"{" ".join(phrase)}"'  # words hold nothing that FTS5 could take as syntax
            if found := connection.exec_driver_sql(sql, (quoted, int(keys[searched]))).scalar():
                slots = np.concatenate(
                    [slots, keys.searchsorted(np.fromstring(found, np.int64, sep=","))], dtype=np.int32
                )
        self._remembered[table, phrase] = slots, len(keys)
        self._size += len(slots)
        while self._size > _MOST_SLOTS_REMEMBERED or len(self._remembered) > _MOST_PHRASES_REMEMBERED:
            self._size -= len(self._remembered.pop(next(iter(self._remembered)))[0])
        return slots
