"""The text inside each node, and beside the lines."""

from itertools import pairwise

import cv2
import numpy as np

from umlatlas.reader.ocr.detection import Strip, find_strips_at
from umlatlas.reader.ocr.recognition import read_strip
from umlatlas.reader.structure import vocabulary as words
from umlatlas.reader.structure.cleaning import Page
from umlatlas.reader.structure.detection import MARGIN, Maps, Points
from umlatlas.reader.structure.nodes import Node, Row, pieces

_LIKELY, _LEAST_CONFIDENCE = 0.45, 0.35
_HEIGHT, _SIDE_MARGIN = 2.3, 0.4
"""Of a strip that is read, in heights of the band that the detector marked."""
_WORD_GAP, _OCR_ZOOM = 2.5, 0.9
_RULE_INSET, _RULE_CONTRAST, _MOST_HEADING_ROWS = 7, 20, 4
_HEADING = words.COARSE.index("heading")


def read_writing(page: Page, maps: Maps, nodes: list[Node]) -> list[Row]:
    """Fills in the nodes' rows, and returns the text that lies outside them."""
    icons = cv2.resize(maps["icon"], maps["text"].shape[::-1])
    cores = pieces((maps["text"] - icons > _LIKELY).astype(np.uint8), 4)
    held = _by_node([(cells + 0.5) * words.FINE_STRIDE for cells in cores], nodes)
    others = _by_node(_bands_by_ocr(page, maps), nodes) if maps.is_by_hand else {}
    for node in nodes:
        rows = max((_read_rows(page, maps, bands.get(node, [])) for bands in (held, others)), key=_legibility)
        named = _rows_above_a_rule(page, maps, node, rows) or _rows_in_heading(maps, rows)
        node.heading, node.body = rows[:named], rows[named:]
    return [row for band in held.get(None, []) if (row := _read(page, maps, band))]


def _bands_by_ocr(page: Page, maps: Maps) -> list[Points]:
    """A second opinion on where the text is, from a network that has seen real handwriting."""
    bands = []
    for strip in find_strips_at(page.grey, maps.scale * _OCR_ZOOM):
        half = (
            np.array([strip.width - strip.height * 2 * _SIDE_MARGIN / _HEIGHT, strip.height / _HEIGHT]) * maps.scale / 2
        )
        across, down = np.meshgrid(*(np.arange(1 - reach, reach, words.FINE_STRIDE) for reach in half))
        if across.size:
            cells = np.c_[across.ravel(), (down + across * np.tan(np.radians(strip.angle))).ravel()]
            bands.append(cells + np.array([strip.x, strip.y]) * maps.scale + MARGIN)
    return bands


def _by_node(bands: list[Points], nodes: list[Node]) -> dict[Node | None, list[Points]]:
    held: dict[Node | None, list[Points]] = {}
    for band in bands:
        centre = band.mean(0)
        held.setdefault(next((node for node in nodes if node.distance(centre) < 0), None), []).append(band)
    return held


def _read_rows(page: Page, maps: Maps, bands: list[Points]) -> list[Row]:
    """Among other rows, a lone digit or sign has strayed in from the end of a line."""
    rows = [row for each in _in_rows(bands) if (row := _read_row(page, maps, each))]
    return [row for row in rows if len(rows) == 1 or len(row.text) > 1 or row.text.isalpha()]


def _legibility(rows: list[Row]) -> float:
    return sum(len(row.text) * row.confidence**2 for row in rows)


def _thickness(band: Points) -> float:
    return len(band) / len(np.unique(band[:, 0])) * words.FINE_STRIDE


def _in_rows(bands: list[Points]) -> list[list[Points]]:
    """Top to bottom, and in each row left to right, with the words that stand close together joined."""
    rows: list[list[Points]] = []
    for band in sorted(bands, key=lambda band: band[:, 0].min()):
        start = band[band[:, 0] < band[:, 0].min() + 12].mean(0)
        for row in rows:
            end = row[-1][row[-1][:, 0] > row[-1][:, 0].max() - 12].mean(0)
            gap, thickness = band[:, 0].min() - row[-1][:, 0].max(), max(_thickness(band), _thickness(row[-1]))
            if abs(start[1] - end[1]) < 0.8 * thickness and gap > -2 * thickness:
                row[-1:] = [np.r_[row[-1], band]] if gap < _WORD_GAP * thickness else [row[-1], band]
                break
        else:
            rows.append([band])
    return sorted(rows, key=lambda row: row[0][:, 1].mean())


def _read_row(page: Page, maps: Maps, bands: list[Points]) -> Row | None:
    if not (parts := [part for band in bands if (part := _read(page, maps, band))]):
        return None
    parts = parts[:1] + [part for part in parts[1:] if len(part.text) > 1 or len(parts[0].text) < 2]  # not a lone icon
    text = "  ".join(part.text for part in parts)
    return Row(text, parts[0].centre, parts[0].size, min(part.confidence for part in parts))


def _read(page: Page, maps: Maps, band: Points) -> Row | None:
    (x, y), thickness = band.T, _thickness(band)
    width = np.ptp(x) + words.FINE_STRIDE
    slope = np.polyfit(x, y, 1)[0] if width > 4 * thickness else 0
    slope *= abs(slope) * width > 0.5 * thickness
    middle = (x.min() + x.max()) / 2
    centre = np.array([middle, y.mean() + slope * (middle - x.mean())])
    size = np.array([width * np.hypot(1, slope) + 2 * _SIDE_MARGIN * thickness, _HEIGHT * max(thickness, 6)])
    (across, down), (wide, high) = maps.on_page(centre), size / maps.scale
    if not (0 < across < page.grey.shape[1] and 0 < down < len(page.grey)):
        return None
    text, confidence = read_strip(
        page.grey, Strip(across, down, max(wide, high * 0.7), high, np.degrees(np.arctan(slope)))
    )
    return Row(text, centre, size, confidence) if confidence >= _LEAST_CONFIDENCE else None


def _rows_above_a_rule(page: Page, maps: Maps, node: Node, rows: list[Row]) -> int:
    """Above the first line or change of colour that runs right across; 0 if there is none."""
    left, right = node.outline[:, 0].min() + _RULE_INSET, node.outline[:, 0].max() - _RULE_INSET
    for count, (upper, lower) in enumerate(pairwise(rows[: _MOST_HEADING_ROWS + 1]), 1):
        top, bottom = upper.centre[1] + 0.3 * upper.size[1], lower.centre[1] - 0.25 * lower.size[1]
        (x, y), (far_x, far_y) = maps.on_page(np.array([[left, top], [right, bottom]])).clip(0).round().astype(int)
        gap = page.grey[y : far_y + 1, x:far_x]
        if gap.size and (np.ptp(gap, axis=0) > _RULE_CONTRAST * (1 + 2 * page.is_photograph)).mean() > 0.9:
            return count
    return 0


def _rows_in_heading(maps: Maps, rows: list[Row]) -> int:
    """At least one, and as many as agrees best with the detector."""
    if not rows:
        return 0
    leanings = maps.at(np.array([row.centre for row in rows]))[:, _HEADING] - 0.5
    return int(np.cumsum(leanings).argmax()) + 1
