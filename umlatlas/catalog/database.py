"""Opening a catalog: connections, transactions and migrations."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from umlatlas.catalog.files import FileStore
from umlatlas.errors import AtlasError, UsageError

MIGRATIONS = Path(__file__).parent / "migrations"
_LOCK_WAIT_SECONDS = 120
_WAL_TRIES = 25


def upsert(table: sa.Table, on: tuple[str, ...], keeping: tuple[str, ...] = ()) -> sa.Insert:
    """An insert that overwrites the row it collides with, except for the columns in `keeping`."""
    insert = sqlite.insert(table)
    changed = {name: insert.excluded[name] for name in table.c.keys() if name not in (*on, *keeping)}  # noqa: SIM118
    return insert.on_conflict_do_update(on, set_=changed) if changed else insert.on_conflict_do_nothing()


class Database:
    """A SQLite file that several processes read and write at once."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": None},
        )
        sa.event.listen(self._engine, "connect", _configure)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        # Taking the write lock first means waiting for it; upgrading a read lock would fail at once instead.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DatabaseError as error:
            raise AtlasError(f"Cannot use {self._file}: {error.orig}") from error

    def close(self) -> None:
        self._engine.dispose()


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for _ in range(_WAL_TRIES):
        with suppress(sqlite3.OperationalError):  # when two processes make one file, SQLite does not wait its turn here
            connection.execute("PRAGMA journal_mode = WAL")
            break
        time.sleep(0.02)
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")


class Catalog(Database):
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        file = folder / "catalog.sqlite"
        if create:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise AtlasError(f"Cannot make an atlas in {folder}: {error.strerror}") from error
        elif not file.is_file():
            raise UsageError(f"There is no atlas in {folder}. Make one with `umlatlas crawl SOURCE`, or pass --data.")
        super().__init__(file)
        self.files = FileStore(folder / "files")
        self._migrate()

    def _migrate(self) -> None:
        revisions = sorted(script.name.partition("_")[0] for script in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.reading() as connection:
            has_schema = sa.inspect(connection).has_table("alembic_version")
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if has_schema else None
        if current == revisions[-1]:
            return
        if current not in (None, *revisions):
            raise AtlasError(f"{self._file} was written by a newer umlatlas (format {current}). Upgrade to open it.")
        from alembic import command, config  # slow to import, and rarely needed

        with self.writing() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")
