"""What cameras, paper and compression do to a drawing, as it looks once it has been cleaned."""

import cv2
import numpy as np

from umlatlas.imaging.picture import Grey
from umlatlas.reader.structure.detection import Floats

Rng = np.random.Generator


def exported(ink: Floats, rng: Rng) -> Floats:
    if rng.random() < 0.3:
        small = cv2.resize(ink, None, fx=(scale := rng.uniform(0.55, 0.95)), fy=scale, interpolation=cv2.INTER_AREA)
        small = _compressed(np.asarray(small, np.float32), rng)
        ink = np.asarray(cv2.resize(small, ink.shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
    else:
        ink = _compressed(ink, rng)
    if rng.random() < 0.04:  # a canvas of dots
        ink = np.maximum(ink, _ruling(len(ink), 2, rng) * rng.uniform(0.2, 0.8) * (ink < 0.02))
    if rng.random() < 0.5:
        ink = ink.clip(0, 1) ** np.float32(rng.uniform(0.7, 1.4)) * np.float32(rng.uniform(0.55, 1.1))
    return 1 - ink if rng.random() < 0.02 else ink


def photographed(ink: Floats, rng: Rng) -> Floats:
    side = len(ink)
    ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 1.0))) * np.float32(rng.uniform(1.1, 2.6))
    ink = ink.clip(0, 1) * (1 - rng.uniform(0, 0.55) * _field(side, rng.integers(4, 60), rng))
    if rng.random() < 0.3:  # the other side of the sheet shows through
        ink = np.maximum(ink, np.asarray(cv2.blur(ink[::-1, ::-1], (3, 3))) * rng.uniform(0.05, 0.25))
    if rng.random() < 0.45:
        ruling = _ruling(side, rng.choice(3, p=[0.35, 0.55, 0.1]), rng)
        ink = np.maximum(ink, ruling * rng.uniform(0.08, 0.7) * (0.6 + 0.4 * _field(side, 4, rng)))
    if rng.random() < 0.07:
        ink = np.maximum(ink, _stray_mark(side, rng))
    ink += rng.uniform(0, 0.2) * _field(side, rng.integers(2, 8), rng) ** 2
    ink *= 1 + rng.uniform(0, 0.3) * rng.standard_normal(ink.shape, np.float32)  # the grain of a pencil
    ink += rng.standard_normal(ink.shape, np.float32) * rng.uniform(0, 0.04)
    return _compressed(ink.astype(np.float32), rng)


def _compressed(ink: Floats, rng: Rng) -> Floats:
    if rng.random() > 0.3:
        return ink
    quality = cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 92))
    jpeg = cv2.imencode(".jpg", (255 * ink).clip(0, 255).astype(np.uint8), quality)[1]
    return np.asarray(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)) / 255, np.float32)


def _field(side: int, cells: int | np.integer, rng: Rng) -> Floats:
    return np.asarray(cv2.resize(rng.random((cells, cells), np.float32), (side, side)))


def _ruling(side: int, style: int, rng: Rng) -> Floats:
    """Lined, squared or dotted paper."""
    sheet: Grey = np.zeros((side, side), np.uint8)
    step, slope = rng.uniform(9, 40), rng.normal(0, 0.04)
    for at in np.arange(-20 - rng.uniform(0, step), side + 20, step):
        cv2.line(sheet, (0, round(8 * at)), (8 * side, round(8 * (at + slope * side))), 255, 1, cv2.LINE_AA, 3)
    crossed = (sheet, np.maximum(sheet, np.rot90(sheet)), np.minimum(sheet, np.rot90(sheet)))[style]
    return ((crossed.T if rng.random() < 0.25 else crossed) / 255).astype(np.float32)


def _stray_mark(side: int, rng: Rng) -> Floats:
    """The edge of the sheet, a fold or a shadow: it runs right across, and joins nothing."""
    sheet = np.zeros((side, side), np.float32)
    ends = (-5, int(at := rng.uniform(0, side))), (side + 5, int(at + rng.normal(0, 20)))
    cv2.line(sheet, *ends, rng.uniform(0.2, 0.9), int(rng.integers(4, 16)))
    sheet = np.asarray(cv2.blur(sheet, (5, 5))) * _field(side, 30, rng) ** rng.uniform(0, 1)
    return np.asarray(sheet.T if rng.random() < 0.5 else sheet, np.float32)
