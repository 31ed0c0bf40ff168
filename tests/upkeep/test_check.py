import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import asdict

import pytest

from tests.formats.make import CLASSES, ICON, PACKAGES, STATES, account_of
from tests.support import SEQUENCE, UMLATLAS, cli, id_of, write_files
from tests.upkeep.damage import file_of, kinds, on_disk, run_sql, spoil_page
from umlatlas import Atlas
from umlatlas.upkeep import findings, ranges

C, P, S = (f"'{id_of(each)}'" for each in (CLASSES, PACKAGES, STATES))
INDEX = "index.sqlite"


def assert_found_and_repaired(atlas, before, kind):
    damaged = on_disk(atlas.settings.data)
    assert kind in kinds(atlas.check())
    assert on_disk(atlas.settings.data) == damaged
    repaired = atlas.check(repair=True)
    assert (kind in kinds(repaired, "repaired"), repaired.faults) == (True, [])
    assert atlas.check().faults == []
    assert account_of(atlas) == before


def test_a_sound_atlas_has_no_fault_and_repair_leaves_it_alone(sound):
    before = on_disk(sound.settings.data)
    checked = sound.check(repair=True)
    assert (checked.images, [each.kind for each in checked.findings]) == (8, ["uncompared"])
    assert on_disk(sound.settings.data) == before


@pytest.mark.parametrize(
    ("kind", "script"),
    [
        ("wrong_group", f"UPDATE groups SET type = 'package', reviewed = 0 WHERE id = {P}"),
        ("wrong_group", f"DELETE FROM groups WHERE id = {S}"),
        ("wrong_group", f"UPDATE images SET group_id = {S} WHERE id = {C}"),
        ("wrong_group", f"UPDATE images SET group_id = NULL WHERE group_id = {S}"),
        ("wrong_group", f"UPDATE images SET group_id = {C} WHERE error IS NOT NULL"),
        ("one_sided_match", f"DELETE FROM matches WHERE image_id = {S}"),
        ("missing_fingerprint", f"DELETE FROM fingerprints WHERE image_id = {C}"),
        ("wrong_fingerprint", f"UPDATE fingerprints SET band_1 = band_1 + 1 WHERE image_id = {C}"),
        ("wrong_vector", f"UPDATE vectors SET vector = x'0102' WHERE image_id = {C}"),
        ("wrong_kinship", f"INSERT INTO kinships VALUES (min({C}, {S}), max({C}, {S}), 0.9)"),
        ("dangling_rows", "INSERT INTO uncompared VALUES ('0000')"),
        ("damaged_lookup", "DROP INDEX ix_images_git_blob"),
        (
            "damaged_lookup",
            "PRAGMA writable_schema = ON;"
            "UPDATE sqlite_master SET sql = replace(sql, '(git_blob)', '(size)') WHERE name = 'ix_images_git_blob'",
        ),
    ],
)
def test_derived_rows_are_remade(sound, kind, script):
    before = account_of(sound)
    run_sql(sound, script)
    assert_found_and_repaired(sound, before, kind)


def test_a_diagram_that_left_the_queue_is_read_again(sound):
    before = account_of(sound)
    run_sql(sound, f"DELETE FROM readings WHERE image_id = {C}")
    assert "missing_reading" in kinds(sound.check())
    assert "unread" in kinds(sound.check(repair=True), "pending")
    sound.read()
    assert account_of(sound) == before


@pytest.mark.parametrize(
    "script",
    [
        f"UPDATE readings SET text = 'other words' WHERE image_id = {C}",
        "UPDATE repositories SET language = 'Go'",
        "UPDATE repositories SET private = 1",
        f"UPDATE vectors SET vector = (SELECT vector FROM vectors WHERE image_id = {P}) WHERE image_id = {C}",
    ],
)
def test_a_stale_entry_is_found(sound, script):
    run_sql(sound, script)
    assert kinds(sound.check()) == {"stale_entry"} == kinds(sound.check(repair=True), "repaired")


def test_entries_are_missing_or_surplus_only_once_their_changes_have_left_the_log(sound):
    sound.label(id_of(PACKAGES), "photo")
    sound.label(id_of(STATES), "photo")
    sound.search()
    sound.label(id_of(PACKAGES), "class")
    sound.label(id_of(CLASSES), "photo")
    assert sound.check().faults == []
    with closing(sqlite3.connect(sound.settings.data / INDEX)) as index:
        (position,) = index.execute("SELECT number FROM state").fetchone()
    run_sql(sound, f"DELETE FROM changes WHERE id > {position}")
    found = {(each.kind, each.subject) for each in sound.check().faults}
    assert found == {("missing_entry", id_of(PACKAGES)), ("surplus_entry", id_of(CLASSES))}
    assert sound.check(repair=True).faults == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda atlas: write_files(atlas.settings.data, {INDEX: "no database, though long enough to be one" * 9}),
        lambda atlas: os.truncate(atlas.settings.data / INDEX, 20_000),
        lambda atlas: spoil_page(atlas, "by_code", INDEX),
        lambda atlas: run_sql(atlas, "UPDATE chunks SET checksum = 1", INDEX),
        lambda atlas: run_sql(atlas, "INSERT INTO anywhere (anywhere) VALUES ('delete-all')", INDEX),
        lambda atlas: run_sql(atlas, f"DELETE FROM documents WHERE id = {C}", INDEX),
        lambda atlas: run_sql(atlas, "DROP TABLE chunks", INDEX),
    ],
)
def test_a_damaged_index_is_made_again(sound, damage):
    before = account_of(sound)
    sound.close()
    damage(sound)
    assert_found_and_repaired(sound, before, "damaged_index")


@pytest.mark.parametrize(
    "damage",
    [
        lambda atlas: (atlas.settings.data / INDEX).unlink(),
        lambda atlas: run_sql(atlas, "PRAGMA user_version = 99", INDEX),
    ],
)
def test_a_missing_index_or_a_newer_release_s_is_only_owed(sound, damage):
    damage(sound)
    before, checked = on_disk(sound.settings.data), sound.check()
    assert (checked.faults, "unbuilt_index" in kinds(checked, "pending")) == ([], True)
    assert on_disk(sound.settings.data) == before
    assert kinds(sound.check(repair=True), "repaired") == {"unbuilt_index"}
    assert sound.search("borrow").total == 1


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        ("damaged_catalog", lambda atlas: spoil_page(atlas, "labels")),
        ("damaged_catalog", lambda atlas: os.truncate(atlas.settings.data / "catalog.sqlite", 100_000)),
        ("damaged_catalog", lambda atlas: run_sql(atlas, "DROP TABLE corrections")),
        ("unreadable_rows", lambda atlas: run_sql(atlas, f"UPDATE images SET probabilities = '{{' WHERE id = {C}")),
    ],
)
def test_what_cannot_be_derived_is_left_for_a_backup(sound, kind, damage):
    damage(sound)
    before = on_disk(sound.settings.data)
    (fault,) = sound.check(repair=True).faults
    assert (fault.kind, "backup" in fault.remedy) == (kind, True)
    assert on_disk(sound.settings.data) == before


def test_a_repair_keeps_the_labels_of_an_image_whose_row_is_lost(sound):
    run_sql(sound, f"DELETE FROM images WHERE id = {P}")
    checked = sound.check(repair=True)
    assert {each.subject for each in checked.faults} >= {"labels.image_id", "corrections.image_id"}
    assert file_of(sound, PACKAGES).exists()


def test_what_an_interruption_leaves_is_pending_and_only_temporaries_are_cleared(sound):
    sound.label(id_of(CLASSES), "object")
    left = {"files/.crawl-0/.a.partial": "", "scratch/crawl-3/1/pack": "", "index.new/index.sqlite": ""}
    kept = {f"files/{id_of(SEQUENCE)[:2]}/{id_of(SEQUENCE)}.png": SEQUENCE, "files/notes.txt": "", "files/ab/x.png": ""}
    kept |= {"scratch/crawl-1/pack": "", "scratch/export-x/a": ""}
    write_files(sound.settings.data, left | kept)
    checked = sound.check()
    assert checked.faults == []
    assert kinds(checked, "pending") == {"temporary", "unheld_temporary", "unrecorded_file", "unindexed", "uncompared"}
    assert kinds(checked, "note") == {"foreign_file"}
    with sound.catalog.locks.trying("crawl-1"):
        assert kinds(sound.check(repair=True), "repaired") == {"temporary", "unindexed"}
    assert [name for name in left | kept if (sound.settings.data / name).exists()] == list(kept)


def test_the_bytes_of_a_removed_image_are_deleted(sound):
    name = f"files/{id_of(ICON)[:2]}/{id_of(ICON)}.png"
    write_files(sound.settings.data, {name: ICON})
    assert kinds(sound.check()) == {"removed_file"}
    assert sound.check(repair=True).faults == []
    assert not (sound.settings.data / name).exists()


def test_a_removal_that_was_cut_short_is_pending(sound, monkeypatch):
    delete = sound.catalog.files.delete

    def delete_and_die(paths):
        delete(paths)
        raise KeyboardInterrupt

    monkeypatch.setattr(sound.catalog.files, "delete", delete_and_die)
    with pytest.raises(KeyboardInterrupt):
        sound.remove(id_of(CLASSES))
    sound.close()
    assert sound.check().faults == []
    sound.remove(id_of(CLASSES))
    assert kinds(sound.check(), "pending") == {"uncompared"}


def test_files_that_come_back_need_no_crawl(sound, tmp_path):
    before = account_of(sound)
    (sound.settings.data / "files").rename(tmp_path / "unmounted")
    assert kinds(sound.check(repair=True)) == {"no_files", "lost_file"}
    (tmp_path / "unmounted").rename(sound.settings.data / "files")
    assert sound.check().faults == []
    assert kinds(sound.check(repair=True), "repaired") == {"returned_file"}
    assert account_of(sound) == before


def test_parts_in_several_processes_find_the_same_and_long_lists_are_cut(sound, monkeypatch):
    shutil.rmtree(sound.settings.data / "files")
    run_sql(sound, "UPDATE groups SET confidence = 0.1")
    monkeypatch.setattr(findings, "MOST_OF_A_KIND", 4)
    whole = sound.check()
    assert [each.count for each in whole.faults if each.kind == "lost_file"] == [1, 1, 1, 1, 2]
    monkeypatch.setattr(ranges, "_IMAGES_IN_A_PART", 1)
    assert set(Atlas(sound.settings.data, workers=2).check().findings) == set(whole.findings)


def test_the_log_of_a_killed_writer_is_read_and_left_as_it_is(sound):
    write = "c = sqlite3.connect(sys.argv[1]); c.execute('UPDATE groups SET confidence = 0.1'); c.commit(); os._exit(1)"
    subprocess.run([sys.executable, "-c", f"import os, sqlite3, sys; {write}", sound.settings.data / "catalog.sqlite"])
    before = on_disk(sound.settings.data)
    assert "wrong_group" in kinds(sound.check())
    assert on_disk(sound.settings.data) == before


def test_the_command_prints_findings_and_exits_by_what_remains(sound):
    run_sql(sound, f"DELETE FROM groups WHERE id = {C}")
    checked = cli("check", "--json")
    assert (checked.status, checked.rows) == (1, [asdict(each) for each in sound.check().findings])
    repaired = cli("check", "--repair")
    assert (repaired.status, f"repaired {id_of(CLASSES)}" in repaired.out) == (0, True)


def test_a_read_only_atlas_is_checked(sound):
    without_privileges = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    file_of(sound, CLASSES).write_bytes(b"rot")
    subprocess.run(["chmod", "-R", "a-w", sound.settings.data], check=True)
    done = subprocess.run([*without_privileges, *UMLATLAS, "check", "--json"], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", sound.settings.data], check=True)
    assert (done.returncode, done.stderr) == (1, "Checked 8 images: 1 fault.\n")
    assert "corrupt_file" in done.stdout
