"""A git repository at one commit, or the parts of one that were named."""

import shutil
from collections import defaultdict
from functools import partial
from typing import Any

from umlatlas.catalog.sightings import seen_again
from umlatlas.crawler import lfs
from umlatlas.crawler.direct import DirectRepository, is_git_plain
from umlatlas.crawler.git import Repository
from umlatlas.crawler.ledger import Visit
from umlatlas.crawler.remote import Remote, Traffic
from umlatlas.crawler.sources import WHOLE, Kind
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.crawler.tree import NO_SUCH_FILE, Tree, take_outside_images
from umlatlas.crawler.waits import Waits
from umlatlas.errors import UnreadableSource
from umlatlas.imaging.formats import TOO_MANY_BYTES, has_document_name, has_image_name
from umlatlas.pipelines.item import ImageItem

_MOST_LOST_COMMITS = 20


class GitSpider(AtlasSpider):
    name = "git"
    kinds: tuple[Kind, ...] = ("git",)
    sources_at_once = 20  # most of which are waiting for their images to be stored

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._traffic = Traffic()

    async def read(self, visit: Visit) -> None:
        source, secret = visit.source, visit.source.secret(self.workspace.settings)
        location, scratch = source.location, self.ledger.scratch / str(visit.task.id)
        is_direct = source.repository and is_git_plain()
        repository = (
            DirectRepository(location, secret, scratch, self.downloads)
            if is_direct
            else Repository(location, secret, scratch)
        )
        remote = Remote(
            repository, Waits(self.workspace, self.ledger, location, bool(secret)), self.downloads, self._traffic
        )
        try:
            # With nothing to compare the commit to, asking for it first would only cost requests.
            is_first = source.repository and source.within == (WHOLE,) and not visit.revision
            head = await remote.ask(remote.repository.fetch_head) if is_first else None
            wanted = {head: {""}} if head else await self._wanted(visit, remote)
            revision = sorted(f"{commit}/{path}" for commit, paths in wanted.items() for path in paths)
            if revision != visit.revision or not await self._is_unchanged(visit, list(wanted)):
                await self._read_trees(visit, remote, wanted, has_trees=head is not None)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        visit.revision, visit.is_complete = revision, WHOLE in source.within

    async def _wanted(self, visit: Visit, remote: Remote) -> dict[str, set[str]]:
        """The paths to read at each commit."""
        wanted, unknown = defaultdict(set), set()
        for part, located in (await remote.ask(partial(remote.repository.resolve, visit.source.within))).items():
            if located:
                wanted[located[0]].add(located[1])
            elif part == WHOLE:
                visit.state = "empty"
                visit.note(f"{visit.source.location} is an empty repository")
            else:
                unknown.add(part.partition("/")[0])
        if unknown and not wanted:
            raise UnreadableSource(f"it has no branch or tag {min(unknown)}")
        for name in sorted(unknown):
            visit.note(f"{visit.source.location} has no branch or tag {name}")
        return wanted

    async def _is_unchanged(self, visit: Visit, commits: list[str]) -> bool:
        workspace = self.workspace
        lasting = [TOO_MANY_BYTES, NO_SUCH_FILE, *[lfs.NOT_ASKED_FOR] * (not workspace.settings.lfs)]
        with workspace.catalog.writing() as connection:
            if not all(workspace.known.covers(connection, visit.source_id, commit, lasting) for commit in commits):
                return False
            again = [seen_again(connection, visit.source_id, commit) for commit in commits]
        for number, broken_links in again:
            workspace.progress.found += number
            workspace.progress.done += number
            names = ("source_id", "path", "url", "page_url", "commit", "words")
            items = [ImageItem(**{name: getattr(row, name) for name in names}) for row in broken_links]
            await take_outside_images(self, visit, items)
        return True

    async def _read_trees(self, visit: Visit, remote: Remote, wanted: dict[str, set[str]], has_trees: bool) -> None:
        failures: list[UnreadableSource] = []
        for commit, paths in wanted.items():
            try:
                if not has_trees:
                    await remote.ask(partial(remote.repository.fetch_trees, commit))
            except UnreadableSource as error:
                if error.state != "failed" or len(failures) == _MOST_LOST_COMMITS:
                    raise
                failures.append(error)  # a commit that was pushed over must not cost the files at the others
                continue
            tree = Tree(self, visit, remote, commit, is_head=visit.source.within == (WHOLE,))
            absent = await tree.survey(paths)
            if absent == paths and len(wanted) == 1:
                raise UnreadableSource(f"it has no path {min(absent)}")
            for path in sorted(absent):
                if has_image_name(path) or has_document_name(path):
                    await tree.report_absent(path)
                else:
                    visit.note(f"{visit.source.location} has no path {path}")
            await tree.read()
            visit.licence = tree.licences.at_the_top
        if failures:
            raise failures[0]
