"""An atlas's catalog, with its files and locks, brought up to the current format."""

import os
import re
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.damage import damage_behind
from umlatlas.catalog.database import Database
from umlatlas.catalog.files import FolderStore, S3Store
from umlatlas.catalog.locks import FileLocks, PostgresqlLocks
from umlatlas.catalog.tables import images, metadata, sightings
from umlatlas.errors import AtlasError, UsageError, disk_failures
from umlatlas.settings import Settings

MIGRATIONS = Path(__file__).parent / "migrations"
FORMATS = sorted(script.name.partition("_")[0] for script in MIGRATIONS.glob("versions/[0-9]*.py"))
HOW_TO_RESTORE = "Restore a backup, as docs/upkeep.md says; or move the file away and crawl again, which loses labels."

_VERSION = sa.Table("alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))


class RefusedCatalog(AtlasError):
    """A newer release or another program made it. Trying again will not help."""


class DamagedCatalog(RefusedCatalog):
    """Its file is cut short or corrupt."""


class Catalog(Database):
    def __init__(self, settings: Settings, *, create: bool = False, read_only: bool = False) -> None:
        """Nothing is written before the format is known. With `read_only`, an older format is left as it is."""
        folder, url, file = settings.data, settings.database_url, settings.data / layout.CATALOG
        super().__init__(url.get_secret_value() if url else file, untouched=read_only)
        self.locks = PostgresqlLocks(self) if url else FileLocks(folder / layout.LOCKS)
        place = settings.files_url or str(folder / layout.FILES)
        self.files = S3Store(place) if place.startswith("s3://") else FolderStore(Path(place))
        if not (url or create or os.path.isfile(file)):  # noqa: PTH113 - Path's raises in a closed folder
            raise UsageError(f"There is no atlas in {folder}. Make one with `umlatlas crawl SOURCE`, or pass --data.")
        try:
            self.format = _format_of(self) if url else _format_of_file(file)
            if not read_only:
                with disk_failures(f"make an atlas in {folder}"):
                    folder.mkdir(parents=True, exist_ok=True)
                if self.is_outdated:
                    self._migrate()
        except AtlasError:
            self.close()
            raise

    @property
    def is_outdated(self) -> bool:
        return self.format != FORMATS[-1]

    def close(self) -> None:
        self.locks.close()
        super().close()

    def _migrate(self) -> None:
        with self.migrating() as connection:
            if (found := _format_in(connection, self.name)) is None:  # another process may have been quicker
                metadata.create_all(connection, checkfirst=False)
                _VERSION.create(connection)
                connection.execute(sa.insert(_VERSION).values(version_num=FORMATS[-1]))
            elif found != FORMATS[-1]:
                from alembic import command, config  # slow to import, and rarely needed

                alembic = config.Config(attributes={"connection": connection})
                alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(alembic, "head")
        self.format = FORMATS[-1]


def _format_of_file(file: Path) -> str | None:
    if not os.path.isfile(file):  # noqa: PTH113
        return None
    # Files come after the tables. A process that was killed while making those leaves an empty catalog, and no files.
    has_files = (file.parent / layout.FILES).exists()
    try:
        with closing(Database(file, untouched=True)) as database:
            # SQLite would delete the log of an empty file, and the log may be all that is left.
            found = _format_of(database) if file.stat().st_size else None
    except AtlasError as error:
        if cause := damage_behind(error):
            raise DamagedCatalog(f"Cannot open {file}: {cause}. {HOW_TO_RESTORE}") from error
        raise
    if found is None and has_files:
        raise DamagedCatalog(f"Cannot open {file}: it is empty, though the atlas has images. {HOW_TO_RESTORE}")
    return found


def _format_of(database: Database) -> str | None:
    with database.reading() as connection:
        return _format_in(connection, database.name)


def _format_in(connection: sa.Connection, name: str) -> str | None:
    """None while there are no tables. A PostgreSQL database may hold others' tables beside ours."""
    present = set(sa.inspect(connection).get_table_names())
    if not (present if connection.dialect.name == "sqlite" else present & {_VERSION.name, *metadata.tables}):
        return None
    found = str(connection.scalar(sa.select(_VERSION))) if _VERSION.name in present else ""
    if re.fullmatch(r"\d{4}", found) and found > FORMATS[-1]:
        raise RefusedCatalog(
            f"A newer umlatlas wrote {name} (format {found}; this release reads up to {FORMATS[-1]}). "
            "Nothing was changed. Upgrade umlatlas to open it."
        )
    if found not in FORMATS or present.isdisjoint((images.name, sightings.name)):
        raise RefusedCatalog(
            f"Another program made {name}, so it was left alone. Point --data or UMLATLAS_DATABASE_URL elsewhere."
        )
    return found
