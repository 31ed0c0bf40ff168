import random

import pytest
from PIL import Image, ImageDraw


@pytest.fixture(scope="session")
def shapes(tmp_path_factory):
    """A folder for each of two labels that the shipped model has never heard of."""
    folder, rng = tmp_path_factory.mktemp("shapes"), random.Random(0)
    for label in ("Round things", "crosses"):
        (folder / label).mkdir()
        for number in range(18):
            pen = ImageDraw.Draw(picture := Image.new("L", (200, 200), 255))
            for _ in range(9):
                x, y, size = rng.randrange(130), rng.randrange(130), rng.randrange(30, 70)
                if label == "crosses":
                    pen.line((x, y, x + size, y + size), 0, 3)
                    pen.line((x + size, y, x, y + size), 0, 3)
                else:
                    pen.ellipse((x, y, x + size, y + size), 90)
            picture.save(folder / label / f"{number}.png")
    return folder
