"""PDF, DOCX and PPTX files for tests.

A page is a list of items, set from the top down: a string is a paragraph, bytes are an image file, and in a PDF a
function draws on a ReportLab canvas, in a space 400 points wide and 200 high.
"""

import io
import zipfile
from dataclasses import dataclass

import docx
import pptx
from docx.oxml import OxmlElement
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader, simpleSplit
from reportlab.pdfgen.canvas import Canvas

PROSE = "The shop takes an order from the customer and passes it on to the warehouse, which packs and ships it. " * 3


@dataclass
class Heading:
    """In a PPTX, the slide's title."""

    text: str


@dataclass
class Described:
    """An image file with alternative text, which a PDF leaves out."""

    data: bytes
    text: str


def class_diagram(*names):
    """A vector figure of up to three classes, each inheriting from the one on its left."""

    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        for at, name in enumerate(names or ("Order", "Payment", "Refund")):
            left, bottom = 140 * at, 100 - 40 * at
            canvas.rect(left, bottom, 100, 90)
            canvas.line(left, bottom + 70, left + 100, bottom + 70)
            canvas.line(left, bottom + 35, left + 100, bottom + 35)
            canvas.drawCentredString(left + 50, bottom + 76, name)
            canvas.drawString(left + 5, bottom + 55, "- id: int")
            canvas.drawString(left + 5, bottom + 20, "+ save()")
            if at:
                tip, base, y = left - 40, left - 28, bottom + 60
                canvas.lines([(left, y, base, y), (base, y - 6, base, y + 6)])
                canvas.lines([(base, y - 6, tip, y), (base, y + 6, tip, y)])

    return draw


def pdf_with(pages, size=A4, password=None):
    canvas = Canvas(file := io.BytesIO(), pagesize=size, invariant=True, encrypt=password)
    for page in pages:
        y = size[1] - 60
        for item in page:
            y = _set_in_pdf(canvas, item.data if isinstance(item, Described) else item, y) - 10
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _set_in_pdf(canvas, item, y):
    if isinstance(item, bytes):
        canvas.drawImage(ImageReader(io.BytesIO(item)), 70, y - 200, 400, 200, mask="auto", preserveAspectRatio=True)
        return y - 200
    if callable(item):
        canvas.saveState()
        canvas.translate(70, y - 200)
        item(canvas)
        canvas.restoreState()
        return y - 200
    text, type_size = (item.text, 16) if isinstance(item, Heading) else (item, 11)
    canvas.setFont("Times-Roman", type_size)
    for line in simpleSplit(text, "Times-Roman", type_size, 450):
        y -= 1.2 * type_size
        canvas.drawString(70, y, line)
    return y


def docx_with(pages):
    """With page breaks recorded as Word records them. A single page has none, so its number is unknown."""
    document = docx.Document()
    for number, page in enumerate(pages):
        if number:
            document.add_page_break()
            document.add_paragraph().add_run().element.append(OxmlElement("w:lastRenderedPageBreak"))
        for item in page:
            if isinstance(item, Heading):
                document.add_heading(item.text)
            elif isinstance(item, str):
                document.add_paragraph(item)
            else:
                data, text = (item.data, item.text) if isinstance(item, Described) else (item, "")
                document.add_picture(io.BytesIO(data))._inline.docPr.set("descr", text)
    return saved(document)


def pptx_with(slides):
    presentation = pptx.Presentation()
    for items in slides:
        shapes = presentation.slides.add_slide(presentation.slide_layouts.get_by_name("Title Only")).shapes
        for item in items:
            if isinstance(item, Heading):
                shapes.title.text = item.text
            elif isinstance(item, str):
                shapes.add_textbox(0, 0, 10**6, 10**6).text = item
            else:
                data, text = (item.data, item.text) if isinstance(item, Described) else (item, "")
                shapes.add_picture(io.BytesIO(data), 0, 0).element.nvPicPr.cNvPr.set("descr", text)
    return saved(presentation)


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def rezipped(data, changes):
    """Each change is a file's new content, a function of its old content, or None to remove it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files |= {name: change(files[name]) if callable(change) else change for name, change in changes.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
    return file.getvalue()
