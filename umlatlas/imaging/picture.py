"""An image file as a reader sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from umlatlas.imaging.formats import format_of
from umlatlas.imaging.raster import decode_raster

Grey = NDArray[np.uint8]

_INVISIBLE_ON_WHITE = 225


@dataclass(frozen=True)
class Picture:
    format: str
    width: int
    height: int
    pixels: Image.Image
    """Opaque and upright. An SVG is drawn at a legible size, whatever width and height it states."""

    @cached_property
    def array(self) -> Grey:
        return np.asarray(self.pixels)


def decode(data: bytes, mode: Literal["L", "RGB"] = "L") -> Picture:
    image_format = format_of(data)
    if image_format == "svg":
        from umlatlas.imaging.svg import render_svg  # most files are not SVG, and fonts take time to load

        image, (width, height) = render_svg(data)
    else:
        image = decode_raster(data, image_format)
        width, height = image.size
    return Picture(image_format, width, height, _on_a_page(image, mode))


def _on_a_page(image: Image.Image, mode: str) -> Image.Image:
    """On white, unless nothing would show there: then it was drawn for a dark page."""
    if not image.mode.endswith("A"):
        return image if image.mode == mode else image.convert(mode)
    ink = image if (image.mode, mode) == ("RGBA", "RGB") else image.convert(mode)  # Pillow pastes that without a copy
    page = Image.new(mode, image.size, "white")
    page.paste(ink, mask=image)
    if _is_blank(page):
        page.paste("black", (0, 0, *page.size))
        page.paste(ink, mask=image)
    return page


def _is_blank(page: Image.Image) -> bool:
    """A few of its rows nearly always settle it."""
    rows = page.resize((page.width, min(page.height, 16)), Image.Resampling.NEAREST)
    return all(not np.reshape(each.histogram(), (-1, 256))[:, : _INVISIBLE_ON_WHITE + 1].any() for each in (rows, page))


def resized(grey: Grey, width: int, height: int) -> Grey:
    """Averaged by area when shrinking, so that thin lines fade instead of vanishing."""
    shrunk = (min(width, grey.shape[1]), min(height, grey.shape[0]))
    # Two steps, because OpenCV stops averaging as soon as either side grows.
    for size, method in ((shrunk, cv2.INTER_AREA), ((width, height), cv2.INTER_LINEAR)):
        if size != grey.shape[::-1]:
            grey = np.asarray(cv2.resize(grey, size, interpolation=method))
    return grey


def fitted(grey: Grey, longest_side: int) -> Grey:
    scale = longest_side / max(grey.shape)
    if scale >= 1:
        return grey
    return resized(grey, max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1))
