"""Pictures, the sources inside them, and documents."""

import io
import zipfile
from collections.abc import Callable
from functools import cache
from urllib.parse import quote

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from reportlab import rl_config  # type: ignore[import-untyped]

from fuzz.models import write_all
from fuzz.target import Target, in_examples, in_tests, of_text
from tests.documents import PROSE, Described, Heading, class_diagram, docx_with, pdf_with, pptx_with
from tests.imaging.test_svg import svg
from tests.reader.sources.pictures import model_in
from tests.reader.sources.test_drawio_models import ITEM, ORDER, edge, shape
from tests.support import CLASSES, encoded, opened
from umlatlas.imaging.documents.office.metafile import unwrapped
from umlatlas.imaging.documents.unpack import pictures_in
from umlatlas.imaging.picture import decode
from umlatlas.imaging.svg.cost import expected_seconds
from umlatlas.imaging.svg.document import parse_svg
from umlatlas.imaging.svg.html_labels import replace_html_labels
from umlatlas.imaging.svg.styles import simplify_styles
from umlatlas.reader.drawio import drawio_text
from umlatlas.reader.plantuml import plantuml_text
from umlatlas.reader.sources import model_from_source
from umlatlas.reader.text import carried_text

_LABELLED = """<style>:root{--a:red;--b:var(--a)}
@media print{p{color:blue}} g > .n p{font-size:12px;color:var(--b)}</style>
<defs><filter id="f"><feOffset dx="1"/></filter><symbol id="s">
<text x="1" y="9" textLength="30">A<tspan dy="1em">B</tspan>
</text></symbol></defs><use href="#s" filter="url(#f)"/><g><switch><foreignObject class="n" width="90" height="20"
requiredFeatures="x"><div xmlns="http://www.w3.org/1999/xhtml" style="display:flex;width:80px;line-height:1.2"><p>An
<b>Order</b><br/>paid</p><hr/></div></foreignObject><text>An Order</text></switch></g>"""
_LONGEST_DRAWN = 3000
_EMF = b"\1\0\0\0\x2c\0\0\0" + bytes(32) + b" EMF" + b"\x51\0\0\0\x60\0\0\0" + bytes(88)


def _svgs() -> list[bytes]:
    bodies = in_tests("imaging/test_svg.py", "reader/test_svg_text.py", holding="<")
    return [svg(body, 'width="400" height="10" viewBox="0 0 400 10"') for body in (*[_LABELLED] * 9, *bodies)]


def _read_svg(data: bytes) -> None:
    """librsvg's own growth is bounded by the decoder's allowance, so a long input is only rewritten."""
    if len(data) < _LONGEST_DRAWN:
        decode(data)
    else:
        simplify_styles(root := parse_svg(data))
        expected_seconds(root, len(data), 1)
        replace_html_labels(root)


def _page() -> str:
    lines = edge("order", "item", "endArrow=block;exitX=1;exitY=0.5", "has 1") + edge((300, 146), "item")
    labels = shape("m", "0..n", (0.9, 0, 0, 0), "edgeLabel", "from order") + shape("t", "1", (205, 120, 9, 9), "text")
    wrapped = '<object id="o" label="%a%" a="b" placeholders="1"><mxCell parent="order" vertex="1"/></object>'
    cells = f'<mxCell id="0"/><mxCell id="1" parent="0"/>{ORDER}{ITEM}{lines}{labels}{wrapped}'
    return f'<mxfile scale="1" border="0"><diagram><mxGraphModel><root>{cells}</root></mxGraphModel></diagram></mxfile>'


def _carriers() -> list[bytes]:
    files = [svg("<?plantuml-src SoWkIImgAStDuKhEIImkLd3aSaZDIm7o0G00?>"), svg("", 'content="&lt;mxfile&gt;"')]
    for keyword, source in (("plantuml", "@startuml\nclass A\n@enduml"), ("mxfile", _page())):
        for add in (PngInfo.add_text, PngInfo.add_itxt):
            for is_zipped in (False, True):
                add(info := PngInfo(), keyword, source, zip=is_zipped)
                files.append(encoded(Image.new("1", (400, 90)), pnginfo=info))
    return files


def _read_carrier(data: bytes) -> None:
    carried_text(data)
    model_from_source(data, "png" if data.startswith(b"\x89PNG") else "svg")


def _read_plantuml(source: str) -> None:
    plantuml_text(source)
    if model := model_in("plantuml", source):
        write_all(model)


def _read_drawio(source: str) -> None:
    drawio_text(source)
    if model := model_in("mxfile", quote(source), (400, 90)):
        write_all(model)


def _scripts() -> list[str | bytes]:
    return [*in_examples("*.puml"), *in_tests("reader/test_sources.py", "reader/sources/test_plantuml_models.py")]


def _thumbnail(image_format: str) -> bytes:
    return bytes(encoded(opened(CLASSES).resize((70, 40)).convert("L"), image_format))


def _pdfs() -> list[bytes]:
    rl_config.pageCompression = 0
    pages = [[Heading("Design"), class_diagram(), "Figure 1: Orders", PROSE], [_thumbnail("PNG"), _thumbnail("JPEG")]]
    return [pdf_with([page]) for page in pages]


@cache
def _office_files(make: Callable[..., bytes]) -> dict[str, bytes]:
    page = [Heading("Design"), Described(_thumbnail("PNG"), "Orders"), "Figure 1: Orders"]
    with zipfile.ZipFile(io.BytesIO(make([page, page]))) as archive:
        unread = ("theme", "Layout", "Master", "docProps", "WithEffects", "custom", "printer")
        files = {name: archive.read(name) for name in archive.namelist() if not any(each in name for each in unread)}
    return files | {
        "word/styles.xml": b'<styles><style xmlns:w="w" w:styleId="H"><name w:val="heading"/></style></styles>'
    }


def _zipped(files: dict[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def _office(make: Callable[..., bytes], *names: str) -> Target:
    """The input is some of an archive's files, parted by form feeds."""
    return Target(
        lambda data: pictures_in(_zipped(_office_files(make) | dict(zip(names, data.split(b"\f"), strict=False)))),
        lambda: [b"\f".join(_office_files(make)[name] for name in names)],
    )


TARGETS = {
    "embedded": Target(_read_carrier, _carriers),
    "png": Target(decode, lambda: _carriers()[2:]),
    "svg": Target(_read_svg, _svgs),
    "svg-text": Target(carried_text, lambda: [*_svgs(), *in_examples("*.svg")]),
    "plantuml": Target(of_text(_read_plantuml), _scripts),
    "drawio": Target(of_text(_read_drawio), lambda: [_page()]),
    "pdf": Target(pictures_in, _pdfs),
    "zip": Target(pictures_in, lambda: [_zipped(_office_files(docx_with), zipfile.ZIP_DEFLATED)]),
    "docx": _office(docx_with, "word/document.xml", "word/_rels/document.xml.rels", "word/styles.xml", "_rels/.rels"),
    "pptx": _office(pptx_with, "ppt/slides/slide1.xml", "ppt/slides/_rels/slide1.xml.rels", "ppt/presentation.xml"),
    "metafile": Target(unwrapped, lambda: [_EMF]),
}
