"""The smallest cases of what `python -m faults disks kills` has found."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest

from tests.support import CLASSES, UMLATLAS, files_in, id_of, write_files
from umlatlas import Atlas
from umlatlas.catalog.database import Database
from umlatlas.errors import AtlasError

LABEL = "label", id_of(CLASSES), "timing"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Atlas(tmp_path_factory.mktemp("crawled"), workers=1) as atlas:
        atlas.crawl(write_files(tmp_path_factory.mktemp("pictures"), {"a.png": CLASSES}), text=False)
    return atlas.settings.data


def run(under, *arguments):
    return subprocess.run([*under, *UMLATLAS, *arguments], capture_output=True, text=True)


@pytest.mark.skipif(not (os.geteuid() or shutil.which("setpriv")), reason="root can write anywhere")
def test_a_read_only_atlas_is_searched_as_it_stands_and_left_alone(crawled, tmp_path):
    with Atlas(folder := shutil.copytree(crawled, tmp_path / "atlas")) as atlas:
        atlas.label(id_of(CLASSES), "object")  # which its index has yet to hear of
    before, unprivileged = files_in(folder), [] if os.geteuid() else ["setpriv", "--bounding-set=-all"]
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    assert id_of(CLASSES)[:12] in run(unprivileged, "search", "--type", "object").stdout
    for arguments in (LABEL, ["reindex"]):
        refused = run(unprivileged, *arguments)
        assert (refused.returncode, "Get permission" in refused.stderr) == (1, True)
    assert files_in(folder) == before


def test_a_full_disk_is_named_with_its_remedy(crawled, tmp_path):
    shutil.copytree(crawled, tmp_path / "atlas")
    refused = run(["sh", "-c", 'ulimit -f 8; exec "$@"', "sh"], *LABEL)
    assert (refused.returncode, "Free some space" in refused.stderr) == (1, True)


def test_a_migration_may_rewrite_a_table_that_others_refer_to_but_not_lose_its_rows(tmp_path):
    def rewrite(rows):
        with database.migrating() as connection:
            connection.exec_driver_sql("CREATE TABLE new (id INTEGER PRIMARY KEY)")
            connection.exec_driver_sql(f"INSERT INTO new SELECT id FROM parent WHERE {rows}")
            connection.exec_driver_sql("DROP TABLE parent")
            connection.exec_driver_sql("ALTER TABLE new RENAME TO parent")

    with closing(Database(tmp_path / "file")) as database:
        with database.writing() as connection:
            connection.exec_driver_sql("CREATE TABLE parent (id INTEGER PRIMARY KEY)")
            connection.exec_driver_sql("CREATE TABLE child (id REFERENCES parent (id))")
            for table in ("parent", "child"):
                connection.exec_driver_sql(f"INSERT INTO {table} VALUES (1)")
        with pytest.raises(AtlasError, match="missing"):
            rewrite("false")
        rewrite("true")
        with pytest.raises(AtlasError, match="FOREIGN KEY"), database.writing() as connection:
            connection.exec_driver_sql("DELETE FROM parent")


def test_what_a_killed_rebuild_left_is_cleared_away(crawled, tmp_path):
    with Atlas(folder := shutil.copytree(crawled, tmp_path / "atlas")) as atlas:
        write_files(folder / "index.new", {"index.sqlite": (folder / "index.sqlite").read_bytes()})
        assert atlas.search().total == 1
    assert not (folder / "index.new").exists()
