import json
import shutil

import pytest

from tests.formats.make import CLASSES, HERE, account_of
from tests.support import id_of
from tests.upkeep.damage import kinds, on_disk
from umlatlas import Atlas


def assert_holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


@pytest.mark.parametrize("saved", sorted(HERE.glob("*.zip")), ids=lambda file: file.stem)
def test_an_atlas_of_an_earlier_release_opens_whole(saved, tmp_path):
    shutil.unpack_archive(saved, folder := tmp_path / "atlas")
    with Atlas(folder) as atlas:
        before = on_disk(folder)
        assert (atlas.check().faults, on_disk(folder)) == ([], before)
        assert_holds(account_of(atlas), json.loads(saved.with_suffix(".json").read_text()))
        assert all(id_of(atlas.original(hit.id)) == hit.id for hit in atlas.search().hits)
        assert atlas.search(like=CLASSES).hits[0].id == id_of(CLASSES)
        checked = atlas.check()
        assert (checked.faults, "older_format" in kinds(checked, "pending")) == ([], False)
