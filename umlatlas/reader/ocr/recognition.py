"""What one line says."""

import re

import cv2
import numpy as np
from numpy.typing import NDArray

from umlatlas.imaging.picture import Grey, resized
from umlatlas.reader.ocr.decoding import likeliest_text
from umlatlas.reader.ocr.detection import Strip
from umlatlas.reader.ocr.networks import alphabet, run
from umlatlas.reader.ocr.spelling import respelled

_HEIGHT, _WIDEST, _MARGIN = 48, 4096, 8
_SURE, _BEYOND_DOUBT = 0.9, 0.98
_NOT_LATIN = re.compile("[\u0370-\u1dff\u2e80-\ud7ff]")
_BADGE, _BADGE_PITCH = re.compile("[ACEI][A-Z][A-Za-z]"), 1.6


def read_strip(grey: Grey, strip: Strip) -> tuple[str, float]:
    """The text, and the network's mean confidence in its characters."""
    crop = _cut_out(grey, strip)
    if strip.height < 1.5 * strip.width:
        return _read(crop)
    upwards = _read(np.rot90(crop, -1))
    if upwards[1] > _SURE and len(upwards[0]) > 2:
        return upwards
    return max(_read(crop), upwards, _read(np.rot90(crop)), key=lambda reading: len(reading[0]) * reading[1] ** 4)


def _cut_out(grey: Grey, strip: Strip) -> Grey:
    reach = np.hypot(strip.width, strip.height) / 2 + 2
    left, top = max(int(strip.x - reach), 0), max(int(strip.y - reach), 0)
    around = grey[top : int(strip.y + reach), left : int(strip.x + reach)]
    width, height = max(round(strip.width), 1), max(round(strip.height), 1)
    centre = (strip.x - left - 0.5, strip.y - top - 0.5)
    turn = cv2.getRotationMatrix2D(centre, strip.angle, 1)
    turn[:, 2] += np.round(np.array([width - 1, height - 1]) / 2 - centre)  # whole pixels, so as not to blur
    return np.asarray(cv2.warpAffine(around, turn, (width, height), borderMode=cv2.BORDER_REPLICATE))


def _read(crop: Grey) -> tuple[str, float]:
    width = min(max(round(crop.shape[1] * _HEIGHT / crop.shape[0]), 8), _WIDEST)
    line = resized(np.ascontiguousarray(crop), width, _HEIGHT)
    chances = run("rec", np.pad(line, [(0, 0), (0, _MARGIN)], constant_values=128))
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    if not steps.size:
        return "", 0
    text = "".join(alphabet()[index] for index in best[steps])
    has_badge = _starts_with_a_badge(text, steps)
    if chances.max(axis=1).min() < _BEYOND_DOUBT and len(_NOT_LATIN.findall(text)) <= len(text) / 6 + 1:
        text = likeliest_text(chances[steps[0] + 1 :] if has_badge else chances)
    elif has_badge:
        text = text[1:]
    text = re.sub(r"^[©)] ?(?=[A-Z])", "", text.strip())  # a badge read as a sign, or its rim
    return respelled(text), float(chances[steps, best[steps]].mean()) if text else 0


def _starts_with_a_badge(text: str, steps: NDArray[np.intp]) -> bool:
    """PlantUML and IDEs put a letter in a circle before a class's name. It stands further off than a letter would."""
    pitches = np.diff(steps)
    return bool(_BADGE.match(text) and pitches[0] >= _BADGE_PITCH * pitches[1:].mean())
