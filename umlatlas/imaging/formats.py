"""Which files are images: by name when deciding what to look at, by content once they are read."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from umlatlas import layout
from umlatlas.errors import UnreadableImage

MAX_BYTES = 100 * 2**20
MAX_PIXELS = 200_000_000
MAX_PIXELS_THROUGH_PILLOW = 110_000_000
"""Lower, since it holds a WebP four times over, and all the coefficients of a progressive JPEG."""
TOO_MANY_BYTES = f"the file is larger than {MAX_BYTES // 2**20} MiB"

EXTENSIONS = {"png": "png", "jpeg": "jpg", "gif": "gif", "tiff": "tiff", "bmp": "bmp", "webp": "webp", "svg": "svg"}

_IMAGE_NAME = re.compile(r"\.(a?png|jpe?g|jpe|jfif|gif|tiff?|bmp|webp|svg)\Z", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(r"\.(pdf|docx|pptx)\Z", re.IGNORECASE)
_SIGNATURES = {
    "png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "jpeg": re.compile(rb"\xff\xd8\xff"),
    "gif": re.compile(rb"GIF8[79]a"),
    "tiff": re.compile(rb"II[*+]\0|MM\0[*+]"),
    "bmp": re.compile(rb"BM.{12}[\x0c-\x7c]\0\0\0", re.DOTALL),
    "webp": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
}
_LOOKALIKES = {
    "the file is empty": re.compile(rb"\Z"),
    "a Git LFS pointer, not the {kind} itself": re.compile(rb"version https://git-lfs"),
    "macOS metadata, not {a_kind}": re.compile(rb"\0\x05\x16\x07"),
    "a web page, not {a_kind}": re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE),
}
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<|\xff\xfe<\0|\xfe\xff\0<")


def has_image_name(name: str) -> bool:
    return _IMAGE_NAME.search(name) is not None


def has_document_name(name: str) -> bool:
    return _DOCUMENT_NAME.search(name) is not None


def is_document(name: str, data: bytes) -> bool:
    return has_document_name(name) or data.startswith((b"%PDF-", b"PK\x03\x04"))


def format_of(data: bytes) -> str:
    for name, signature in _SIGNATURES.items():
        if signature.match(data):
            return name
    refuse_lookalike(data, "an image")
    if _MARKUP.match(data):
        return "svg"
    raise UnreadableImage("not a PNG, JPEG, GIF, TIFF, BMP, WebP or SVG image")


def refuse_lookalike(data: bytes, a_kind: str) -> None:
    """What often goes by the name of a picture or a document."""
    for reason, signature in _LOOKALIKES.items():
        if signature.match(data):
            raise UnreadableImage(reason.format(a_kind=a_kind, kind=a_kind.split()[1]))


def check_pixels(width: int, height: int, most: int = MAX_PIXELS) -> None:
    if width * height > most:
        raise UnreadableImage(f"{width} x {height} is more than {most // 10**6} megapixels; scale it down")


def png_chunks(png: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each chunk's kind, and the whole chunk with its length and checksum."""
    at = 8
    while at + 8 <= len(png):
        end = at + int.from_bytes(png[at : at + 4]) + 12
        yield (kind := png[at + 4 : at + 8]), memoryview(png)[at:end]
        at = len(png) if kind == b"IEND" else end


def read_image_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UnreadableImage(TOO_MANY_BYTES)
        if not path.is_file():
            raise UnreadableImage("not a regular file")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImage(f"cannot be read: {error.strerror}") from error


def git_object_id(data: bytes, kind: bytes = b"blob") -> str:
    return hashlib.sha1(b"%b %d\0%b" % (kind, len(data), data), usedforsecurity=False).hexdigest()


def files_under(folder: Path, on_error: Callable[[OSError], object]) -> Iterator[Path]:
    """Regular files and links to them, in name order, outside `.git` and any atlas."""
    for parent, folders, files in os.walk(folder, onerror=on_error):
        own = (layout.FILES, layout.SCRATCH, layout.COPIES) if layout.CATALOG in files or layout.INDEX in files else ()
        folders[:] = sorted(name for name in folders if name != ".git" and name not in own)
        paths = (Path(parent, name) for name in sorted(files))
        yield from (path for path in paths if path.is_file())


def printable(path: str | bytes | Path) -> str:
    """A name that is not UTF-8 cannot go into SQL or JSON, so its odd bytes are spelled out."""
    return os.fsencode(path).decode(errors="backslashreplace")
