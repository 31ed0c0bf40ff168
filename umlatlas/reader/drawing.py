"""An SVG's pixels at a size at which OCR can read them."""

import math
import time
from copy import deepcopy

import numpy as np
from lxml import etree

from umlatlas.imaging.picture import Grey, Picture, decode, resized
from umlatlas.imaging.svg.document import parse_svg
from umlatlas.reader.ocr.glyphs import glyph_height

_LEGIBLE_GLYPH = 6
_MOST_ZOOM = 3
_SECONDS_FOR_TILES = 10


def legible_drawing(data: bytes) -> Grey:
    """`decode` limits a drawing's size, so a large one is drawn in tiles."""
    started = time.process_time()
    picture = decode(data)
    affordable = int(math.sqrt(_SECONDS_FOR_TILES / (time.process_time() - started + 0.001)))
    whole = picture.array
    wanted = max(round(picture.width / picture.pixels.width), math.ceil(_LEGIBLE_GLYPH / glyph_height(whole)))
    zoom = min(wanted, affordable, _MOST_ZOOM)
    if zoom <= 1:
        return whole
    root = parse_svg(data)
    return np.block([[_tile(root, picture, zoom, row, column) for column in range(zoom)] for row in range(zoom)])


def _tile(root: etree._Element, picture: Picture, zoom: int, row: int, column: int) -> Grey:
    width, height = picture.pixels.size
    drawing = deepcopy(root)
    window = etree.Element(root.tag, width=str(width), height=str(height), style=drawing.attrib.pop("style", ""))
    drawing.set("viewBox", root.get("viewBox", f"0 0 {picture.width} {picture.height}"))
    for name, value in {
        "x": -column * width,
        "y": -row * height,
        "width": zoom * width,
        "height": zoom * height,
    }.items():
        drawing.set(name, str(value))
    window.append(drawing)
    return resized(decode(etree.tostring(window)).array, width, height)
