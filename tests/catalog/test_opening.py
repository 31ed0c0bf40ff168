import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tests.support import EXAMPLES, ROOT, write_files
from tests.upkeep.damage import kinds, on_disk, run_sql
from umlatlas.cli.app import app
from umlatlas.errors import AtlasError

PICTURE = str(EXAMPLES / "shop/order-classes.png")
NEED_EXTRAS = "train", "evaluate", "worker"
CALLS = {
    "crawl": [PICTURE],
    "label": ["abcd", "class"],
    "remove": ["abcd"],
    "extract": ["abcd"],
    "correct": ["abcd", "--withdraw"],
    "serve": ["--port", "0"],
    "schedule add": ["name", PICTURE, "--cron", "0 3 * * *"],
}


@pytest.fixture
def saved(atlas):
    shutil.unpack_archive(ROOT / "tests/formats/0001.zip", atlas.settings.data)
    return atlas


def commands_with_an_atlas(command, *names):
    for name, each in getattr(command, "commands", {}).items():
        yield from commands_with_an_atlas(each, *names, name)
    if any("--data" in each.opts for each in command.params) and names[0] not in NEED_EXTRAS:
        required = ["abcd" for each in command.params if each.required and each.param_type_name == "argument"]
        yield [*names, *CALLS.get(" ".join(names), required)]


def test_every_command_refuses_a_newer_atlas_untouched(saved, monkeypatch):
    monkeypatch.setenv("UMLATLAS_DATA", str(saved.settings.data))
    monkeypatch.setattr("signal.signal", lambda *_: None)  # `serve` would set this process's
    run_sql(saved, "UPDATE alembic_version SET version_num = '9999'")
    before, outcomes = on_disk(saved.settings.data), {}
    for call in commands_with_an_atlas(get_command(app)):
        outcomes[" ".join(call)] = str(CliRunner().invoke(app, call).exception)
        assert on_disk(saved.settings.data) == before, call
    assert {call: said for call, said in outcomes.items() if "Upgrade umlatlas" not in said} == {}


def test_python_refuses_a_newer_atlas_and_leaves_even_the_log_of_a_killed_writer(saved):
    write = "c.execute('UPDATE alembic_version SET version_num = 9999'); c.commit(); os._exit(1)"
    subprocess.run([sys.executable, "-c", f"import os, sqlite3; c = sqlite3.connect('atlas/catalog.sqlite'); {write}"])
    before = on_disk(saved.settings.data)
    for call in (saved.health, saved.search, saved.reindex, lambda: saved.check(repair=True), saved.schedules.all):
        with pytest.raises(AtlasError, match="A newer umlatlas"):
            call()
    assert on_disk(saved.settings.data) == before


@pytest.mark.parametrize(
    "script", ["CREATE TABLE images (path)", "CREATE TABLE alembic_version AS SELECT '0001' AS version_num"]
)
def test_another_program_s_database_is_left_alone(atlas, script):
    atlas.settings.data.mkdir()
    with closing(sqlite3.connect("atlas/catalog.sqlite")) as connection:
        connection.execute(script)
    before = on_disk(atlas.settings.data)
    with pytest.raises(AtlasError, match="Another program made"):
        atlas.schedules.add("name", "0 3 * * *", PICTURE)
    assert on_disk(atlas.settings.data) == before


@pytest.mark.parametrize("size", [0, 50, 4096, 200_000])
def test_a_catalog_that_is_cut_short_is_not_taken_for_a_new_one(saved, size):
    os.truncate("atlas/catalog.sqlite", size)
    before = on_disk(saved.settings.data)
    with pytest.raises(AtlasError, match=r"catalog\.sqlite: .* Restore a backup"):
        saved.stats()
    assert kinds(saved.check(repair=True)) == {"damaged_catalog"}
    assert on_disk(saved.settings.data) == before


def test_a_catalog_whose_making_was_killed_is_finished(atlas):
    write_files(atlas.settings.data, {"catalog.sqlite": ""})
    assert atlas.check().faults == []
    assert atlas.stats().seen == 0
