"""A local folder, or one file."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from os.path import exists, lexists
from pathlib import Path

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.places import remembered_at
from umlatlas.catalog.tables import Row
from umlatlas.crawler.concurrency import drain
from umlatlas.crawler.ledger import Postponed, Visit
from umlatlas.crawler.markdown import MAX_MARKDOWN_BYTES, Captions, is_markdown
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.errors import UnreadableImage, UnreadableSource
from umlatlas.imaging.formats import files_under, has_document_name, has_image_name, printable, read_image_file
from umlatlas.pipelines.item import ImageItem


class FolderSpider(AtlasSpider):
    name = "folder"
    kinds = ("folder",)

    async def read(self, visit: Visit) -> None:
        location = Path(visit.source.location)
        # Not "missing", which would mark its images as gone: a disk may be unmounted.
        if not exists(location):  # noqa: PTH110  (Path's raises for a name that is too long)
            raise UnreadableSource("no such file or folder (a web address starts with https://)")
        closed_folders: list[OSError] = []
        if location.is_dir():
            root, (files, captions) = location, await asyncio.to_thread(self._survey, visit, closed_folders)
        else:
            root, files, captions = location.parent, [location], Captions()
        self.workspace.progress.found += len(files)
        checkout_of = _checkouts(location, self.workspace.settings.data.resolve())

        async def take(file: Path, url: str, before: Row | None) -> None:
            if self.ledger.outcome:
                raise Postponed
            path = printable(file.relative_to(root).as_posix())
            item = ImageItem(source_id=visit.source_id, path=path, url=url, words=captions.of(path))
            item.checkout = checkout_of(file.parent)
            await self.submit(visit, self._filled(item, file, before))

        for batch in in_batches(files):
            urls = [file.as_uri() for file in batch]
            with self.workspace.catalog.reading() as connection:
                held = remembered_at(connection, urls)
            waiting = deque(zip(batch, urls, map(held.get, urls), strict=True))
            await drain(waiting, lambda each: take(*each), self.workspace.settings.workers)  # for the documents' sake
        if closed_folders:
            raise UnreadableSource("; ".join(f"{printable(e.filename)}: {e.strerror}" for e in closed_folders[:5]))
        visit.is_complete = True

    def _filled(self, item: ImageItem, file: Path, before: Row | None) -> ImageItem:
        with suppress(OSError):  # reading it, below, names the cause
            status = file.stat()
            item.version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if before and before.version == item.version:
            with self.workspace.catalog.reading() as connection:
                if self.workspace.known.has(connection, before.content_id):
                    item.image_id = before.content_id
                    return item
        try:
            item.data = read_image_file(file)
        except UnreadableImage as error:
            item.error = str(error)
        return item

    def _survey(self, visit: Visit, closed_folders: list[OSError]) -> tuple[list[Path], Captions]:
        folder = Path(visit.source.location)
        images, captions, leading_out = [], Captions(), 0
        for file in files_under(folder, closed_folders.append):
            # A link in a downloaded folder could otherwise pull any local picture into an export.
            if file.is_symlink() and not file.resolve().is_relative_to(folder):
                leading_out += has_image_name(file.name)
            elif has_image_name(file.name) or has_document_name(file.name):
                images.append(file)
            elif is_markdown(file.name):
                with suppress(OSError), file.open("rb") as markdown:  # without it the images only lack some words
                    captions.read(printable(file.relative_to(folder).as_posix()), markdown.read(MAX_MARKDOWN_BYTES))
        if leading_out:
            outside = f"links to images outside {printable(folder)}"
            visit.note(f"{outside} were not followed ({leading_out}); name their folder too")
        return images, captions


def _checkouts(named: Path, atlas: Path) -> Callable[[Path], str | None]:
    """Finds the git clone that holds a folder. One around both the source and the atlas is the user's own project."""

    @cache
    def checkout_of(folder: Path) -> str | None:
        if folder == folder.parent or (folder in named.parents and atlas.is_relative_to(folder)):
            return None
        return printable(folder) if lexists(folder / ".git") else checkout_of(folder.parent)

    return checkout_of
