"""`Atlas.backup`: a folder that is itself an atlas, and whole at every moment.

The catalog is copied in one transaction, then the files that the copy names, and only then does it replace the former.
"""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.atomic import write_whole
from umlatlas.catalog.database import Database
from umlatlas.catalog.files import FolderStore
from umlatlas.catalog.locks import FileLocks
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import images, runs
from umlatlas.errors import AtlasError, UsageError, disk_failures
from umlatlas.records import BackedUp, OnProgress, Progress
from umlatlas.settings import Settings
from umlatlas.upkeep.files import FOLDERS, STORED_NAME, read_checked
from umlatlas.upkeep.ranges import starts_with

_MARK, _DRAFT = "backup.json", "backup.partial"
_FILES_AT_ONCE = 8  # each waits for the disk


def back_up(settings: Settings, target: Path, on_progress: OnProgress) -> BackedUp:
    if settings.database_url:
        raise UsageError("A catalog in PostgreSQL is backed up with pg_dump. docs/upkeep.md gives the steps.")
    if target.is_relative_to(settings.data):
        raise UsageError(f"{target} is in the atlas itself. Choose a folder outside it, if possible on another disk.")
    with (
        closing(Catalog(settings, read_only=True)) as catalog,
        disk_failures(f"write the backup in {target}"),
        _held(target, settings.data, catalog) as draft,
    ):
        copier = _Copier(catalog, target, on_progress)
        while True:
            _snapshot(catalog, draft)
            with _reading(draft) as connection:
                lost = copier.copy_files(connection)
                with catalog.reading() as live:
                    if all(live.scalar(sa.select(images.c.id).where(images.c.id == each)) for each in lost):
                        break  # or else an image was removed meanwhile, and must not be in the backup
        _publish(draft, target)
        with _reading(target / layout.CATALOG) as connection:
            dropped = copier.drop_other_files(connection)
    return BackedUp(str(target), copier.progress.found - len(lost), copier.copied, dropped, lost)


@contextmanager
def _reading(file: Path) -> Iterator[sa.Connection]:
    with closing(Database(file, untouched=True)) as database, database.reading() as connection:
        yield connection


@contextmanager
def _held(target: Path, data: Path, catalog: Catalog) -> Iterator[Path]:
    """Yields a place for the new catalog."""
    _claim(target, data)
    with FileLocks(target / layout.LOCKS).trying("backup") as is_ours:
        if not is_ours:
            raise AtlasError(f"Another backup is being written to {target}. Wait for it to end.")
        _check_history(target, catalog)
        shutil.rmtree(drafts := target / _DRAFT, ignore_errors=True)
        drafts.mkdir()
        try:
            yield drafts / layout.CATALOG
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


def _claim(target: Path, data: Path) -> None:
    """The mark names both folders, so that neither another atlas's backup nor a restored copy is written over."""
    mark, ours = target / _MARK, json.dumps({"backup_of": str(data), "in": str(target)}).encode()
    if mark.is_file() and mark.read_bytes() == ours:
        return
    is_in_the_way = (each for each in target.iterdir() if not each.name.startswith((f".{_MARK}", "lost+found")))
    if target.exists() and (not target.is_dir() or any(is_in_the_way)):
        raise UsageError(
            f"{target} holds something other than a backup of {data} that was made there. Choose a new or empty folder."
        )
    if not target.exists():
        target.mkdir(parents=True)
        target.chmod(data.stat().st_mode | 0o700)  # as private as the atlas
    write_whole(mark, ours)


def _check_history(target: Path, catalog: Catalog) -> None:
    """An atlas that was lost and begun again must not replace the backup that could bring it back."""
    if not (target / layout.CATALOG).exists():
        return
    with _reading(target / layout.CATALOG) as connection:
        last = connection.scalar(sa.select(sa.func.max(runs.c.started)))
    with catalog.reading() as connection:
        if last and not connection.scalar(sa.select(sa.exists().where(runs.c.started == last))):
            raise UsageError(f"The backup in {target} has a crawl that this atlas lacks. Choose a new folder.")


def _snapshot(catalog: Catalog, draft: Path) -> None:
    """VACUUM leaves out free pages, and with them whatever was deleted."""
    draft.unlink(missing_ok=True)
    with catalog.named_in_errors(), catalog.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
    with draft.open("rb") as file:
        os.fsync(file.fileno())


def _publish(draft: Path, target: Path) -> None:
    if (former := target / layout.CATALOG).exists():
        try:  # a log that was left by opening the former catalog would be applied to the new one
            with closing(sqlite3.connect(former, timeout=1)) as connection:
                connection.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            raise AtlasError(f"Cannot replace {former}: {error}. Stop what has it open, and try again.") from error
    for index in target.glob(f"{layout.INDEX}*"):  # made by a search in the backup; it may know removed images
        index.unlink()
    shutil.rmtree(target / layout.COPIES, ignore_errors=True)
    draft.replace(former)


class _Copier:
    def __init__(self, catalog: Catalog, target: Path, on_progress: OnProgress) -> None:
        self._source, self._target = catalog.files, FolderStore(target / layout.FILES)
        self._staging, self._on_progress = target / _DRAFT, on_progress
        self.progress, self.copied = Progress(), 0

    def copy_files(self, connection: sa.Connection) -> list[str]:
        """Returns the ids of those that neither the atlas nor the former backup has whole."""
        self.progress = Progress(
            found=connection.execute(sa.select(sa.func.count()).where(images.c.stored)).scalar_one()
        )
        lost = []
        with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
            for folder in FOLDERS:
                stored = _stored_in(connection, folder)
                new = [name for name, size in stored.items() if not self._has(name, size)]
                lost += [name[:64] for name, came in zip(new, threads.map(self._copy, new), strict=True) if not came]
                self.copied += len(new)
                self.progress.done += len(stored)
                self._on_progress(self.progress)
        self.copied -= len(lost)
        return lost

    def drop_other_files(self, connection: sa.Connection) -> int:
        dropped = 0
        for folder in set(FOLDERS).intersection(self._target.names()):
            others = filter(STORED_NAME.fullmatch, self._target.names(folder) - _stored_in(connection, folder).keys())
            self._target.delete(paths := [self._target.path(*name.split(".")) for name in others])
            dropped += len(paths)
        return dropped

    def _has(self, name: str, size: int) -> bool:
        with suppress(FileNotFoundError):
            return Path(self._target.path(*name.split("."))).stat().st_size == size
        return False

    def _copy(self, name: str) -> bool:
        data = read_checked(self._source.path(*name.split(".")), name[:64])
        if isinstance(data, bytes):
            write_whole(Path(self._target.path(*name.split("."))), data, self._staging)
        return isinstance(data, bytes)


def _stored_in(connection: sa.Connection, folder: str) -> dict[str, int]:
    stored = sa.select(*images.c["id", "format", "size"]).where(starts_with(images.c.id, folder), images.c.stored)
    return {f"{row.id}.{row.format}": row.size for row in connection.execute(stored)}
