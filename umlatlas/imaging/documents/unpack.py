"""From a document's bytes to its pictures."""

import re
from collections.abc import Generator
from contextlib import closing

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents.limits import MAX_BYTES_OUT, MAX_PICTURES, check_bytes, check_count
from umlatlas.imaging.documents.office.read import parts_of_office_file
from umlatlas.imaging.documents.part import PASSWORD_PROTECTED, Part
from umlatlas.imaging.documents.pdf.read import parts_of_pdf
from umlatlas.imaging.formats import refuse_lookalike

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# The length of its owner's name, then the name, padded to 162 or 165 bytes.
_LOCK_FILE = re.compile(rb"[\0-\x36].{161}(.{3})?", re.DOTALL)


def pictures_in(data: bytes) -> list[Part]:
    """In page order, each distinct picture once."""
    kept: dict[bytes | Part, Part] = {}
    size = 0
    with closing(_parts(data)) as parts:
        for part in parts:
            if kept.setdefault(part.data or part, part) is part:
                size += len(part.data or b"")
                check_count(len(kept), MAX_PICTURES, "pictures")
                check_bytes(size, MAX_BYTES_OUT, "pictures")
    return list(kept.values())


def _parts(data: bytes) -> Generator[Part, None, None]:
    if data.startswith(b"PK\3\4"):
        return parts_of_office_file(data)
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise UnreadableImage(PASSWORD_PROTECTED)
        raise UnreadableImage("an old binary Office file (.doc, .ppt); save it as DOCX, PPTX or PDF")
    if not data.startswith(b"%PDF-"):
        refuse_lookalike(data, "a document")
        if _LOCK_FILE.fullmatch(data):
            raise UnreadableImage("an Office lock file, not a document")
    if b"%PDF-" in data[:1024]:
        return parts_of_pdf(data)
    raise UnreadableImage("not a PDF, DOCX or PPTX document")
