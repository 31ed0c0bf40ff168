"""Named locks that end with the process that holds them. They show who is still alive, with no heartbeat to miss."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from umlatlas.catalog.database import Database
from umlatlas.errors import AtlasError, disk_failures


class Locks:
    def take(self, name: str) -> bool:
        """Never waits. False also for a lock that this object holds."""
        raise NotImplementedError

    def free(self, name: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def take_first_free(self, prefix: str) -> str:
        """Of PREFIX-0, PREFIX-1 and so on. Returns its name."""
        return next(name for number in count() if self.take(name := f"{prefix}-{number}"))

    @contextmanager
    def trying(self, name: str) -> Iterator[bool]:
        is_taken = self.take(name)
        try:
            yield is_taken
        finally:
            if is_taken:
                self.free(name)

    def for_each_dead(self, holders: Iterable[str], clear_up: Callable[[str], object]) -> None:
        """Meanwhile the dead holder's lock is ours, so that no new process takes its name."""
        for holder in holders:
            with self.trying(holder) as has_died:
                if has_died:
                    clear_up(holder)


class FileLocks(Locks):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._held: dict[str, int] = {}

    def take(self, name: str) -> bool:
        with disk_failures(f"write to {self._folder}"):
            self._folder.mkdir(exist_ok=True)
            descriptor = os.open(self._folder / name, os.O_RDONLY | os.O_CREAT, 0o666)  # in a read-only atlas too
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return False
        self._held[name] = descriptor
        return True

    def free(self, name: str) -> None:
        os.close(self._held.pop(name))

    def close(self) -> None:
        for name in list(self._held):
            self.free(name)


class PostgresqlLocks(Locks):
    """Advisory locks, on a connection of their own."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: set[str] = set()

    @cached_property
    def _connection(self) -> sa.Connection:
        return self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    def take(self, name: str) -> bool:
        if name in self._held or not self._call("pg_try_advisory_lock", name):
            return False
        self._held.add(name)
        return True

    def free(self, name: str) -> None:
        self._held.remove(name)
        with suppress(AtlasError):  # a lost connection has freed it
            self._call("pg_advisory_unlock", name)

    def _call(self, function: str, name: str) -> bool:
        key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
        with self._database.named_in_errors(), self._connection.begin():
            return bool(self._connection.scalar(sa.select(getattr(sa.func, function)(key))))

    def close(self) -> None:
        if connection := vars(self).pop("_connection", None):
            connection.invalidate()  # back in the pool, it would keep its locks
            connection.close()
