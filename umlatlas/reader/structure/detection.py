"""The detector's maps of a page, at the size at which it was taught."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.runtime import session
from umlatlas.imaging.picture import Grey, resized
from umlatlas.reader.ocr.detection import find_strips_at
from umlatlas.reader.ocr.glyphs import glyph_height
from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.cleaning import Page
from umlatlas.reader.tiling import tile_starts

Floats = NDArray[np.float32]
Points = NDArray[np.float64]
"""A row of x and y for each, in the pixels that the detector saw."""

SHIPPED_DETECTOR = Path(__file__).parent / "detector.onnx"
MARGIN = 16
_GLYPH_HEIGHT, _LINE_HEIGHT, _TOLERANCE = 7.0, 17.0, 1.5
_HANDWRITING_ZOOM = 1.45
"""People write large beside the boxes and arrows that they draw."""
_GLANCE_SIDE, _LEAST_MEASURABLE = 704, 11
_MOST_PIXELS, _MOST_ZOOM = 12_000_000, 3
_FURTHER_LOOKS, _FURTHER_LOOKS_BY_HAND, _MOST_PIXELS_OF_A_FURTHER_LOOK = (1.3,), (0.8, 1.3), 1_300_000
_TILE, _OVERLAP = 1536, 192


@dataclass(frozen=True)
class Maps:
    scale: float
    """The detector's pixels for each of the page's. The page lies `MARGIN` in from the corner."""
    fine: Floats
    coarse: Floats
    is_by_hand: bool = False

    def __getitem__(self, name: str) -> Floats:
        if name in words.FINE:
            return np.asarray(self.fine[words.FINE.index(name)])
        return np.asarray(self.coarse[words.COARSE.index(name)])

    def at(self, points: Points) -> Floats:
        """The coarse channels, in a row for each point."""
        columns, rows = (points // words.COARSE_STRIDE).astype(int).T
        return self.coarse[:, rows.clip(0, self.coarse.shape[1] - 1), columns.clip(0, self.coarse.shape[2] - 1)].T

    def on_page(self, points: Points) -> Points:
        return (points - MARGIN) / self.scale


def detect(page: Page) -> Maps:
    largest = min((_MOST_PIXELS / page.grey.size) ** 0.5, _MOST_ZOOM)
    scale, is_by_hand = _scale(page)
    maps = _look(page.grey, scale := min(scale, largest))
    zooms = _FURTHER_LOOKS_BY_HAND if is_by_hand else _FURTHER_LOOKS
    affordable = [zoom for zoom in zooms if page.grey.size * (scale * zoom) ** 2 < _MOST_PIXELS_OF_A_FURTHER_LOOK]
    return replace(_averaged(maps, [_look(page.grey, scale * zoom) for zoom in affordable]), is_by_hand=is_by_hand)


def _averaged(first: Maps, others: list[Maps]) -> Maps:
    """The detector's mistakes at one size are seldom its mistakes at another."""
    for other in others:
        for total, more, stride in (
            (first.fine, other.fine, words.FINE_STRIDE),
            (first.coarse, other.coarse, words.COARSE_STRIDE),
        ):
            zoom = first.scale / other.scale
            shift = (1 - zoom) * (MARGIN / stride - 0.5)
            move, size = np.array([[zoom, 0, shift], [0, zoom, shift]]), total.shape[:0:-1]
            total += [cv2.warpAffine(channel, move, size, borderMode=cv2.BORDER_REPLICATE) for channel in more]
    for total in (first.fine, first.coarse):
        total /= len(others) + 1
    return first


def _scale(page: Page) -> tuple[float, bool]:
    """What brings the text to its usual size, and whether it is handwriting, which only its lines can measure."""
    by_letters = _GLYPH_HEIGHT / glyph_height(page.grey)
    glance = _GLANCE_SIDE / max(page.grey.shape)
    if not page.is_photograph and _GLANCE_SIDE > by_letters * max(page.grey.shape) > _GLANCE_SIDE / 2:
        glance = by_letters
    strips = [strip for strip in find_strips_at(page.grey, glance) if strip.width > 1.5 * strip.height]
    heights = np.repeat([strip.height for strip in strips], [round(strip.width / strip.height) for strip in strips])
    if not strips or (not page.is_photograph and np.median(heights) * glance < _LEAST_MEASURABLE):
        return by_letters, page.is_photograph
    by_lines = _LINE_HEIGHT / float(np.median(heights))
    is_print = not page.is_photograph and 1 / _TOLERANCE < by_letters / by_lines < _TOLERANCE
    return (by_letters, False) if is_print else (by_lines * _HANDWRITING_ZOOM, True)


def _look(grey: Grey, scale: float) -> Maps:
    height, width = (max(round(side * scale), 1) for side in grey.shape)
    padding = [(MARGIN, MARGIN + -(side + 2 * MARGIN) % words.DEEPEST_STRIDE) for side in (height, width)]
    ink = ~resized(grey, width, height)
    ink = np.pad(ink, padding, constant_values=np.median(np.r_[ink[0], ink[-1], ink[:, 0], ink[:, -1]]))
    fine, coarse = (
        np.empty((channels, len(ink) // stride, ink.shape[1] // stride), np.float32)
        for channels, stride in ((len(words.FINE), words.FINE_STRIDE), (words.CHANNELS, words.COARSE_STRIDE))
    )
    for rows, columns in product(*map(_with_context, ink.shape)):
        seen = ink[None, None, rows[0] : rows[1], columns[0] : columns[1]] / np.float32(255)
        for whole, part in zip((fine, coarse), _network().run(None, {"view": seen}), strict=True):
            stride = len(ink) // whole.shape[1]
            (top, bottom, down), (left, right, across) = (np.array(span) // stride for span in (rows, columns))
            whole[:, top + down : bottom, left + across : right] = part[0, :, down:, across:]
    return Maps(scale, _chances(fine), _coarse_chances(coarse))


def _with_context(side: int) -> list[tuple[int, int, int]]:
    """The start and end of each tile, and how much of it is only context."""
    starts = tile_starts(side, _TILE, words.DEEPEST_STRIDE)
    return [(max(at - _OVERLAP, 0), min(at + starts.step + _OVERLAP, side), min(at, _OVERLAP)) for at in starts]


def _chances(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def _coarse_chances(coarse: Floats) -> Floats:
    coarse[: len(words.COARSE)] = _chances(coarse[: len(words.COARSE)])
    for choice in (words.SHAPE_CHANNELS, words.MARKER_CHANNELS):
        odds = np.exp(coarse[choice] - coarse[choice].max(0))
        coarse[choice] = odds / odds.sum(0)
    return coarse


@cache
def _network() -> Any:
    return session(str(SHIPPED_DETECTOR), shapes_recur=False)
