"""From a PDF to its pictures."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.allowance import allowance
from umlatlas.imaging.documents.limits import MAX_PAGES, check_count
from umlatlas.imaging.documents.part import PASSWORD_PROTECTED, Part
from umlatlas.imaging.documents.pdf.canvas import Canvas
from umlatlas.imaging.documents.pdf.figures import Figure, figures_on, file_of_figure
from umlatlas.imaging.documents.pdf.images import Mosaic, file_of_mosaic, mosaics_among
from umlatlas.imaging.documents.pdf.marks import Kind, marks_on, page_box
from umlatlas.imaging.documents.pdf.template import Template, template_of
from umlatlas.imaging.documents.pdf.text import lines_on, words_for

_SECONDS_A_BYTE = 1e-6


def parts_of_pdf(data: bytes) -> Generator[Part, None, None]:
    seen: set[bytes] = set()
    # Streams expand, and forms can hold each other many times.
    loading = partial(allowance, _SECONDS_A_BYTE * len(data))
    with loading():
        document = _opened(data)
    with closing(document):
        check_count(len(document), MAX_PAGES, "pages")

        def loaded(index: int) -> PdfPage:
            with loading():
                return document[index]

        template = template_of(loaded, len(document))
        for number in range(1, len(document) + 1):
            try:
                with closing(loaded(number - 1)) as page:
                    yield from _parts_on(page, number, template, seen)
            except PdfiumError:
                yield Part(number, "", None, "damaged page in the PDF")
            except UnreadableImage as error:
                yield Part(number, "", None, str(error))


def _opened(data: bytes) -> PdfDocument:
    try:
        return PdfDocument(data)
    except PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise UnreadableImage(PASSWORD_PROTECTED) from error
        raise UnreadableImage("damaged PDF: it is cut short, corrupt or without pages") from error


def _parts_on(page: PdfPage, number: int, template: Template, seen: set[bytes]) -> Iterator[Part]:
    marks = marks_on(page)
    if not page_box(page).area or not any(mark.kind in (Kind.SHAPE, Kind.IMAGE) for mark in marks):
        return
    lines, mosaics = lines_on(page, marks), mosaics_among(marks)
    figures = figures_on(page_box(page), marks, lines, mosaics, template)
    pictures: list[Figure | Mosaic] = [*figures, *(mosaic for mosaic in mosaics if _stands_alone(mosaic, figures))]
    canvas = Canvas(page, marks)
    for picture in sorted(pictures, key=lambda picture: (picture.box.top, picture.box.left)):
        try:
            data = (
                file_of_figure(picture, canvas)
                if isinstance(picture, Figure)
                else file_of_mosaic(picture, canvas, seen)
            )
        except UnreadableImage as error:
            yield Part(number, words_for(picture.box, lines), None, str(error))
        else:
            if data:
                yield Part(number, words_for(picture.box, lines), data)


def _stands_alone(mosaic: Mosaic, figures: list[Figure]) -> bool:
    """Not an icon, nor a symbol, label or shadow within a figure."""
    return not mosaic.is_icon and not any(
        mosaic.marks[0] in figure.marks and mosaic.box.area < figure.box.area / 8 for figure in figures
    )
