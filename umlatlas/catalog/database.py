"""Connections and transactions on SQLite and PostgreSQL. On both, writers take turns and readers never wait."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import SyntaxExtension
from sqlalchemy.sql.visitors import InternalTraversal

from umlatlas.errors import AGAIN, IF_FULL, IF_READ_ONLY, AtlasError, UsageError, need_extra

T = TypeVar("T")
_BATCH = 500
_LOCK_WAIT_SECONDS = 120
_WAL_TRIES = 25
# Taking SQLite's write lock first means waiting for it; upgrading a read lock would fail at once instead.
_SQLITE_BEGINNINGS = "BEGIN", "BEGIN IMMEDIATE"
_POSTGRESQL_BEGINNINGS = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "SELECT pg_advisory_xact_lock(0)"
# The server frees the locks of a machine that has vanished after about a minute.
_KEEPALIVE = "-c tcp_keepalives_idle=30 -c tcp_keepalives_interval=10 -c tcp_keepalives_count=3"
_OUR_KEEPALIVE = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3, "tcp_user_timeout": 60_000}
_IF_DAMAGED = "`umlatlas check` says what to do."
_REMEDIES = {  # by the start of SQLite's name for an error, or of PostgreSQL's code
    ("SQLITE_FULL", "53100"): IF_FULL,
    ("SQLITE_IOERR",): f"The disk may be full or failing. {IF_FULL}",
    ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM"): IF_READ_ONLY,
    ("SQLITE_BUSY",): f"Another process has been writing for {_LOCK_WAIT_SECONDS} s. When it has ended, {AGAIN}",
}
_IF_DOWN = f"See that the server is up, and that UMLATLAS_DATABASE_URL is right. Then {AGAIN}"


class _OnConflict(SyntaxExtension, sa.ClauseElement):
    """Both databases read the same clause, but SQLAlchemy has a separate `insert` for each."""

    _traverse_internals = [("sql", InternalTraversal.dp_string)]  # noqa: RUF012

    def __init__(self, sql: str) -> None:
        self.sql = sql

    def apply_to_insert(self, insert_stmt: sa.Insert) -> None:
        insert_stmt.apply_syntax_extension_point(lambda _: [self], "post_values")


@compiles(_OnConflict)
def _as_sql(clause: _OnConflict, *_: Any, **__: Any) -> str:
    return clause.sql


def upsert(table: sa.Table, on: tuple[str, ...], keeping: tuple[str, ...] = ()) -> sa.Insert:
    """An insert that overwrites the row it collides with, except for the columns in `keeping`."""
    changes = ", ".join(f'"{each.name}" = excluded."{each.name}"' for each in table.c if each.name not in on + keeping)
    action = f"UPDATE SET {changes}" if changes else "NOTHING"
    return sa.insert(table).ext(_OnConflict(f"ON CONFLICT ({', '.join(on)}) DO {action}"))


def in_batches(values: Iterable[T]) -> Iterator[list[T]]:
    """Small enough for an IN clause."""
    remaining = iter(values)
    while batch := list(islice(remaining, _BATCH)):
        yield batch


class Database:
    """A SQLite file or a PostgreSQL URL, which several processes read and write at once."""

    def __init__(self, place: Path | str, untouched: bool = False) -> None:
        """With `untouched`, reading a file changes nothing in it or beside it."""
        if isinstance(place, Path):
            self.name, self.engine, beginnings = str(place), _sqlite(place, untouched), _SQLITE_BEGINNINGS
        else:
            self.engine, beginnings = _postgresql(place), _POSTGRESQL_BEGINNINGS
            self.name = f"the database {self.engine.url.database} on {self.engine.url.host or 'this machine'}"
        self._begin_reading, self._begin_writing = beginnings

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self.named_in_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql(self._begin_reading)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.named_in_errors(), self.engine.begin() as connection:
            connection.exec_driver_sql(self._begin_writing)
            yield connection

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        """Writing. SQLite alters a table by copying and dropping it, so references to it are checked at the end."""
        is_sqlite = self.engine.name == "sqlite"
        with self.named_in_errors(), self.engine.begin() as connection:
            if is_sqlite:
                connection.detach()  # so that nothing else gets it from the pool
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql(self._begin_writing)
            yield connection
            if is_sqlite and (broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first()):
                raise AtlasError(
                    f"Cannot upgrade {self.name}: rows that {broken[0]} needs are missing. Restore a backup."
                )

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            raise self._explained(error.orig) from error
        except sqlite3.Error as error:
            raise self._explained(error) from error

    def _explained(self, error: BaseException | None) -> AtlasError:
        code = getattr(error, "sqlite_errorname" if self.engine.name == "sqlite" else "sqlstate", None) or ""
        otherwise = _IF_DAMAGED if self.engine.name == "sqlite" else _IF_DOWN
        remedy = next((remedy for codes, remedy in _REMEDIES.items() if code.startswith(codes)), otherwise)
        return AtlasError(f"Cannot use {self.name}: {str(error).partition(chr(10))[0].rstrip('.')}. {remedy}")

    def close(self) -> None:
        self.engine.dispose()


def is_read_only(file: Path) -> bool:
    return any(each.exists() and not os.access(each, os.W_OK) for each in (file, file.parent))


def _sqlite(file: Path, untouched: bool) -> sa.Engine:
    if is_read_only(file):  # someone else may be allowed to write, so each transaction looks afresh for their log
        return sa.create_engine("sqlite://", creator=lambda: _to_read(file), poolclass=sa.NullPool)
    if untouched:
        return sa.create_engine("sqlite://", creator=lambda: _to_read(file), poolclass=sa.QueuePool)
    options = {"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None}
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(file)), connect_args=options)
    sa.event.listen(engine, "connect", _configure)
    return engine


def _to_read(file: Path) -> sqlite3.Connection:
    log = Path(f"{file}-wal")
    if is_read_only(file):  # unless a file is immutable, SQLite must make a log beside it even to read
        access = "mode=ro" if log.exists() else "mode=ro&immutable=1"
    else:  # on closing, a writable connection folds a log into the file, and a read-only one leaves an empty log
        access = "mode=ro" if log.exists() and log.stat().st_size else "mode=rw"
    address = f"{file.absolute().as_uri()}?{access}"
    return sqlite3.connect(address, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for _ in range(_WAL_TRIES):
        with suppress(sqlite3.OperationalError):  # when two processes make one file, SQLite does not wait its turn here
            connection.execute("PRAGMA journal_mode = WAL")
            break
        time.sleep(0.02)
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")


def _postgresql(url: str) -> sa.Engine:
    need_extra("cluster", "psycopg")
    try:
        address = sa.make_url(url).set(drivername="postgresql+psycopg")
    except (sa.exc.ArgumentError, ValueError):
        raise UsageError("UMLATLAS_DATABASE_URL must look like postgresql://user:password@host:5432/name.") from None
    options = {"connect_timeout": 10, "options": f"{_KEEPALIVE} {address.query.get('options', '')}"}
    return sa.create_engine(address, connect_args=options | _OUR_KEEPALIVE)
