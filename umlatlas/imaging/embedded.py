"""The sources that drawing tools embed in the pictures they write."""

import base64
import binascii
import html
import re
import string
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import AnyStr, Literal
from urllib.parse import unquote

from umlatlas.imaging.formats import png_chunks

MAX_SOURCE_BYTES = 16 * 2**20
_PLANTUML_DIGITS = str.maketrans(
    f"{string.digits}{string.ascii_uppercase}{string.ascii_lowercase}-_",
    f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/",
)
_PACKED_PLANTUML = re.compile(r"(?:SRC=\[|<\?plantuml-src )((?:- (?=-)|[\w-])++)")  # a comment spells -- as - -
_PLAIN_PLANTUML = re.compile(r"<!--[^@<>]{0,80}(@start[a-z]+)")
_MERMAID_KIND = re.compile(r'aria-roledescription="([\w-]+)"')
_DRAWIO_CONTENT = re.compile(r'\scontent="(&lt;mxfile[^"]*)"')
_PACKED_PAGE = re.compile(r"(?<=>)[A-Za-z0-9+/=]{20,}(?=</diagram>)")


@dataclass(frozen=True)
class EmbeddedSource:
    tool: Literal["plantuml", "drawio", "mermaid"]
    text: str
    """Mermaid embeds only the kind of diagram."""


def embedded_source(data: bytes, image_format: str) -> EmbeddedSource | None:
    """None also where the source is damaged or too long, since the picture may still be whole."""
    with suppress(zlib.error, binascii.Error, ValueError):
        if image_format in ("png", "svg"):
            return next(_in_png(data) if image_format == "png" else _in_svg(data.decode(errors="replace")), None)
    return None


def _in_png(png: bytes) -> Iterator[EmbeddedSource]:
    for kind, chunk in png_chunks(png):
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            keyword, _, rest = bytes(chunk[8:-4]).partition(b"\0")
            if keyword == b"plantuml":
                yield EmbeddedSource("plantuml", _chunk_text(kind, rest))
            elif keyword in (b"mxfile", b"mxGraphModel"):
                yield _drawio(unquote(unquote(_chunk_text(kind, rest))))


def _chunk_text(kind: bytes, rest: bytes) -> str:
    if kind == b"zTXt":
        has_zlib_header = rest[1:2] == b"x"  # draw.io leaves it out
        return _inflated(rest[1:], zlib.MAX_WBITS if has_zlib_header else -zlib.MAX_WBITS)
    if kind == b"iTXt":
        text = rest[2:].split(b"\0", 2)[-1]
        return _inflated(text, zlib.MAX_WBITS) if rest[:1] == b"\1" else _within_limit(text).decode(errors="replace")
    return _within_limit(rest).decode("latin-1")


def _in_svg(svg: str) -> Iterator[EmbeddedSource]:
    if found := _PACKED_PLANTUML.search(svg):
        digits = found[1].replace(" ", "").translate(_PLANTUML_DIGITS)
        yield EmbeddedSource("plantuml", _inflated(base64.b64decode(f"{digits}==")))
    elif found := _PLAIN_PLANTUML.search(svg):
        yield EmbeddedSource("plantuml", _within_limit(svg[found.start(1) :].partition("-->")[0]).replace("- -", "--"))
    elif found := _DRAWIO_CONTENT.search(svg):
        yield _drawio(html.unescape(_within_limit(found[1])))
    elif found := _MERMAID_KIND.search(svg):
        yield EmbeddedSource("mermaid", found[1])


def _drawio(mxfile: str) -> EmbeddedSource:
    """The first page only. A file holds all of them, and does not say which one it shows."""
    first_page = "".join(mxfile.partition("</diagram>")[:2])
    unpacked = _PACKED_PAGE.sub(lambda packed: unquote(_inflated(base64.b64decode(packed[0]))), first_page, count=1)
    return EmbeddedSource("drawio", unpacked)


def _inflated(packed: bytes, window_bits: int = -zlib.MAX_WBITS) -> str:
    data = zlib.decompressobj(window_bits).decompress(packed, MAX_SOURCE_BYTES + 1)
    return _within_limit(data).decode(errors="replace")


def _within_limit(source: AnyStr) -> AnyStr:
    if len(source) > MAX_SOURCE_BYTES:
        raise ValueError
    return source
