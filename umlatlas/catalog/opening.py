"""An atlas's catalog, with its files and locks, brought up to the current format."""

from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.database import Database
from umlatlas.catalog.files import FolderStore, S3Store
from umlatlas.catalog.locks import FileLocks, PostgresqlLocks
from umlatlas.errors import AtlasError, UsageError
from umlatlas.settings import Settings

MIGRATIONS = Path(__file__).parent / "migrations"


class Catalog(Database):
    def __init__(self, settings: Settings, *, create: bool = False) -> None:
        folder, url = settings.data, settings.database_url
        if create or url:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise AtlasError(f"Cannot make an atlas in {folder}: {error.strerror}") from error
        elif not (folder / layout.CATALOG).is_file():
            raise UsageError(f"There is no atlas in {folder}. Make one with `umlatlas crawl SOURCE`, or pass --data.")
        super().__init__(url.get_secret_value() if url else folder / layout.CATALOG)
        self.locks = PostgresqlLocks(self) if url else FileLocks(folder / layout.LOCKS)
        place = settings.files_url or str(folder / layout.FILES)
        self.files = S3Store(place) if place.startswith("s3://") else FolderStore(Path(place))
        self._migrate()

    def close(self) -> None:
        self.locks.close()
        super().close()

    def _migrate(self) -> None:
        revisions = sorted(script.name.partition("_")[0] for script in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.reading() as connection:
            has_schema = sa.inspect(connection).has_table("alembic_version")
            current = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if has_schema else None
        if current == revisions[-1]:
            return
        if current not in (None, *revisions):
            raise AtlasError(f"A newer umlatlas wrote {self.name} (format {current}). Upgrade to open it.")
        from alembic import command, config  # slow to import, and rarely needed

        with self.writing() as connection:
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(alembic, "head")
