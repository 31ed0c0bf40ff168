"""Repositories, with GitHub's API beside them: lists feed the queue, and metadata trails it."""

import asyncio
from functools import partial

from umlatlas.crawler.github.api import Api
from umlatlas.crawler.github.listing import Listing
from umlatlas.crawler.github.metadata import Describer
from umlatlas.crawler.ledger import Visit
from umlatlas.crawler.sources import WHOLE, Kind
from umlatlas.crawler.spiders.git import GitSpider
from umlatlas.errors import UnreadableSource


class GitHubSpider(GitSpider):
    name = "github"
    kinds: tuple[Kind, ...] = ("git", "listing")

    async def work(self) -> None:
        api, all_read = Api(self.workspace, self.ledger, self.downloads), asyncio.Event()
        read_repositories = super().work

        async def read_everything() -> None:
            read_lists = partial(self.visit_all, "listing", Listing(api, self.workspace, self.ledger).read)
            await self.side_by_side(read_lists, read_repositories)
            all_read.set()

        await self.side_by_side(read_everything, partial(Describer(api, self.workspace, self.ledger).run, all_read))

    async def read(self, visit: Visit) -> None:
        source = visit.source
        try:
            await super().read(visit)
        except UnreadableSource as error:
            if not (source.is_wiki and visit.task.discovered and error.state == "missing"):
                raise
            visit.state, visit.is_complete = "empty", True  # a wiki has no repository until its first page is saved
        if self.workspace.settings.wikis and source.repository and not source.is_wiki and WHOLE in source.within:
            with self.workspace.catalog.writing() as connection:
                self.ledger.add(connection, [source.wiki], is_sampled=False)
