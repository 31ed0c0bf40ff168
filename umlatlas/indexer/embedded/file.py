"""The index's file, which is made again when it is missing, damaged or outdated."""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.database import Database
from umlatlas.catalog.locks import FileLocks
from umlatlas.errors import AtlasError, disk_failures
from umlatlas.indexer.embedded.tables import State, UnusableIndex, create_tables, read_state

_DAMAGE = "SQLITE_CORRUPT", "SQLITE_NOTADB", "Could not decode"


@contextmanager
def in_turn(folder: Path, name: str) -> Iterator[None]:
    with suppress(OSError):  # taking the lock will say what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    locks = FileLocks(folder / layout.LOCKS)
    while not locks.take(name):
        time.sleep(0.02)
    try:
        yield
    finally:
        locks.close()


class IndexFile:
    def __init__(self, folder: Path) -> None:
        self._path = folder / layout.INDEX
        self._database = Database(self._path)
        self._opened: int | None = None

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[tuple[sa.Connection, State]]:
        """Raises UnusableIndex once it has put an empty file in the place of a bad one."""
        if self._inode() is None:
            self._make_again(None)
        if (inode := self._inode()) != self._opened:
            self.close()
            self._opened = inode
        try:
            with self._database.writing() if writing else self._database.reading() as connection:
                yield connection, read_state(connection)
        except (AtlasError, zlib.error, UnicodeDecodeError) as error:
            if not _is_damage(error):
                raise
            self._make_again(inode)
            raise UnusableIndex(f"{self._path} was damaged or outdated. The next search makes it again.") from error

    def become(self, other: "IndexFile") -> None:
        """Copy in one transaction. Renaming would part the file from the log that other processes have open."""
        with other.transaction() as (source, _), self._rewriting() as target:
            _driver(source).backup(_driver(target))

    def wipe_free_space(self) -> None:
        """Deleted rows stay in free pages, and even with `secure_delete` in the gaps of pages that were rearranged."""
        with self._rewriting() as connection:
            connection.exec_driver_sql("VACUUM")

    @contextmanager
    def _rewriting(self) -> Iterator[sa.Connection]:
        with self._database.named_in_errors(), self._database.engine.connect() as connection:
            yield connection
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._database.close()

    def _inode(self) -> int | None:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return None

    def _make_again(self, inode: int | None) -> None:
        with in_turn(self._path.parent, "index-file"), disk_failures(f"write to {self._path.parent}"):
            if self._inode() == inode:  # or else another process was quicker
                for leftover in self._path.parent.glob(f"{self._path.name}-*"):
                    leftover.unlink(missing_ok=True)
                empty = Database(made := self._path.with_name(f"{self._path.name}-empty"))
                with empty.writing() as connection:
                    create_tables(connection)
                empty.close()
                made.replace(self._path)
        self.close()


def _is_damage(error: Exception) -> bool:
    if isinstance(cause := error.__cause__, sa.exc.DBAPIError):
        return getattr(cause.orig, "sqlite_errorname", str(cause.orig)).startswith(_DAMAGE)
    return isinstance(error, UnusableIndex | zlib.error | UnicodeDecodeError)


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.driver_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver
