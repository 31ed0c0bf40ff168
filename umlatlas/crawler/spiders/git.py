"""A git repository at one commit."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from umlatlas.catalog.sightings import seen_again, update_source
from umlatlas.catalog.tables import Row
from umlatlas.crawler.git import Repository
from umlatlas.crawler.markdown import MAX_MARKDOWN_BYTES, Captions, is_markdown
from umlatlas.crawler.sources import Source
from umlatlas.crawler.spiders.tree import TreeSpider
from umlatlas.imaging.formats import MAX_BYTES, TOO_MANY_BYTES, has_image_name, printable
from umlatlas.pipelines.item import ImageItem


class GitSpider(TreeSpider):
    name = "git"
    sources_at_once = 4

    async def items(self, source: Source, row: Row) -> AsyncGenerator[ImageItem, None]:
        with TemporaryDirectory(prefix="umlatlas-") as scratch:
            repository = Repository(source, Path(scratch))
            commit, under = await repository.resolve()
            if commit is None:
                self.workspace.notes.append(f"{source.location} is an empty repository")
                return
            revision = f"{commit}:{under}"
            if row.revision == revision and self._is_unchanged(row.id, commit):
                return
            async with aclosing(self._images(repository, source, row.id, commit, under)) as images:
                async for item in images:
                    yield item
        if await self.all_stored(row.id):
            with self.workspace.catalog.writing() as connection:
                update_source(connection, row.id, revision=revision)

    def _is_unchanged(self, source_id: int, commit: str) -> bool:
        with self.workspace.catalog.writing() as connection:
            if not self.workspace.known.covers(connection, source_id, commit):
                return False
            number = seen_again(connection, source_id, commit)
        self.workspace.progress.found += number
        self.workspace.progress.done += number
        return True

    async def _images(
        self, repository: Repository, source: Source, source_id: int, commit: str, under: str
    ) -> AsyncGenerator[ImageItem, None]:
        image_paths, markdown_paths = defaultdict(list), defaultdict(list)
        for path, blob in (await repository.list_files(commit, under)).items():
            if has_image_name(name := printable(path)) or name == under:
                image_paths[blob].append(path)
            elif is_markdown(name):
                markdown_paths[blob].append(name)
        if not image_paths:
            return
        self.workspace.progress.found += sum(map(len, image_paths.values()))
        with self.workspace.catalog.reading() as connection:
            known = {blob: self.workspace.known.id_of_blob(connection, blob) for blob in image_paths}
        new = [blob for blob, image_id in known.items() if image_id is None]
        sizes = await repository.fetch({*new, *markdown_paths})

        captions = Captions()
        async for blob, markdown in repository.read([b for b in markdown_paths if sizes[b] <= MAX_MARKDOWN_BYTES]):
            for name in markdown_paths[blob]:
                await asyncio.to_thread(captions.read, name, markdown)

        def sightings(blob: str, **content: Any) -> list[ImageItem]:
            links = {printable(path): source.pinned_link(commit, path) for path in image_paths.pop(blob)}
            return [
                ImageItem(source_id=source_id, path=path, url=link, commit=commit, words=captions.of(path), **content)
                for path, link in links.items()
            ]

        async with aclosing(repository.read([blob for blob in new if sizes[blob] <= MAX_BYTES])) as contents:
            async for blob, data in contents:
                for item in sightings(blob, data=data):
                    yield item
        for blob in list(image_paths):
            for item in sightings(blob, image_id=known[blob], error=None if known[blob] else TOO_MANY_BYTES):
                yield item
