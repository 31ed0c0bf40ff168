import shutil

import pytest

from tests.formats.make import CLASSES, PACKAGES, STATES, account_of
from tests.support import EXAMPLES, cli, contents, files_in, id_of, write_files
from tests.upkeep.damage import file_of, on_disk, run_sql, spoil_page
from umlatlas import Atlas
from umlatlas.errors import AtlasError, UsageError


def test_a_backup_restored_elsewhere_is_the_same_atlas(sound, tmp_path):
    before, untouched = account_of(sound), sound.close() or on_disk(sound.settings.data)
    done = cli("backup", "backup", "--json")
    assert (done.status, done.rows[0]["files"], on_disk(sound.settings.data)) == (0, 6, untouched)
    shutil.rmtree(sound.settings.data)
    with Atlas(shutil.copytree("backup", tmp_path / "elsewhere")) as restored:
        assert (account_of(restored), restored.check().faults) == (before, [])
        assert restored.original(id_of(CLASSES)) == CLASSES


def test_a_later_backup_copies_only_what_is_new_and_forgets_what_was_removed(sound, tmp_path):
    assert sound.backup("backup").copied == 6
    with Atlas("backup") as opened:
        opened.picture(opened.search("borrow").hits[0].id, 100)
        opened.picture(id_of(PACKAGES), 100)
    sound.remove(id_of(PACKAGES))
    (tmp_path / "backup" / file_of(sound, STATES).relative_to(sound.settings.data)).write_bytes(b"cut")
    done = sound.backup("backup")
    assert (done.files, done.copied, done.dropped) == (5, 1, 1)
    for name, data in files_in(tmp_path / "backup").items():
        assert id_of(PACKAGES) not in name and b"The shop's packages" not in data and b"old-packages" not in data
    with Atlas("backup") as opened:
        assert account_without_models(opened) == account_without_models(sound)


def account_without_models(atlas):
    return contents(atlas), atlas.removals.all(), atlas.check().faults


def test_damage_in_the_atlas_does_not_spread_to_the_backup(sound, tmp_path):
    sound.backup("backup")
    file_of(sound, CLASSES).write_bytes(CLASSES[:-1] + b"x")
    assert sound.backup("backup").lost == []
    assert sound.backup("fresh").lost == [id_of(CLASSES)]
    before = on_disk(tmp_path / "backup")
    spoil_page(sound, "labels")
    with pytest.raises(AtlasError, match="malformed"):
        sound.backup("backup")
    assert on_disk(tmp_path / "backup") == before
    assert Atlas("backup").check().faults == []


def test_an_interrupted_backup_leaves_the_former_whole(sound):
    sound.backup("backup")
    sound.remove(id_of(PACKAGES))

    def interrupt(progress):
        if progress.done == progress.found:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sound.backup("backup", interrupt)
    with Atlas("backup") as former:
        assert (former.original(id_of(PACKAGES)), former.check().faults) == (PACKAGES, [])


def test_an_image_that_is_removed_meanwhile_is_left_out(sound):
    removals = iter([id_of(CLASSES)])
    done = sound.backup("backup", lambda _: [sound.remove(each) for each in removals])
    with Atlas("backup") as backup:
        assert (done.lost, contents(backup), backup.check().faults) == ([], contents(sound), [])


def test_nothing_but_this_atlas_s_own_backup_is_written_over(sound, tmp_path):
    sound.backup("backup")
    shutil.copytree("atlas", "restored")
    write_files(tmp_path, {"papers/draft.txt": "mine"})
    before = on_disk(tmp_path)
    for data, target in (("atlas", "papers"), ("atlas", "atlas/files/x"), ("backup", "atlas"), ("backup", "restored")):
        with pytest.raises(UsageError, match="Choose a"):
            Atlas(data).backup(target)
    assert on_disk(tmp_path) == before
    with Atlas("backup") as opened, pytest.raises(AtlasError, match="Stop what has it open"):
        opened.stats()
        sound.backup("backup")
    run_sql(sound, "DELETE FROM runs")
    with pytest.raises(UsageError, match="has a crawl that this atlas lacks"):
        sound.backup("backup")


def test_checks_and_backups_during_a_crawl_are_sound_and_the_crawl_goes_on_in_a_backup(atlas, tmp_path):
    sizes, seen = [], set()

    def look(progress):
        if progress.done in seen:
            return
        seen.add(progress.done)
        assert atlas.check().faults == []
        if (number := atlas.backup("backup").files) not in sizes:
            sizes.append(number)
            assert Atlas(shutil.copytree("backup", f"with {number}")).check().faults == []

    atlas.crawl(EXAMPLES / "shop", text=False, on_progress=look)
    with Atlas(f"with {sizes[-2:][0]}") as restored:
        restored.crawl(EXAMPLES / "shop", text=False)
        assert contents(restored) == contents(atlas)
