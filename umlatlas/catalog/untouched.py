"""Reading a SQLite file without leaving a trace, even in a folder that cannot be written to."""

import os
import sqlite3
from pathlib import Path

import sqlalchemy as sa

from umlatlas.catalog.database import Database

_LOCK_WAIT_SECONDS = 120


class Untouched(Database):
    def __init__(self, file: Path) -> None:
        super().__init__(file)
        self.engine = untouched_engine(file)


def untouched_engine(file: Path) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        address = f"{file.absolute().as_uri()}?{_access(file)}"
        return sqlite3.connect(address, _LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True)

    return sa.create_engine("sqlite://", creator=connect, poolclass=sa.QueuePool)


def _access(file: Path) -> str:
    log = Path(f"{file}-wal")
    if log.exists() and (log.stat().st_size or not os.access(file.parent, os.W_OK)):
        return "mode=ro"  # the last writable connection to close would fold the log into the file
    if os.access(file, os.W_OK) and os.access(file.parent, os.W_OK):
        return "mode=rw"  # a read-only one would leave an empty log behind
    return "immutable=1"


def flaws_in(connection: sa.Connection) -> list[str]:
    """Reads every page."""
    return [flaw for flaw in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if flaw != "ok"]


def damage_behind(error: Exception) -> str | None:
    """SQLite's own words, if the error came from a damaged file."""
    cause = getattr(error.__cause__, "orig", error.__cause__)
    is_damage = getattr(cause, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
    return str(cause) if is_damage else None
