"""Between libvips, which decodes PNG twice as fast as Pillow and draws SVG, and Pillow, which does the rest."""

import logging

import numpy as np
import pyvips
from PIL import Image

_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}

logging.getLogger("pyvips").setLevel(logging.ERROR)
pyvips.cache_set_max(0)


def to_pillow(image: pyvips.Image) -> Image.Image:
    if image.format == "ushort":
        image = (image >> 8).cast("uchar")
    mode, samples = _MODES[image.bands], image.write_to_memory()
    if mode == "RGBA" and np.frombuffer(samples, "<u4").min() >> 24 == 255:  # most have no use for their alpha
        mode = "RGBX"
    return Image.frombuffer(mode, (image.width, image.height), samples, "raw", mode, 0, 1)


def cause_of(error: pyvips.Error) -> str:
    first_line = error.detail.strip().partition("\n")[0] or error.message
    return str(first_line.rpartition(": ")[2])
