import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from tests.support import write_files
from umlatlas.catalog.opening import MIGRATIONS
from umlatlas.catalog.tables import metadata
from umlatlas.errors import AtlasError


def test_the_migrations_make_the_tables_that_a_new_atlas_gets():
    def indexes(connection):
        return set(connection.exec_driver_sql("SELECT sql FROM sqlite_schema WHERE name GLOB 'ix_*'"))

    with sa.create_engine("sqlite://").begin() as migrated, sa.create_engine("sqlite://").begin() as new:
        alembic = Config(attributes={"connection": migrated})
        alembic.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(alembic, "head")
        metadata.create_all(new)
        assert compare_metadata(MigrationContext.configure(migrated), metadata) == []
        assert indexes(migrated) == indexes(new)  # Alembic does not compare their conditions


def test_a_damaged_catalog_is_named(atlas):
    write_files(atlas.settings.data, {"catalog.sqlite": "not a database, though it is long enough to be one"})
    with pytest.raises(AtlasError, match=r"catalog\.sqlite: file is not a database"):
        atlas.stats()
