import subprocess
import sys

import numpy as np
import pytest
from PIL import ImageDraw, ImageOps

from tests.support import EXAMPLES
from umlatlas.classifier.descriptor import Describer
from umlatlas.classifier.descriptor_format import DIMENSIONS
from umlatlas.imaging.picture import decode

NAMES = (
    "shop/checkout-sequence.png",
    "shop/refund-sequence.jpg",
    "shop/order-classes.png",
    "shop/order-states.png",
    "shop/fulfilment-activity.png",
    "shop/shop-components.png",
    "shop/shop-use-cases.png",
    "library/library-deployment.jpg",
)


@pytest.fixture(scope="module")
def describer():
    return Describer()


@pytest.fixture(scope="module")
def pictures():
    return {name: decode((EXAMPLES / name).read_bytes()).pixels for name in NAMES}


def direction(describer, picture):
    vector = np.frombuffer(describer.describe(np.asarray(picture)), np.int8).astype(float)
    return vector / np.linalg.norm(vector)


def ranked(describer, query, pictures):
    wanted = direction(describer, query)
    return sorted(pictures, key=lambda name: -wanted @ direction(describer, pictures[name]))


def cropped(picture, scale):
    width, height = picture.size
    crop = picture.crop((0.1 * width, 0.2 * height, 0.8 * width, 0.9 * height))
    return crop.resize((int(crop.width * scale), int(crop.height * scale)))


@pytest.mark.parametrize("scale", [0.6, 1.4])
@pytest.mark.parametrize("name", NAMES)
def test_a_rescaled_crop_finds_its_original(describer, pictures, name, scale):
    assert ranked(describer, cropped(pictures[name], scale), pictures)[0] == name


def test_the_next_nearest_is_of_the_same_type(describer, pictures):
    assert ranked(describer, pictures[NAMES[0]], pictures)[:2] == list(NAMES[:2])


def test_a_small_edit_a_margin_and_a_dark_theme_change_little(describer, pictures):
    original = pictures["shop/order-classes.png"]
    ImageDraw.Draw(edited := original.copy()).text((20, 20), "revised in March", 0)
    for changed in (edited, ImageOps.expand(original, 200, 255), ImageOps.invert(original)):
        assert direction(describer, changed) @ direction(describer, original) > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 2), (300, 400)])
@pytest.mark.parametrize("shade", [0, 255])
def test_even_a_blank_sliver_has_a_direction(describer, shape, shade):
    descriptor = describer.describe(np.full(shape, shade, np.uint8))
    assert len(descriptor) == DIMENSIONS
    assert any(descriptor)


def test_describing_needs_no_training_library():
    script = "import sys, umlatlas.classifier.descriptor\nassert not {'torch', 'onnx'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_weights_can_be_made_again(tmp_path, pictures):
    from umlatlas.classifier.training.descriptor import main

    rows = [f"{EXAMPLES / name},{'sequence' if 'sequence' in name else 'class'}" for name in NAMES]
    (table := tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]), encoding="utf-8")
    main(weights := tmp_path / "descriptor.onnx", [table])
    describer = Describer(weights.read_bytes())
    assert len(direction(describer, pictures[NAMES[2]])) == DIMENSIONS
    assert ranked(describer, cropped(pictures[NAMES[2]], 1), pictures)[0] == NAMES[2]
