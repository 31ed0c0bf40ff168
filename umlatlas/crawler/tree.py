"""Reading one commit: its Markdown and licence first, then the images and documents that the atlas lacks."""

import asyncio
import re
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Collection
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

from umlatlas.crawler import lfs
from umlatlas.crawler.concurrency import drain
from umlatlas.crawler.downloads import DownloadFailed
from umlatlas.crawler.ledger import Visit
from umlatlas.crawler.licences import Licences, folders_above, is_licence_file
from umlatlas.crawler.markdown import MAX_MARKDOWN_BYTES, Captions, is_markdown, is_vendored
from umlatlas.crawler.remote import Remote
from umlatlas.crawler.sources import MAX_ADDRESS
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.imaging.formats import MAX_BYTES, TOO_MANY_BYTES, has_document_name, has_image_name, printable
from umlatlas.pipelines.item import ImageItem

NO_SUCH_FILE = "the repository has no such file"
MOST_OUTSIDE_IMAGES = 2000
_BLOBS_IN_A_FETCH = 5000
_DOWNLOADS_AT_ONCE = 8


class Tree:
    def __init__(self, spider: AtlasSpider, visit: Visit, remote: Remote, commit: str, is_head: bool) -> None:
        self._spider, self._visit, self._remote, self._commit = spider, visit, remote, commit
        self._workspace, self._captions = spider.workspace, Captions()
        self._pictures: dict[str, list[bytes]] = defaultdict(list)
        self.licences = Licences()
        self._unstated_licence = None if is_head else ""  # GitHub speaks only of the default branch as it is now
        self._texts: dict[str, list[str]] = defaultdict(list)

    async def survey(self, wanted: Collection[str]) -> set[str]:
        """Returns those of the wanted files and folders that are not there. The empty path is the whole tree."""
        absent, licence_files = set(wanted) - {""}, []
        for path, blob in await self._remote.repository.files(self._commit):
            if len((name := printable(path)).encode()) > MAX_ADDRESS:
                continue
            is_wanted = "" in wanted
            if len(wanted) > is_wanted and (named := {each for each in (name, *folders_above(name)) if each in wanted}):
                is_wanted = True
                absent -= named
            is_picture = has_image_name(name) or has_document_name(name) or (name in wanted and "." not in name)
            if is_wanted and is_picture:
                self._pictures[blob].append(path)
            elif is_licence_file(name) and not is_picture:
                licence_files.append((name, blob))
            elif is_wanted and is_markdown(name) and not is_vendored(name):
                self._texts[blob].append(name)
        folders = {
            each for paths in self._pictures.values() for path in paths for each in folders_above(printable(path))
        }
        for name, blob in licence_files:
            if "/" not in name or next(folders_above(name)) in folders:
                self._texts[blob].append(name)
        return absent

    async def read(self) -> None:
        self._workspace.progress.found += sum(map(len, self._pictures.values()))
        known, pointers = self._known(), dict[str, lfs.Pointer]()
        blobs = list(dict.fromkeys((*self._texts, *(blob for blob in self._pictures if blob not in known))))
        paths = {printable(path) for paths in self._pictures.values() for path in paths}
        async with aclosing(self._contents(blobs)) as contents:
            async for blob, data in contents:
                for name in self._texts.get(blob, ()):
                    await self._read_text(name, data or b"", paths)
                if blob in self._pictures and blob not in known:
                    if data and (pointer := lfs.pointer_in(data)):
                        pointers[blob] = pointer
                    else:
                        await self._submit(blob, data=data, error=TOO_MANY_BYTES if data is None else None)
        for blob, content_id in known.items():
            await self._submit(blob, image_id=content_id)
        await self._read_pointers(pointers)
        await take_outside_images(self._spider, self._visit, self._outside_images())

    async def report_absent(self, path: str) -> None:
        self._workspace.progress.found += 1
        await self._spider.submit(self._visit, self._item(path.encode(), error=NO_SUCH_FILE))

    def _known(self) -> dict[str, str]:
        known, blobs, found = self._workspace.known, list(self._pictures), dict[str, str]()
        with self._workspace.catalog.reading() as connection:
            for start in range(0, len(blobs), _BLOBS_IN_A_FETCH):
                found |= known.images_of_blobs(connection, blobs[start : start + _BLOBS_IN_A_FETCH])
            for blob, paths in self._pictures.items():
                if has_document_name(printable(paths[0])) and (document := known.document_of_blob(connection, blob)):
                    found[blob] = document
        return found

    async def _contents(self, blobs: list[str]) -> AsyncGenerator[tuple[str, bytes | None], None]:
        repository = self._remote.repository
        for start in range(0, len(blobs), _BLOBS_IN_A_FETCH):
            batch = blobs[start : start + _BLOBS_IN_A_FETCH]
            await self._remote.ask(partial(repository.fetch_blobs, batch))
            async with aclosing(repository.read(batch)) as contents:
                async for content in contents:
                    yield content

    async def _read_text(self, name: str, data: bytes, picture_paths: set[str]) -> None:
        if is_licence_file(name):
            self.licences.read(name, data)
        elif len(data) > MAX_MARKDOWN_BYTES:
            self._visit.note(f"{name} is over {MAX_MARKDOWN_BYTES // 2**20} MiB, so its captions were not read")
        else:
            for address in await asyncio.to_thread(self._captions.read, name, data):
                if own_path := self._own_path(address, picture_paths):
                    self._captions.move_inside(address, own_path)

    def _own_path(self, address: str, picture_paths: set[str]) -> str | None:
        """READMEs often name their own files in full, as HOST/OWNER/NAME/blob/BRANCH/PATH or the like."""
        own_name = urlsplit(self._visit.source.location).path.lower().removesuffix(".git").split("/")[-2:]
        steps = unquote(urlsplit(address).path).split("/")[1:]
        if [step.lower() for step in steps[:2]] != own_name:
            return None
        return next(
            (path for start in range(3, len(steps)) if (path := "/".join(steps[start:])) in picture_paths), None
        )

    def _outside_images(self) -> list[ImageItem]:
        outside = list(self._captions.outside.items())
        if len(outside) > MOST_OUTSIDE_IMAGES:
            location = self._visit.source.location
            self._visit.note(
                f"{location} shows {len(outside):,} images from elsewhere; {MOST_OUTSIDE_IMAGES:,} were taken"
            )
        return [
            ImageItem(
                source_id=self._visit.source_id,
                path=address,
                url=_as_a_file(address),
                page_url=self._visit.source.pinned_link(self._commit, markdown),
                commit=self._commit,
                words=self._captions.of(address),
            )
            for address, markdown in outside[:MOST_OUTSIDE_IMAGES]
        ]

    async def _read_pointers(self, pointers: dict[str, lfs.Pointer]) -> None:
        wanted = []
        for blob, pointer in pointers.items():
            with self._workspace.catalog.reading() as connection:
                is_known = self._workspace.known.has(connection, pointer.oid)
            if is_known:
                await self._submit(blob, image_id=pointer.oid)
            elif pointer.size > MAX_BYTES or not self._workspace.settings.lfs:
                await self._submit(blob, error=TOO_MANY_BYTES if pointer.size > MAX_BYTES else lfs.NOT_ASKED_FOR)
            else:
                wanted.append(blob)
        for start in range(0, len(wanted), lfs.MOST_IN_A_BATCH):
            batch = {blob: pointers[blob] for blob in wanted[start : start + lfs.MOST_IN_A_BATCH]}
            located = await lfs.locate(list(batch.values()), self._remote.repository, self._spider.downloads)
            for blob, pointer in batch.items():
                try:
                    await self._submit(
                        blob, data=await lfs.fetch(pointer, located[pointer.oid], self._spider.downloads)
                    )
                except DownloadFailed as error:
                    await self._submit(blob, error=f"Git LFS: {error}")

    async def _submit(self, blob: str, **content: Any) -> None:
        for path in self._pictures[blob]:
            await self._spider.submit(self._visit, self._item(path, **content))

    def _item(self, path: bytes, **content: Any) -> ImageItem:
        name, link = printable(path), self._visit.source.pinned_link(self._commit, path)
        place = {"source_id": self._visit.source_id, "path": name, "url": link, "commit": self._commit}
        licence = self.licences.of(name) or self._unstated_licence
        return ImageItem(**place, words=self._captions.of(name), licence=licence, **content)  # type: ignore[arg-type]


async def take_outside_images(spider: AtlasSpider, visit: Visit, items: list[ImageItem]) -> None:
    async def take(item: ImageItem) -> None:
        await spider.submit(visit, await spider.downloads.filled(item))

    spider.workspace.progress.found += len(items)
    await drain(deque(items), take, _DOWNLOADS_AT_ONCE)


def _as_a_file(address: str) -> str:
    """A /blob/ address is a web page, which GitHub itself swaps for the file when it shows Markdown."""
    page = r"https?://(?:www\.)?github\.com/([^/]+/[^/]+)/(?:blob|raw)/([^?]+).*"
    return re.sub(f"^{page}", r"https://raw.githubusercontent.com/\1/\2", address)
