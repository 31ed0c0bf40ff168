"""Some of a page's marks as pixels, without the rest."""

from collections.abc import Collection

import cv2
import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray
from pypdfium2 import PdfBitmap, PdfPage

from umlatlas.imaging.documents.pdf.box import Box
from umlatlas.imaging.documents.pdf.marks import Mark

Pixels = NDArray[np.uint8]

WHITE = (255, 255, 255, 255)
CLEAR = (255, 255, 255, 0)

_INSET = 0.02  # PDFium rounds an image's edges outwards, and one pixel more would blur all of it


class Canvas:
    def __init__(self, page: PdfPage, marks: list[Mark]) -> None:
        self.page = page
        _show(marks, False)

    def draw(self, marks: Collection[Mark], box: Box, size: tuple[int, int], paper: tuple[int, ...]) -> Pixels:
        """As BGRA."""
        width, height = size
        bitmap = PdfBitmap.new_native(width, height, pdfium.FPDFBitmap_BGRA)
        bitmap.fill_rect(paper, 0, 0, width, height)
        across, down = (width - 2 * _INSET) / box.width, (height - 2 * _INSET) / box.height
        matrix = pdfium.FS_MATRIX(across, 0, 0, down, _INSET - box.left * across, _INSET - box.top * down)
        _show(marks, True)
        pdfium.FPDF_RenderPageBitmapWithMatrix(bitmap, self.page, matrix, pdfium.FS_RECTF(0, 0, width, height), 0)
        _show(marks, False)
        return np.asarray(bitmap.to_numpy())


def is_blank(pixels: Pixels) -> bool:
    """One colour or a plain gradient: every row is the same, or every column."""
    return np.array_equal(pixels[1:], pixels[:-1]) or np.array_equal(pixels[:, 1:], pixels[:, :-1])


def as_png(pixels: Pixels) -> bytes:
    """OpenCV's defaults are tuned for speed."""
    is_opaque = pixels[..., 3].min() == 255
    return cv2.imencode(".png", cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR) if is_opaque else pixels)[1].tobytes()


def _show(marks: Collection[Mark], shown: bool) -> None:
    for mark in marks:
        pdfium.FPDFPageObj_SetIsActive(mark.handle, shown)
