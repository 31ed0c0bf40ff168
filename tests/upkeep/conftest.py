import shutil

import pytest

from tests.support import ROOT
from umlatlas import Atlas


@pytest.fixture(scope="session")
def sound_folder(tmp_path_factory, no_outside_settings):
    shutil.unpack_archive(ROOT / "tests/formats/0001.zip", folder := tmp_path_factory.mktemp("sound"))
    with Atlas(folder) as atlas:
        atlas.read()
    return folder


@pytest.fixture
def sound(sound_folder, tmp_path):
    """An atlas with something in every table, to damage."""
    with Atlas(shutil.copytree(sound_folder, tmp_path / "atlas")) as atlas:
        yield atlas
