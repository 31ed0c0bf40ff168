"""Taking in a batch of changes, and purging what they removed."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import sqlalchemy as sa

from umlatlas.indexer.embedded import tables
from umlatlas.indexer.embedded.arrays import append, packed
from umlatlas.indexer.embedded.compaction import compact
from umlatlas.indexer.embedded.facets import give_codes
from umlatlas.indexer.embedded.postings import add_words, purge_words, remove_words
from umlatlas.indexer.embedded.tables import State
from umlatlas.indexer.interface import FACETS, Document, Position


def take_in(
    connection: sa.Connection, state: State, new: Position, ids: Collection[str], documents: Sequence[Document]
) -> None:
    removed = remove_words(connection, ids)
    append(connection, tables.REMOVALS, np.array(removed, tables.REMOVAL["key"]).tobytes())
    if documents:
        _add_rows(connection, state, documents)
        _add_vectors(connection, state, documents)
        add_words(connection, dict(enumerate(documents, state.next_key)))
    state = state._replace(
        version=state.version + 1,
        number=new[0],
        change=new[1],
        next_key=state.next_key + len(documents),
        slots=state.slots + len(documents),
        removed=state.removed + len(removed),
    )
    # Compaction waits until the removed are many, so it adds a fixed share to writing.
    tables.write_state(connection, compact(connection, state) if state.removed > state.slots / 3 else state)


def purge(connection: sa.Connection, state: State) -> None:
    """Leaves nothing of removed documents in the tables."""
    purge_words(connection)
    tables.write_state(connection, compact(connection, state))


def _add_rows(connection: sa.Connection, state: State, documents: Sequence[Document]) -> None:
    rows = np.zeros(len(documents), tables.ROW)
    rows["key"] = state.next_key + np.arange(len(documents))
    rows["seen_by"] = [tables.SEEN_BY[document.audience] for document in documents]
    rows["confidence"] = [document.confidence for document in documents]
    rows["first_seen"] = [document.first_seen for document in documents]
    rows["length"] = [sum(map(len, document.words.values())) for document in documents]
    rows["classes"] = [document.structure.classes if document.structure else -1 for document in documents]
    for facet in FACETS:
        values = [list(dict.fromkeys(document.facets[facet])) for document in documents]
        codes = give_codes(connection, facet, set[str]().union(*values))
        rows[facet] = [codes[each[0]] if each else 0 for each in values]
        further = [(slot, codes[value]) for slot, each in enumerate(values, state.slots) for value in each[1:]]
        append(connection, tables.FURTHER + facet, np.array(further, tables.FURTHER_VALUE).tobytes())
    append(connection, tables.ROWS, rows.tobytes())
    append(connection, tables.IDS, packed(document.id for document in documents))


def _add_vectors(connection: sa.Connection, state: State, documents: Sequence[Document]) -> None:
    by_length: dict[int, dict[int, bytes]] = defaultdict(dict)
    for slot, document in enumerate(documents, state.slots):
        if document.vector:
            by_length[len(document.vector)][slot] = document.vector
    for length, vectors in by_length.items():
        records = np.zeros(len(vectors), tables.vector_record(length))
        records["slot"] = list(vectors)
        records["numbers"] = np.frombuffer(b"".join(vectors.values()), np.int8).reshape(-1, length)
        records["norm"] = np.linalg.norm(records["numbers"], axis=1)
        append(connection, f"{tables.VECTORS}{length}", records.tobytes())
