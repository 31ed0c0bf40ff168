"""A local folder, or one file."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from umlatlas.catalog.tables import Row
from umlatlas.crawler.markdown import MAX_MARKDOWN_BYTES, Captions, is_markdown
from umlatlas.crawler.sources import Source
from umlatlas.crawler.spiders.tree import TreeSpider
from umlatlas.errors import UnreadableImage, UnreadableSource
from umlatlas.imaging.formats import files_under, has_image_name, printable, read_image_file
from umlatlas.pipelines.item import ImageItem


class FolderSpider(TreeSpider):
    name = "folder"

    async def items(self, source: Source, row: Row) -> AsyncGenerator[ImageItem, None]:
        location = Path(source.location)
        if not location.exists():
            raise UnreadableSource("no such file or folder (a web address starts with https://)")
        closed_folders: list[OSError] = []
        if location.is_dir():
            root, (files, captions) = location, await asyncio.to_thread(self._survey, location, closed_folders)
        else:
            root, files, captions = location.parent, [location], Captions()
        self.workspace.progress.found += len(files)
        for file in files:
            path = printable(file.relative_to(root).as_posix())
            yield self._filled(ImageItem(source_id=row.id, path=path, url=file.as_uri(), words=captions.of(path)), file)
        if closed_folders:
            raise UnreadableSource("; ".join(f"{printable(e.filename)}: {e.strerror}" for e in closed_folders[:5]))

    def _filled(self, item: ImageItem, file: Path) -> ImageItem:
        with suppress(OSError):  # reading it, below, names the cause
            status = file.stat()
            item.version = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if before := self.reusable_sighting(item.source_id, item.path):
            item.image_id = before.image_id if before.version == item.version else None
        if item.image_id is None:
            try:
                item.data = read_image_file(file)
            except UnreadableImage as error:
                item.error = str(error)
        return item

    def _survey(self, folder: Path, closed_folders: list[OSError]) -> tuple[list[Path], Captions]:
        images, captions, leading_out = [], Captions(), 0
        for file in files_under(folder, closed_folders.append):
            # A link in a downloaded folder could otherwise pull any local picture into an export.
            if file.is_symlink() and not file.resolve().is_relative_to(folder):
                leading_out += has_image_name(file.name)
            elif has_image_name(file.name):
                images.append(file)
            elif is_markdown(file.name):
                with suppress(OSError), file.open("rb") as markdown:  # without it the images only lack some words
                    captions.read(printable(file.relative_to(folder).as_posix()), markdown.read(MAX_MARKDOWN_BYTES))
        if leading_out:
            note = (
                f"links to images outside {printable(folder)} were not followed ({leading_out}); name their folder too"
            )
            self.workspace.notes.append(note)
        return images, captions
