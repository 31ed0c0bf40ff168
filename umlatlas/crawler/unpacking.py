"""A document becomes an item for each of its pictures before the pipelines see it."""

import asyncio
import hashlib
from dataclasses import replace

from umlatlas.catalog.places import record_document, remember
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.formats import git_object_id, is_document
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Workspace


async def pictures_of(item: ImageItem, workspace: Workspace) -> list[ImageItem]:
    """Anything else, a document that cannot be read included, stays the one item."""
    if item.error or (item.data is not None and not is_document(item.path, item.data)):
        return [item]
    content_id = item.image_id or hashlib.sha256(item.data or b"").hexdigest()
    with workspace.catalog.reading() as connection:
        known_parts = workspace.known.parts_of(connection, content_id)
        if known_parts is None and (item.data is None or workspace.known.has_image(connection, content_id)):
            return [item]
    if known_parts is None:
        return await _unpacked(item, item.data or b"", content_id, workspace)
    _remember(item, content_id, workspace)
    return [_picture(item, page, words, image_id=image_id) for image_id, page, words in known_parts]


async def _unpacked(item: ImageItem, data: bytes, document_id: str, workspace: Workspace) -> list[ImageItem]:
    try:
        parts = await asyncio.wrap_future(workspace.decoders.unpack(data))
    except UnreadableImage as error:  # a crash or a time-out, which may not happen again
        return [replace(item, data=None, error=str(error))]
    if isinstance(parts, str):
        return [replace(item, flaw=parts)]
    # A picture that cannot be had needs some content of its own, to be on record and not be sought again.
    contents = [part.data or f"{document_id} {number}".encode() for number, part in enumerate(parts)]
    listed = [
        (hashlib.sha256(each).hexdigest(), part.page, part.words) for each, part in zip(contents, parts, strict=True)
    ]
    with workspace.catalog.writing() as connection:
        record_document(connection, document_id, git_object_id(data), listed)
    _remember(item, document_id, workspace)
    return [
        _picture(item, part.page, part.words, data=content, flaw=part.error)
        for content, part in zip(contents, parts, strict=True)
    ]


def _remember(item: ImageItem, document_id: str, workspace: Workspace) -> None:
    if item.version is not None:
        with workspace.catalog.writing() as connection:
            remember(connection, item.url, item.version, content_id=document_id)


def _picture(
    document: ImageItem,
    page: int | None,
    words: str,
    image_id: str | None = None,
    data: bytes | None = None,
    flaw: str | None = None,
) -> ImageItem:
    opens_at_a_page = page and "#" not in document.url and document.path.lower().endswith(".pdf")
    url = f"{document.url}#page={page}" if opens_at_a_page else document.url
    words = "\n".join(filter(None, (words, document.words)))
    return replace(document, url=url, page=page, words=words, image_id=image_id, data=data, flaw=flaw, version=None)
