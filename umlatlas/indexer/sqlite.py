"""The embedded index: SQLite FTS5, in a file of its own."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.database import Database
from umlatlas.errors import AtlasError
from umlatlas.indexer.interface import Document, Position, Query, Term

_LAYOUT = 1
"""Raise this when the tables or the splitting of words change; existing indexes are then rebuilt."""

_CREATE = (
    "DROP TABLE IF EXISTS documents",
    "DROP TABLE IF EXISTS words",
    "DROP TABLE IF EXISTS position",
    "CREATE TABLE documents (key INTEGER PRIMARY KEY, id TEXT UNIQUE, type TEXT, confidence REAL)",
    "CREATE INDEX by_confidence ON documents (confidence DESC, id)",
    "CREATE INDEX by_type ON documents (type, confidence DESC, id)",
    "CREATE VIRTUAL TABLE words USING fts5(names, folders, context, tokenize = ascii)",
    "CREATE TABLE position AS SELECT 0 AS number, '' AS id",
    f"PRAGMA user_version = {_LAYOUT}",
)
_RELEVANCE = "-bm25(words, 4.0, 1.0, 2.0)"


class SqliteIndex(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(file := folder / layout.INDEX)
        self._file = file

    def position(self) -> Position:
        with self.reading() as connection:
            if _is_laid_out(connection):
                return _position(connection)
        with self.writing() as connection:
            if not _is_laid_out(connection):  # by another process, while this one waited for the lock
                _create_tables(connection)
            return _position(connection)

    def clear(self) -> None:
        try:
            with self.writing() as connection:
                _create_tables(connection)
        except AtlasError:  # too damaged to open, so no other process is using it either
            self.close()
            for file in self._file.parent.glob(f"{self._file.name}*"):
                file.unlink()

    def advance(self, old: Position, new: Position, ids: Collection[str], documents: Sequence[Document]) -> None:
        gone = [(each,) for each in ids]
        with self.writing() as connection:
            if _position(connection) != old:
                return
            run = connection.exec_driver_sql
            run("UPDATE position SET number = ?, id = ?", new)
            run("DELETE FROM words WHERE rowid = (SELECT key FROM documents WHERE id = ?)", gone)
            run("DELETE FROM documents WHERE id = ?", gone)
            if documents:
                run("INSERT INTO documents VALUES (NULL, ?, ?, ?)", [(d.id, d.type, d.confidence) for d in documents])
                run(
                    "INSERT INTO words (rowid, names, folders, context) "
                    "SELECT key, ?, ?, ? FROM documents WHERE id = ?",
                    [(*map(" ".join, (d.names, d.folders, d.context)), d.id) for d in documents],
                )

    def search(self, query: Query, limit: int | None, offset: int = 0) -> list[tuple[str, float]]:
        matching, values = _matching(query)
        score, order = (_RELEVANCE, "score DESC,") if query.terms else ("confidence", "")
        sql = f"SELECT id, {score} AS score {matching} ORDER BY {order} confidence DESC, id LIMIT ? OFFSET ?"
        with self.reading() as connection:
            rows = connection.exec_driver_sql(sql, (*values, -1 if limit is None else limit, offset))
            return [(row.id, row.score) for row in rows]

    def count(self, query: Query) -> int:
        matching, values = _matching(query)
        with self.reading() as connection:
            return int(connection.exec_driver_sql(f"SELECT count(*) {matching}", values).scalar_one())


def _is_laid_out(connection: sa.Connection) -> bool:
    return bool(connection.exec_driver_sql("PRAGMA user_version").scalar() == _LAYOUT)


def _create_tables(connection: sa.Connection) -> None:
    for statement in _CREATE:
        connection.exec_driver_sql(statement)


def _position(connection: sa.Connection) -> Position:
    number, group_id = connection.exec_driver_sql("SELECT number, id FROM position").one()
    return number, group_id


def _matching(query: Query) -> tuple[str, tuple[str, ...]]:
    tables, conditions, values = "documents", ["TRUE"], []
    if query.terms:
        tables = "words CROSS JOIN documents ON key = words.rowid"
        conditions.append("words MATCH ?")
        values.append(" AND ".join(_quoted(query.terms)))
    if query.excluded:
        conditions.append("key NOT IN (SELECT rowid FROM words WHERE words MATCH ?)")
        values.append(" OR ".join(_quoted(query.excluded)))
    if query.types:
        conditions.append(f"type IN ({', '.join('?' * len(query.types))})")
        values += query.types
    return f"FROM {tables} WHERE {' AND '.join(conditions)}", tuple(values)


def _quoted(terms: Iterable[Term]) -> list[str]:
    """Words hold only letters and digits, so quoting leaves nothing for FTS5 to take as syntax."""
    return ["(" + " OR ".join(f'"{" ".join(phrase)}"' for phrase in term) + ")" for term in terms]
