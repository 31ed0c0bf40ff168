"""The zip archive, read within limits. Nothing outside it is ever opened."""

import io
import posixpath
import zipfile
import zlib
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.documents import limits
from umlatlas.imaging.documents.part import PASSWORD_PROTECTED
from umlatlas.imaging.formats import MAX_BYTES

Element: TypeAlias = Any

_MOST_RUNS, _MOST_CHARACTERS = 1000, 2000
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)


@dataclass(frozen=True)
class Link:
    kind: str
    target: str


class Archive:
    def __init__(self, data: bytes) -> None:
        limits.check_count(data.count(b"PK\1\2"), limits.MAX_ZIP_ENTRIES, "files in the archive")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS as error:
            raise UnreadableImage("damaged document: the zip archive is cut short or corrupt") from error
        entries = self._zip.infolist()
        limits.check_bytes(sum(entry.file_size for entry in entries), limits.MAX_UNZIPPED_BYTES, "unzipped files")
        if any(entry.flag_bits & 1 for entry in entries):
            raise UnreadableImage(PASSWORD_PROTECTED)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}
        self._xml_bytes = self._xml_nodes = 0

    @property
    def markup_bytes(self) -> int:
        return sum(entry.file_size for name, entry in self._entries.items() if name.endswith((".xml", ".rels")))

    def read(self, name: str, most: int = MAX_BYTES) -> bytes:
        if (entry := self._entries.get(name)) is None:
            raise UnreadableImage(f"damaged document: {name} is missing")
        limits.check_bytes(entry.file_size, most, name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others expand without a bound
            raise UnreadableImage(f"damaged document: {name} is not compressed as Office does it")
        try:
            with self._zip.open(entry) as file:
                return file.read(entry.file_size)  # without a size, an entry that lies about its own expands in full
        except _ZIP_ERRORS as error:
            raise UnreadableImage(f"damaged document: {name} is corrupt") from error

    def xml(self, name: str) -> Element:
        text = self.read(name, limits.MAX_XML_BYTES)
        self._xml_bytes += len(text)
        self._xml_nodes += text.count(b"<") + text.count(b"=")
        limits.check_bytes(self._xml_bytes, limits.MAX_XML_BYTES, "XML")
        limits.check_count(self._xml_nodes, limits.MAX_XML_NODES, "XML tags and attributes")
        try:
            root = etree.fromstring(text, etree.XMLParser(resolve_entities=False, no_network=True))
        except etree.XMLSyntaxError as error:
            raise UnreadableImage(f"damaged document: {name} is not well-formed XML") from error
        if root.getroottree().docinfo.doctype:
            raise UnreadableImage(f"damaged document: {name} has a DTD, which Office forbids")
        return root

    def links(self, name: str) -> dict[str, Link]:
        """A file's relationships inside the archive, by id. Those of "" are the archive's own."""
        folder, file = posixpath.split(name)
        if (listing := posixpath.join(folder, "_rels", f"{file}.rels")) not in self._entries:
            return {}
        return {
            link.get("Id"): Link(
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip("/").lower(),
            )
            for link in self.xml(listing).iter("{*}Relationship")
            if link.get("TargetMode") != "External"
        }


def attribute(element: Element, name: str) -> str:
    """In any namespace, since strict and transitional files use different ones."""
    return next((str(value) for key, value in element.items() if key.endswith(f"}}{name}")), "")


def text_of(element: Element) -> str:
    """Its start, which is all that a caption or a heading needs."""
    pieces = islice(element.iter("{*}t", "{*}p", "{*}br", "{*}tab"), _MOST_RUNS)
    return "".join((piece.text or "") if piece.tag.endswith("}t") else " " for piece in pieces).strip()[
        :_MOST_CHARACTERS
    ]
