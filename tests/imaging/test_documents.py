import io
import random
import re
import struct
from contextlib import suppress

import numpy as np
import pptx
import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader

from tests.documents import PROSE, Described, Heading, class_diagram, docx_with, pdf_with, pptx_with, rezipped, saved
from tests.support import CLASSES, EXAMPLES, SEQUENCE, USE_CASES, encoded, opened
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents import unpack
from umlatlas.imaging.documents.unpack import pictures_in
from umlatlas.imaging.picture import decode

JPEG = (EXAMPLES / "shop/refund-sequence.jpg").read_bytes()
SVG = (EXAMPLES / "shop/shop-packages.svg").read_bytes()
BUILDERS = [pdf_with, docx_with, pptx_with]
BODY, LINKS, MEDIA = "word/document.xml", "word/_rels/document.xml.rels", "word/media/image1.png"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def only(document):
    (part,) = pictures_in(document)
    return part


def shown(data):
    return decode(data, "RGB").pixels


def difference(data, expected):
    one, other = (np.asarray(image.resize((64, 64), Image.Resampling.BOX), int) for image in (shown(data), expected))
    return np.abs(one - other).mean()


def emf(*records):
    header = struct.pack("<2I32x4s44x", 1, 88, b" EMF")
    return header + b"".join(struct.pack("<2I", kind, len(body) + 8) + body for kind, body in records)


@pytest.mark.parametrize("build", BUILDERS)
def test_each_picture_comes_once_with_its_first_page_and_words(build):
    pages = [[PROSE], [Heading("Checkout"), SEQUENCE, "Figure 1: Paying", PROSE], [SEQUENCE, JPEG]]
    first, second = parts = pictures_in(document := build(pages))
    assert (first.page, first.words, first.error) == (2, "Figure 1: Paying\nCheckout", None)
    assert shown(first.data).tobytes() == shown(SEQUENCE).tobytes()
    assert (second.page, second.data) == (3, JPEG)
    assert pictures_in(document) == parts


@pytest.mark.parametrize("build", BUILDERS)
def test_text_alone_gives_nothing(build):
    assert pictures_in(build([[Heading("Orders"), PROSE]])) == []


@pytest.mark.parametrize("build", [docx_with, pptx_with])
def test_alternative_text_is_one_short_line(build):
    assert only(build([[Described(CLASSES, "order\nclasses " * 99)]])).words == ("order classes " * 99)[:500]


def test_a_masked_image_keeps_its_transparency():
    ink = Image.new("RGBA", opened(CLASSES).size, "black")
    ink.putalpha(ImageOps.invert(opened(CLASSES).convert("L")))
    assert difference(only(pdf_with([[encoded(ink)]])).data, opened(CLASSES).convert("L").convert("RGB")) < 1


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_shows_a_turned_image(degrees):
    document = pypdfium2.PdfDocument(pdf_with([[JPEG]]))
    document[0].set_rotation(degrees)
    expected = opened(JPEG).rotate(-degrees, expand=True)
    data = only(saved(document)).data
    assert shown(data).size == expected.size
    assert difference(data, expected) < 1


def test_a_cropped_image_is_cropped():
    def left_half(canvas):
        (path := canvas.beginPath()).rect(0, 0, 100, 200)
        canvas.clipPath(path, stroke=0)
        canvas.drawImage(ImageReader(io.BytesIO(JPEG)), 0, 0, 200, 200)

    whole = opened(JPEG)
    assert difference(only(pdf_with([[left_half]])).data, whole.crop((0, 0, whole.width // 2, whole.height))) < 2


@pytest.mark.parametrize(("columns", "rows"), [(1, 20), (4, 4)])
def test_strips_and_tiles_are_joined(columns, rows):
    whole = opened(CLASSES).resize((800, 400))
    width, height = 800 // columns, 400 // rows

    def tiles(canvas):
        for x in range(0, 800, width):
            for y in range(0, 400, height):
                tile = ImageReader(whole.crop((x, y, x + width, y + height)))
                canvas.drawImage(tile, x / 2, (400 - y - height) / 2, width / 2, height / 2)

    data = only(pdf_with([[tiles]])).data
    assert shown(data).size == whole.size
    assert difference(data, whole) < 2


@pytest.mark.parametrize("item", [JPEG, class_diagram()], ids=["image", "figure"])
def test_a_page_placed_within_another_is_looked_into(item):
    source, target = pypdfium2.PdfDocument(pdf := pdf_with([[PROSE, item]])), pypdfium2.PdfDocument.new()
    form = source.page_as_xobject(0, target).as_pageobject()
    form.transform(pypdfium2.PdfMatrix().scale(0.7, 0.7).translate(90, 40))
    page = target.new_page(595, 842)
    page.insert_obj(form)
    page.gen_content()
    assert difference(only(saved(target)).data, shown(only(pdf).data)) < 2


def test_a_figure_is_drawn_legibly_without_the_text_around_it():
    part = only(pdf_with([[Heading("Model"), PROSE, class_diagram(), "Figure 3. Orders", PROSE]]))
    assert part.words == "Figure 3. Orders\nModel"
    assert 1000 <= max(shown(part.data).size) <= 2000
    assert difference(part.data, shown(only(pdf_with([[class_diagram()]])).data)) < 0.5


def test_two_figures_on_a_page_are_two():
    page = [class_diagram("A", "B"), "Figure 1: First", class_diagram("C", "D"), "Figure 2: Second"]
    assert [part.words for part in pictures_in(pdf_with([page]))] == ["Figure 1: First", "Figure 2: Second"]


def test_figures_that_differ_only_in_their_labels_both_come():
    assert len(pictures_in(pdf_with([[class_diagram("A", "B")], [class_diagram("A", "C")]]))) == 2


def test_an_exported_diagram_is_one_figure_however_scattered():
    page = [class_diagram(), lambda canvas: None, class_diagram("Stock", "Shelf")]
    width, height = shown(only(pdf_with([page], size=(500, 760))).data).size
    assert height > width


def test_a_sideways_figure_is_set_upright():
    document = pypdfium2.PdfDocument(pdf := pdf_with([[class_diagram()]]))
    document[0].set_rotation(90)
    assert difference(only(saved(document)).data, shown(only(pdf).data)) < 1


def test_tables_rules_and_frames_are_no_figures():
    def furniture(canvas):
        canvas.rect(-50, -520, 555, 740)
        canvas.line(0, 195, 400, 195)
        canvas.grid([0, 100, 200, 400], [0, 30, 60, 90])
        canvas.drawString(5, 10, "Total")

    assert pictures_in(pdf_with([[furniture, PROSE]])) == []


def test_a_column_of_linked_boxes_is_no_table():
    def column(canvas):
        for bottom in (0, 70, 140):
            canvas.rect(0, bottom, 100, 40)
        canvas.line(50, 40, 50, 70)
        canvas.line(50, 110, 50, 140)
        canvas.drawString(10, 15, "Order")

    assert only(pdf_with([[PROSE, column]])).data


def test_an_ornament_in_every_margin_is_no_figure():
    def ornament(canvas):
        for radius in (10, 20, 30):
            canvas.circle(450, 210, radius)
        canvas.drawCentredString(450, 205, "Shop")

    assert pictures_in(pdf_with([[ornament, PROSE]] * 3)) == []


def test_a_frame_round_the_page_is_not_part_of_a_figure():
    def framed(canvas):
        class_diagram()(canvas)
        canvas.rect(-50, -520, 555, 740)

    assert only(pdf_with([[framed, PROSE]])).data == only(pdf_with([[class_diagram(), PROSE]])).data


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda pdf: pdf.replace(b"/FlateDecode ] /Height", b"/DCTDecode   ] /Height"), "damaged image"),
        (lambda pdf: re.sub(rb"/(Width|Height) 100\b", rb"/\1 20000", pdf), "megapixels"),
    ],
)
def test_a_bad_image_does_not_end_a_pdf(damage, cause):
    bad, good = pictures_in(damage(pdf_with([[encoded(opened(CLASSES).resize((100, 100)))], [JPEG]])))
    assert (bad.page, bad.data, good.data) == (1, None, JPEG)
    assert cause in bad.error


def test_slides_are_numbered_as_presented_and_groups_are_opened():
    presentation = pptx.Presentation(io.BytesIO(pptx_with([[SEQUENCE], []])))
    presentation.slides[1].shapes.add_group_shape().shapes.add_picture(io.BytesIO(CLASSES), 0, 0)
    order = presentation.slides._sldIdLst
    order.append(order[0])
    assert [(part.page, part.data) for part in pictures_in(saved(presentation))] == [(1, CLASSES), (2, SEQUENCE)]


def test_a_docx_without_recorded_breaks_has_no_pages():
    assert only(docx_with([[CLASSES]])).page is None


def test_an_svg_is_preferred_to_its_png_twin():
    twin = rb'<a:blip\1><a:extLst><a:ext><s:svgBlip xmlns:s="urn:svg" r:embed="svg"/></a:ext></a:extLst></a:blip>'
    changes = {
        BODY: lambda xml: re.sub(rb"<a:blip( [^>]*)/>", twin, xml),
        LINKS: lambda xml: xml.replace(b"</Rel", b'<Relationship Id="svg" Target="media/twin.svg"/></Rel'),
    }
    document = rezipped(docx_with([[CLASSES]]), changes)
    assert only(rezipped(document, {"word/media/twin.svg": SVG})).data == SVG
    assert only(document).data == CLASSES


def test_a_bitmap_is_taken_out_of_an_emf():
    bitmap = encoded(opened(CLASSES), "BMP")[14:]
    record = struct.pack("<40x4I16x", 80, 40, 120, len(bitmap) - 40) + bitmap
    part = only(rezipped(docx_with([[SEQUENCE]]), {MEDIA: emf((81, record))}))
    assert shown(part.data).tobytes() == opened(CLASSES).tobytes()


@pytest.mark.parametrize(
    ("media", "cause"),
    [(emf((43, bytes(16))), "EMF"), (b"\xd7\xcd\xc6\x9a", "WMF"), (b"junk", "not a PNG"), (None, "missing")],
)
def test_a_bad_picture_does_not_end_a_docx(media, cause):
    bad, good = pictures_in(rezipped(docx_with([[SEQUENCE, USE_CASES]]), {MEDIA: media}))
    assert (bad.data, good.data) == (None, USE_CASES)
    assert cause in bad.error


def test_nothing_outside_the_archive_is_read(tmp_path):
    (outside := tmp_path / "outside.png").write_bytes(CLASSES)
    document, uri = docx_with([["TEXT", SEQUENCE]]), outside.as_uri().encode()
    link = b'Target="%b" TargetMode="External"' % uri
    assert pictures_in(rezipped(document, {LINKS: lambda xml: xml.replace(b'Target="media/image1.png"', link)})) == []
    entity = b'<!DOCTYPE d [<!ENTITY e SYSTEM "%b">]><w:document' % uri
    with pytest.raises(UnreadableImage, match="DTD"):
        pictures_in(
            rezipped(document, {BODY: lambda xml: xml.replace(b"<w:document", entity).replace(b"TEXT", b"&e;")})
        )


def claiming_two_gigabytes():
    document = bytearray(docx_with([[]]))
    struct.pack_into("<I", document, document.rindex(b"PK\1\2") + 24, 2**31)
    return bytes(document)


REFUSED = {
    "empty": lambda: b"",
    "not a PDF, DOCX or PPTX": lambda: CLASSES,
    "Git LFS": lambda: b"version https://git-lfs.github.com/spec/v1\n",
    "lock file": lambda: b"\3Ada".ljust(162, b"\0"),
    "old binary": lambda: COMPOUND_FILE,
    "password": lambda: pdf_with([[PROSE]], password="secret"),
    "password-protected": lambda: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"),
    "damaged PDF": lambda: pdf_with([[CLASSES]])[:900],
    "cut short": lambda: docx_with([[CLASSES]])[:9000],
    "not well-formed": lambda: rezipped(docx_with([[]]), {BODY: b"<a>"}),
    "not a DOCX or PPTX": lambda: rezipped(docx_with([[]]), {"_rels/.rels": None}),
    "5,000 pages": lambda: pdf_with([[]] * 5001),
    "XML tags": lambda: rezipped(docx_with([[]]), {BODY: b"<a>%b</a>" % (b"<b/>" * 5_000_000)}),
    "unzipped": claiming_two_gigabytes,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    document = REFUSED[cause]()
    with pytest.raises(UnreadableImage, match=cause):
        pictures_in(document)


@pytest.mark.parametrize("limit", ["MAX_PICTURES", "MAX_BYTES_OUT"])
def test_too_much_output_is_refused(monkeypatch, limit):
    monkeypatch.setattr(unpack, limit, 1)
    with pytest.raises(UnreadableImage, match="more than"):
        pictures_in(pptx_with([[CLASSES, SEQUENCE]]))


@pytest.mark.parametrize("build", BUILDERS)
def test_damage_raises_nothing_unexpected(build):
    whole, chance = build([[Heading("Orders"), encoded(opened(CLASSES).resize((80, 80)))]]), random.Random(0)
    for _ in range(40):
        document = bytearray(whole)
        for _ in range(5):
            document[-chance.randrange(1, 1500)] = chance.randrange(256)
        with suppress(UnreadableImage):
            pictures_in(bytes(document))
