import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support import write_files
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import metadata
from umlatlas.errors import AtlasError


def test_the_migrations_make_the_tables_that_the_code_expects(examples_atlas):
    with examples_atlas.catalog.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_an_atlas_from_a_newer_release_is_refused_untouched(atlas):
    Catalog(atlas.settings, create=True).close()
    file = atlas.settings.data / "catalog.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()

    for call in (atlas.stats, lambda: atlas.crawl(".")):
        with pytest.raises(AtlasError, match="newer umlatlas"):
            call()
    assert file.read_bytes() == before


def test_a_damaged_catalog_is_named(atlas):
    write_files(atlas.settings.data, {"catalog.sqlite": "not a database, though it is long enough to be one"})
    with pytest.raises(AtlasError, match=r"catalog\.sqlite: file is not a database"):
        atlas.stats()
