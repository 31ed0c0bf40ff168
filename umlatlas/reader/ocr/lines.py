"""A picture's lines of text, each with its place."""

import time
from dataclasses import dataclass

import cv2

from umlatlas.imaging.picture import Grey
from umlatlas.reader.ocr.detection import Strip, find_strips
from umlatlas.reader.ocr.order import Box, reading_order
from umlatlas.reader.ocr.recognition import read_strip

_MOST_SECONDS = 35
_LEAST_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Line:
    text: str
    box: Box
    """In the pixels that were read."""
    confidence: float


def read_lines(grey: Grey) -> list[Line]:
    """In reading order. If time runs out, it is the longest lines that are left unread: names are short."""
    deadline = time.process_time() + _MOST_SECONDS
    lines = []
    for strip in sorted(find_strips(grey), key=lambda strip: strip.width / strip.height):
        if time.process_time() > deadline:
            break
        text, confidence = read_strip(grey, strip)
        if confidence >= _LEAST_CONFIDENCE:
            lines.append(Line(text, _box(strip, grey), confidence))
    return [lines[index] for index in reading_order([line.box for line in lines])]


def _box(strip: Strip, grey: Grey) -> Box:
    corners = cv2.boxPoints(((strip.x, strip.y), (strip.width, strip.height), strip.angle))
    corners = corners.clip(0, grey.shape[::-1]).round().astype(int)
    return Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())
