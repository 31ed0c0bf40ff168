"""Embedded images, as the page shows them."""

import hashlib
import io
import math
from ctypes import c_uint, create_string_buffer
from dataclasses import dataclass

import numpy as np
import pypdfium2.raw as pdfium
from PIL import ExifTags, Image
from pypdfium2 import PdfObject, PdfPage

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents.pdf.box import Box, around
from umlatlas.imaging.documents.pdf.canvas import CLEAR, Canvas, Pixels, as_png, is_blank
from umlatlas.imaging.documents.pdf.marks import Kind, Mark, placement
from umlatlas.imaging.formats import check_pixels

_SEAM = 1.0
_GLIMPSE = (48, 48)
_MOST_PIXELS_DRAWN = 40_000_000


@dataclass(frozen=True)
class Mosaic:
    """One image, or the strips or tiles it was cut into."""

    marks: list[Mark]
    box: Box
    density: tuple[float, float]
    """Pixels to a point, across and down."""

    @property
    def size(self) -> tuple[int, int]:
        across, down = self.density
        if not 2 / 3 < across / down < 3 / 2:  # a little stretching is undone, so that it matches its original
            across = down = math.sqrt(across * down)
        width, height = self.box.width * across, self.box.height * down
        shrink = min(math.sqrt(_MOST_PIXELS_DRAWN / (width * height)), 30_000 / max(width, height), 1)
        return max(round(width * shrink), 1), max(round(height * shrink), 1)

    @property
    def is_icon(self) -> bool:
        return max(self.size) <= 64 or min(self.size) <= 16 or max(self.box.width, self.box.height) < 36


def mosaics_among(marks: list[Mark]) -> list[Mosaic]:
    tiles = [Mosaic([mark], mark.box, _density(mark)) for mark in marks if mark.kind is Kind.IMAGE and mark.box.area]
    return _joined(_joined(tiles, along=0), along=1)


def file_of_mosaic(mosaic: Mosaic, canvas: Canvas, seen: set[bytes]) -> bytes | None:
    """None if it shows nothing, or is in `seen`: logos and backgrounds recur on every page."""
    for mark in mosaic.marks:
        check_pixels(*_pixel_size(mark))
    streams = [_stream(mark) for mark in mosaic.marks]
    # PDFium does not tell whether there is a mask or a colour mapping, but a glimpse shows their effect.
    glimpse = canvas.draw(mosaic.marks, mosaic.box, _GLIMPSE, CLEAR)
    key = hashlib.sha256(b"".join([*streams, glimpse.tobytes()])).digest()
    if key in seen:
        return None
    seen.add(key)
    if not glimpse[..., 3].any():
        _check_readable(mosaic.marks[0])
    if (jpeg := _whole_jpeg(mosaic, canvas.page)) and _looks_the_same(jpeg, glimpse):
        return jpeg
    pixels = canvas.draw(mosaic.marks, mosaic.box, mosaic.size, CLEAR)
    return None if is_blank(pixels) else as_png(pixels)


def _check_readable(mark: Mark) -> None:
    if not (bitmap := pdfium.FPDFImageObj_GetBitmap(mark.handle)):
        raise UnreadableImage("damaged image in the PDF")
    pdfium.FPDFBitmap_Destroy(bitmap)


def _pixel_size(mark: Mark) -> tuple[int, int]:
    pdfium.FPDFImageObj_GetImagePixelSize(mark.handle, width := c_uint(), height := c_uint())
    return max(width.value, 1), max(height.value, 1)


def _density(mark: Mark) -> tuple[float, float]:
    (width, height), matrix = _pixel_size(mark), placement(mark)
    across, down = width / (math.hypot(matrix.a, matrix.b) or 1), height / (math.hypot(matrix.c, matrix.d) or 1)
    return (across, down) if abs(matrix.a) >= abs(matrix.b) else (down, across)


def _joined(tiles: list[Mosaic], along: int) -> list[Mosaic]:
    """Join the tiles that share a whole edge and a resolution, across (0) or down (1)."""
    side = 1 - along
    runs: list[list[Mosaic]] = []
    latest: dict[tuple[int, int], list[Mosaic]] = {}
    for tile in sorted(tiles, key=lambda tile: tile.box[along]):
        edge = round(tile.box[side]), round(tile.box[side + 2])
        run = latest.get(edge)
        if (
            run
            and abs(run[-1].box[along + 2] - tile.box[along]) < _SEAM
            and math.isclose(run[-1].density[side], tile.density[side], rel_tol=0.02)
        ):
            run.append(tile)
        else:
            runs.append(run := [tile])
            latest[edge] = run
    return [
        Mosaic([mark for tile in run for mark in tile.marks], around(tile.box for tile in run), run[0].density)
        for run in runs
    ]


def _stream(mark: Mark) -> bytes:
    stream = create_string_buffer(pdfium.FPDFImageObj_GetImageDataRaw(mark.handle, None, 0))
    pdfium.FPDFImageObj_GetImageDataRaw(mark.handle, stream, len(stream))
    return stream.raw


def _whole_jpeg(mosaic: Mosaic, page: PdfPage) -> bytes | None:
    """If it is one JPEG, upright and not cropped."""
    mark, matrix = mosaic.marks[0], placement(mosaic.marks[0])
    is_upright = matrix.a > 0 > matrix.d and abs(matrix.b) + abs(matrix.c) < 0.01
    if len(mosaic.marks) > 1 or not is_upright or mosaic.box.area < 0.97 * matrix.a * -matrix.d:
        return None
    image = PdfObject(mark.handle, page=page)
    return bytes(image.get_data(decode_simple=True)) if image.get_filters()[-1:] == ["DCTDecode"] else None


def _looks_the_same(jpeg: bytes, glimpse: Pixels) -> bool:
    try:
        image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        if image.mode not in ("L", "RGB") or image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
            return False
        image.draft(None, _GLIMPSE)
        if image.width * image.height > _MOST_PIXELS_DRAWN:
            return False
        small = np.asarray(image.convert("RGB").resize(_GLIMPSE, Image.Resampling.BOX), int)
    except (OSError, SyntaxError, ValueError):
        return False
    return bool(glimpse[1:-1, 1:-1, 3].min() > 250 and np.abs(small - glimpse[..., 2::-1]).mean() < 20)
