"""From an Office file to its pictures."""

from collections.abc import Generator, Iterator

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.allowance import allowance
from umlatlas.imaging.documents.limits import MAX_PICTURES, check_count
from umlatlas.imaging.documents.office.archive import Archive
from umlatlas.imaging.documents.office.metafile import unwrapped
from umlatlas.imaging.documents.office.placed import Placed
from umlatlas.imaging.documents.office.slides import placed_in_presentation
from umlatlas.imaging.documents.office.word import placed_in_document
from umlatlas.imaging.documents.part import Part
from umlatlas.imaging.formats import format_of

_SECONDS_A_BYTE = 0.3e-6
_READERS = {"document": placed_in_document, "presentation": placed_in_presentation}


def parts_of_office_file(data: bytes) -> Generator[Part, None, None]:
    archive = Archive(data)
    first: dict[str, Placed] = {}
    with allowance(_SECONDS_A_BYTE * archive.markup_bytes):
        for placed in _placed(archive):
            if placed.files:
                first.setdefault(placed.files[0], placed)
                check_count(len(first), MAX_PICTURES, "pictures")
    for placed in first.values():
        yield _part(archive, placed)


def _placed(archive: Archive) -> Iterator[Placed]:
    for link in archive.links("").values():
        if link.kind == "officeDocument":
            root = archive.xml(link.target)
            if read := _READERS.get(root.tag.rpartition("}")[2]):
                return read(archive, root, archive.links(link.target))
    raise UnreadableImage("a zip archive, but not a DOCX or PPTX document")


def _part(archive: Archive, placed: Placed) -> Part:
    for name in placed.files:
        try:
            data = unwrapped(archive.read(name))
            format_of(data)
        except UnreadableImage as error:
            cause = f"{name.rpartition('/')[2]}: {error}"
        else:
            return Part(placed.page, placed.words, data)
    return Part(placed.page, placed.words, None, cause)
