"""Where the lines of text are."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from umlatlas.imaging.picture import Grey, resized
from umlatlas.reader.ocr.glyphs import glyph_height
from umlatlas.reader.ocr.networks import run
from umlatlas.reader.tiling import tile_starts

_GLYPH_HEIGHT = 6.5
_MOST_PIXELS = 24_000_000
_STRIDE, _TILE, _OVERLAP = 32, 1024, 96
_LIKELY, _SURE = 0.2, 0.45
_GROWTH = 1.35


@dataclass(frozen=True)
class Strip:
    """A rectangle around a line, turned by at most 45 degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float


def find_strips(grey: Grey) -> list[Strip]:
    return find_strips_at(grey, min(_GLYPH_HEIGHT / glyph_height(grey), (_MOST_PIXELS / grey.size) ** 0.5))


def find_strips_at(grey: Grey, scale: float) -> list[Strip]:
    height, width = (max(round(side * scale), 1) for side in grey.shape)
    return list(_strips(_text_map(resized(grey, width, height)), 1 / scale))


def _text_map(grey: Grey) -> Grey:
    """How likely each pixel is to lie in the core of a line, from 0 to 255."""
    page = np.pad(grey, [(0, -side % _STRIDE) for side in grey.shape], constant_values=np.median(grey[::4, ::4]))
    found = np.zeros_like(page)
    for tile in product(*map(_overlapping, page.shape)):
        if page[tile].min() < page[tile].max():
            found[tile] = np.maximum(found[tile], 255 * run("det", page[tile])[0])
    return found


def _overlapping(side: int) -> list[slice]:
    starts = tile_starts(side, _TILE, _STRIDE)
    return [slice(max(at - _OVERLAP, 0), at + starts.step) for at in starts]


def _strips(text_map: Grey, scale: float) -> Iterator[Strip]:
    cores = (text_map > 255 * _LIKELY).astype(np.uint8)
    for outline in cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = cv2.boundingRect(outline)
        around = np.s_[top : top + height, left : left + width]
        if min(width, height) < 2 or cv2.mean(text_map[around], cores[around])[0] < 255 * _SURE:
            continue
        (x, y), (across, down), angle = cv2.minAreaRect(outline)
        quarter_turns = round(angle / 90)
        angle -= 90 * quarter_turns
        across, down = (down + 1, across + 1) if quarter_turns % 2 else (across + 1, down + 1)
        if across * down > 0.75 * width * height:  # no better than upright, so the slant is noise
            x, y, across, down, angle = left + (width - 1) / 2, top + (height - 1) / 2, width, height, 0
        margin = _GROWTH * across * down / (across + down)  # the network is trained to mark a shrunken line
        yield Strip((x + 0.5) * scale, (y + 0.5) * scale, (across + margin) * scale, (down + margin) * scale, angle)
