"""Windows metafiles. Their drawing commands are not played, but many only wrap a bitmap."""

import struct
from collections.abc import Iterator

from umlatlas.errors import UnreadableImage

_WMF = (b"\xd7\xcd\xc6\x9a", b"\1\0\x09\0", b"\2\0\x09\0")
_STRETCH_DIBITS = 81
_DRAWING = {*range(2, 9), *range(42, 48), 54, 55, 56, *range(83, 93)}  # curves, shapes, lines, text, polygons
_MOST_RECORDS = 200


def unwrapped(data: bytes) -> bytes:
    """The data itself, unless it is a metafile."""
    if data.startswith(_WMF):
        raise UnreadableImage("a WMF drawing, which cannot be read; export the document as PDF")
    if not (data.startswith(b"\1\0\0\0") and data[40:44] == b" EMF"):
        return data
    records = list(_records(data))
    bitmaps = [record for kind, record in records if kind == _STRETCH_DIBITS and len(record) > 80]
    if len(bitmaps) != 1 or len(records) == _MOST_RECORDS or any(kind in _DRAWING for kind, _ in records):
        raise UnreadableImage("an EMF drawing, which cannot be read; export the document as PDF")
    header_at, header_size, bits_at, bits_size = struct.unpack_from("<4I", bitmaps[0], 48)
    header, bits = bitmaps[0][header_at : header_at + header_size], bitmaps[0][bits_at : bits_at + bits_size]
    return struct.pack("<2sI4xI", b"BM", 14 + len(header) + len(bits), 14 + len(header)) + header + bits


def _records(emf: bytes) -> Iterator[tuple[int, memoryview]]:
    rest = memoryview(emf)
    for _ in range(_MOST_RECORDS):
        if len(rest) < 8:
            return
        kind, size = struct.unpack_from("<2I", rest)
        yield kind, rest[:size]
        rest = rest[size:]
