"""Inputs of a given size, and small ones that stand for something enormous."""

import base64
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Iterable, Mapping

from PIL import Image

from tests.imaging.test_svg import svg
from tests.support import CLASSES, encoded

MIB = 2**20
_PAGE = 'width="2048" height="2048"'
_SQUARE = '<rect width="9" height="9"/>'


def deflated(piece: bytes, times: int) -> bytes:
    """A zlib stream of very many pieces, for the work of packing one. Its checksum is that of all of them."""
    packer, checksum = zlib.compressobj(wbits=-zlib.MAX_WBITS), 1
    block = packer.compress(piece) + packer.flush(zlib.Z_FULL_FLUSH)
    for _ in range(times):
        checksum = zlib.adler32(piece, checksum)
    return b"x\x9c" + block * times + packer.flush() + checksum.to_bytes(4)


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def png_of_bytes(size: int, mark: bytes = b"\0") -> bytes:
    return CLASSES.ljust(size, mark)


def png_of_pixels(count: int, width: int = 20_000) -> bytes:
    """Half transparent, which costs most. The count is rounded up to whole rows."""
    height = -(-count // width)
    header = _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, 6, 0, 0, 0))
    rows = deflated(b"\0" + b"\x10\x20\x30\x80" * width, height)
    return CLASSES[:8] + header + _chunk(b"IDAT", rows) + _chunk(b"IEND", b"")


def photograph_of_pixels(image_format: str, count: int, width: int = 11_000) -> bytes:
    """In the variants that cost most to decode."""
    options = {"JPEG": {"progressive": True, "subsampling": 0}, "WEBP": {"lossless": True, "method": 0}}[image_format]
    return encoded(Image.new("RGB", (width, -(-count // width)), "red"), image_format, **options)


def png_with_source(size: int) -> bytes:
    header_end = 33
    source = _chunk(b"zTXt", b"plantuml\0\0" + deflated(b"class A\n" * (MIB // 8), size // MIB))
    return CLASSES[:header_end] + source + CLASSES[header_end:]


def svg_of_elements(count: int) -> bytes:
    return svg(_SQUARE * (count - 1))


def svg_of_depth(depth: int) -> bytes:
    return svg("<g>" * (depth - 2) + _SQUARE + "</g>" * (depth - 2))


def svg_of_seconds(seconds: int) -> bytes:
    """A little under that, by the estimate: a group counts 20 µs each time that it is used."""
    return svg(f'<g id="a">{_SQUARE}{"<g/>" * 997}</g>' + '<use href="#a"/>' * (49 * seconds))


def _tenfold(first: str, level: str, member: str, last: str) -> bytes:
    """Nine levels, each of ten members that refer to the level before."""
    levels = (level.format(number + 1, member.format(number) * 10) for number in range(9))
    return svg(f"<defs>{first}{''.join(levels)}</defs>{last}", _PAGE)


def svg_bombs() -> dict[str, bytes]:
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    pattern = '<pattern id="n{}" width="9" height="9" patternUnits="userSpaceOnUse">{}</pattern>'
    filled, marked = '<rect width="9" height="9" fill="url(#n{})"/>', '<path d="M0 0h9" marker-end="url(#n{})"/>'
    dashes = '<path d="M0 0L2048 2048L0 2048" stroke="red" stroke-width="900" stroke-dasharray="0.01"/>'
    colours = '<filter id="f"><feColorMatrix/></filter>' + '<rect width="2048" height="2048" filter="url(#f)"/>' * 9
    return {
        "entities": svg("<text>&e9;</text>", prolog=f'<!DOCTYPE svg [<!ENTITY e0 "ha">{entities}]>'),
        "use": _tenfold('<g id="n0"/>', '<g id="n{}">{}</g>', '<use href="#n{}"/>', '<use href="#n9"/>'),
        "patterns": _tenfold(pattern.format(0, _SQUARE), pattern, filled, filled.format(9)),
        "markers": _tenfold('<marker id="n0"/>', '<marker id="n{}">{}</marker>', marked, marked.format(9)),
        "dashes": svg(dashes * 200, _PAGE),
        "filters": svg(colours, _PAGE),
        "a PNG inside": _showing(png_of_pixels(900_000_000), "png"),
        "an SVG inside": _showing(svg(dashes * 200, _PAGE), "svg+xml"),
    }


def _showing(picture: bytes, kind: str) -> bytes:
    return svg(
        f'<image width="200" height="100" href="data:image/{kind};base64,{base64.b64encode(picture).decode()}"/>'
    )


def pdf(objects: Iterable[bytes], catalog: bytes = b"") -> bytes:
    """The objects are numbered from 2, which is the tree of pages."""
    file, places = bytearray(b"%PDF-1.7\n"), []
    for number, content in enumerate([b"<</Type/Catalog/Pages 2 0 R%b>>" % catalog, *objects], 1):
        places.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    table = b"xref\n0 %d\n0000000000 65535 f \n%b" % (len(places) + 1, b"".join(places))
    return (
        bytes(file) + table + b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (len(places) + 1, len(file))
    )


def stream(data: bytes, keys: bytes = b"") -> bytes:
    return b"<</Length %d%b>>\nstream\n%b\nendstream" % (len(data), keys, data)


def one_page(contents: bytes, *others: bytes, keys: bytes = b"", catalog: bytes = b"") -> bytes:
    """The others are numbered from 5, and the first of them is `/X`."""
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</XObject<</X 5 0 R>>>>%b>>"
    return pdf([b"<</Type/Pages/Count 1/Kids[3 0 R]>>", page % keys, contents, *others], catalog)


def pdf_of_pages(count: int) -> bytes:
    kids = b" ".join(b"%d 0 R" % (3 + number) for number in range(count))
    page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]>>"
    return pdf([b"<</Type/Pages/Count %d/Kids[%b]>>" % (count, kids), *[page] * count])


def pdf_of_objects(count: int) -> bytes:
    return one_page(stream(b"99 99 9 9 re S\n" * count))


def pdf_of_pixels(count: int, width: int = 20_000) -> bytes:
    height = -(-count // width)
    keys = b"/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/FlateDecode"
    image = stream(deflated(b"\x10\x20\x30" * width, height), keys % (width, height))
    return one_page(stream(b"400 0 0 200 99 99 cm /X Do"), image)


def pdf_bombs() -> dict[str, bytes]:
    keys = b"/Subtype/Form/BBox[0 0 99 99]/Resources<</XObject<</X %d 0 R>>>>"
    forms = [stream(b"/X Do " * 10, keys % (6 + level)) for level in range(9)]
    twice_packed = zlib.compress(deflated(b"0 0 9 9 re S\n" * (MIB // 13), 900))
    return {
        "forms": one_page(stream(b"/X Do"), *forms, stream(b"0 0 9 9 re S", keys % 5)),
        "a stream": one_page(stream(twice_packed, b"/Filter[/FlateDecode/FlateDecode]")),
    }


def office_file(pictures: Mapping[str, bytes], body: bytes = b"", others: Mapping[str, bytes] | None = None) -> bytes:
    """A DOCX of three files besides the pictures and the others."""
    links = "".join(f'<Relationship Id="{at}" Target="{name}"/>' for at, name in enumerate(pictures))
    shown = "".join(f'<p><blip r:embed="{at}"/></p>' for at in range(len(pictures)))
    files = {
        "_rels/.rels": b'<a><Relationship Type="/officeDocument" Target="a.xml"/></a>',
        "_rels/a.xml.rels": f"<a>{links}</a>".encode(),
        "a.xml": b'<document xmlns:r="r">%b%b</document>' % (shown.encode(), body),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in (files | dict(pictures) | dict(others or {})).items():
            archive.writestr(name, content)
    return file.getvalue()


def docx_of_files(count: int) -> bytes:
    return office_file({}, others=dict.fromkeys(map(str, range(count - 3)), b""))


def docx_of_unzipped(mebibytes: int) -> bytes:
    """A little under that, like those below."""
    return office_file({}, others=dict.fromkeys(map(str, range(mebibytes)), bytes(MIB - 1)))


def docx_of_xml(mebibytes: int) -> bytes:
    return office_file({}, (b"<t>%b</t>" % (b"a" * (MIB - 20))) * mebibytes)


def docx_of_tags(thousands: int) -> bytes:
    return office_file({}, b'<b c="d" e="f" g="h"/>' * (250 * thousands - 10))


def docx_of_pictures(count: int) -> bytes:
    return office_file({f"{number}.png": png_of_pixels(1, 1) + b"%d" % number for number in range(count)})


def docx_of_picture_bytes(mebibytes: int) -> bytes:
    return office_file({f"{number}.png": png_of_bytes(mebibytes * MIB // 4, b"%d" % number) for number in range(4)})


def page_of_bytes(size: int) -> bytes:
    return b"<html><p>".ljust(size, b"a")


def sitemap_of_bytes(size: int) -> bytes:
    entry = b"<url><loc>elsewhere/%b</loc></url>" % (b"a" * 1000)
    return gzip.compress((b"<urlset>" + entry * (size // len(entry) - 1)).ljust(size - 9) + b"</urlset>", 1)


def sitemap_of_tags(count: int) -> bytes:
    return b"<urlset>" + b'<a b="c"/>' * ((count - 2) // 2) + b"<a/>" * (count % 2) + b"</urlset>"
