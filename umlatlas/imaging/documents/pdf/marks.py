"""What is on a page, and where. PDFium's own calls are used, as its wrappers cost more than the work."""

import math
from ctypes import c_float, c_int, c_uint, c_ushort
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage, PdfTextPage

from umlatlas.imaging.documents.limits import MAX_OBJECTS_ON_A_PAGE, check_count
from umlatlas.imaging.documents.pdf.box import Box, around

_MOST_POINTS_READ = 64
_LETTER_HEIGHT = 16
_LETTER_POINTS = 14


class Kind(Enum):
    TEXT = auto()
    IMAGE = auto()
    SHAPE = auto()
    BLANK = auto()
    """White or unpainted: it may hide other marks, but shows nothing itself."""


@dataclass(eq=False, slots=True)
class Mark:
    kind: Kind
    box: Box
    handle: Any
    outer: PdfMatrix
    """From the space of the form that holds it to the page as shown."""


def page_box(page: PdfPage) -> Box:
    return Box(0, 0, *page.get_size())


def _as_shown(page: PdfPage) -> PdfMatrix:
    left, bottom, right, top = page.get_bbox()
    return {
        0: PdfMatrix(1, 0, 0, -1, -left, top),
        90: PdfMatrix(0, 1, 1, 0, -bottom, -left),
        180: PdfMatrix(-1, 0, 0, 1, right, -bottom),
        270: PdfMatrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]


def marks_on(page: PdfPage) -> list[Mark]:
    """In the order they are painted, from within forms too."""
    marks: list[Mark] = []

    def collect(parent: Any, count: int, child: Any, outer: PdfMatrix, visible: Box) -> None:
        check_count(len(marks) + count, MAX_OBJECTS_ON_A_PAGE, "objects on the page")
        for at in range(count):
            handle = child(parent, at)
            object_type = pdfium.FPDFPageObj_GetType(handle)
            box = _bounds(handle, outer).cut_to(visible)
            if object_type != pdfium.FPDF_PAGEOBJ_TEXT and max(box.width, box.height) > _LETTER_HEIGHT:
                box = _clipped(handle, outer, box)
            if not (box.width >= 0 and box.height >= 0):
                continue
            if object_type == pdfium.FPDF_PAGEOBJ_FORM:
                inner = _matrix(handle).multiply(outer)
                collect(handle, pdfium.FPDFFormObj_CountObjects(handle), pdfium.FPDFFormObj_GetObject, inner, box)
            else:
                marks.append(Mark(_kind(handle, object_type, box), box, handle, outer))

    collect(page.raw, pdfium.FPDFPage_CountObjects(page), pdfium.FPDFPage_GetObject, _as_shown(page), page_box(page))
    return marks


def placement(mark: Mark) -> PdfMatrix:
    return _matrix(mark.handle).multiply(mark.outer)


def text_of(mark: Mark, text_page: PdfTextPage) -> str:
    """Empty for outlines."""
    size = pdfium.FPDFTextObj_GetText(mark.handle, text_page, None, 0)
    pdfium.FPDFTextObj_GetText(mark.handle, text_page, text := (c_ushort * (size // 2))(), size)
    return bytes(text)[:-2].decode("utf-16-le", errors="ignore")


def type_size(mark: Mark) -> float:
    if not pdfium.FPDFTextObj_GetFontSize(mark.handle, size := c_float()):
        return mark.box.height
    matrix = placement(mark)
    return abs(size.value) * math.hypot(matrix.c, matrix.d) or mark.box.height


def quarter_turns(mark: Mark) -> int:
    """Clockwise, as shown."""
    matrix = placement(mark)
    return round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4


def is_square_cut(mark: Mark) -> bool:
    """Made of level and upright lines only, as rules, frames and tables are."""
    count = pdfium.FPDFPath_CountSegments(mark.handle)
    segments = (pdfium.FPDFPath_GetPathSegment(mark.handle, at) for at in range(min(count, _MOST_POINTS_READ)))
    for before, segment in pairwise(segments):
        (x0, y0), (x1, y1) = _point(before), _point(segment)
        short, long = sorted((abs(x1 - x0), abs(y1 - y0)))
        if short > long / 50 and pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_MOVETO:
            return False
    return True


def _matrix(handle: Any) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, matrix := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _moved(outer: PdfMatrix, left: float, bottom: float, right: float, top: float) -> Box:
    return Box(*outer.on_rect(left, bottom, right, top))


def _bounds(handle: Any, outer: PdfMatrix) -> Box:
    left, bottom, right, top = c_float(), c_float(), c_float(), c_float()
    pdfium.FPDFPageObj_GetBounds(handle, left, bottom, right, top)
    return _moved(outer, left.value, bottom.value, right.value, top.value)


def _point(segment: Any) -> tuple[float, float]:
    pdfium.FPDFPathSegment_GetPoint(segment, x := c_float(), y := c_float())
    return x.value, y.value


def _clipped(handle: Any, outer: PdfMatrix, box: Box) -> Box:
    clip = pdfium.FPDFPageObj_GetClipPath(handle)
    for path in range(pdfium.FPDFClipPath_CountPaths(clip)):
        if 0 < (count := pdfium.FPDFClipPath_CountPathSegments(clip, path)) <= _MOST_POINTS_READ:
            points = (_point(pdfium.FPDFClipPath_GetPathSegment(clip, path, at)) for at in range(count))
            box = box.cut_to(_moved(outer, *around(Box(x, y, x, y) for x, y in points)))
    return box


def _kind(handle: Any, object_type: int, box: Box) -> Kind:
    if object_type == pdfium.FPDF_PAGEOBJ_TEXT:
        return Kind.TEXT
    if object_type == pdfium.FPDF_PAGEOBJ_IMAGE:
        return Kind.IMAGE
    if object_type != pdfium.FPDF_PAGEOBJ_PATH:
        return Kind.SHAPE
    pdfium.FPDFPath_GetDrawMode(handle, filled := c_int(), stroked := c_int())
    if stroked.value:
        return Kind.SHAPE
    if 2 < box.height < _LETTER_HEIGHT and pdfium.FPDFPath_CountSegments(handle) > max(_LETTER_POINTS, box.width):
        return Kind.TEXT  # printed as outlines
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint()
    known = pdfium.FPDFPageObj_GetFillColor(handle, red, green, blue, alpha)
    unseen = known and (min(red.value, green.value, blue.value) > 250 or not alpha.value)
    return Kind.BLANK if unseen or not filled.value else Kind.SHAPE
