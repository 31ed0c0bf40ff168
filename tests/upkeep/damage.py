"""Ways to damage an atlas, and to look at it afterwards."""

import sqlite3
from contextlib import closing

from tests.support import files_in, id_of


def run_sql(atlas, script, file="catalog.sqlite"):
    """Foreign keys are off, as in SQLite's own shell."""
    atlas.close()
    with closing(sqlite3.connect(atlas.settings.data / file)) as connection:
        connection.executescript(script)


def spoil_page(atlas, table, file="catalog.sqlite"):
    atlas.close()
    with closing(sqlite3.connect(path := atlas.settings.data / file)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with path.open("r+b") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"\xaa" * 4096)


def file_of(atlas, data):
    (file,) = (atlas.settings.data / "files").glob(f"*/{id_of(data)}.*")
    return file


def kinds(checked, status="fault"):
    return {each.kind for each in checked.findings if each.status == status}


def on_disk(folder):
    """SQLite's shared memory is no part of a database."""
    files = {name: data for name, data in files_in(folder).items() if not name.endswith("-shm")}
    return sorted(folder.rglob("*")), files
