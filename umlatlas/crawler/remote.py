"""A repository's host, met with patience: its limits are waited out, faults tried again, and redirects checked."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlsplit

from scrapy import Request

from umlatlas.crawler.downloads import NOT_A_CRAWL, DownloadFailed, Downloads
from umlatlas.crawler.git import GitFailed, Repository
from umlatlas.crawler.scrapy_settings import TRANSFERS_AT_ONCE
from umlatlas.crawler.waits import MOST_STRIKES, Waits, penalty
from umlatlas.errors import UnreadableSource

_DISCOVERY = "/info/refs?service=git-upload-pack"
_TRIES = 3
T = TypeVar("T")


@dataclass
class Traffic:
    """What the remotes of one process share."""

    room: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(TRANSFERS_AT_ONCE))
    reached_hosts: set[str] = field(default_factory=set)


class Remote:
    def __init__(self, repository: Repository, waits: Waits, downloads: Downloads, traffic: Traffic) -> None:
        self.repository, self._waits, self._downloads = repository, waits, downloads
        self._traffic, self._has_moved = traffic, False

    async def ask(self, step: Callable[[], Awaitable[T]]) -> T:
        host, strikes = urlsplit(self.repository.location).netloc, 0
        while True:
            try:
                async with self._traffic.room:
                    await self._waits.sit_out("git")
                    answer = await step()
                self._traffic.reached_hosts.add(host)
                return answer
            except GitFailed as error:
                # A network that goes down in the night must not fail every repository that is still to come.
                must_wait = error.status == 429 or (error.is_offline and host in self._traffic.reached_hosts)
                if must_wait and strikes < MOST_STRIKES:
                    self._waits.pause("git", error.retry_after or penalty(strikes))
                elif error.status // 100 == 3 and not self._has_moved:
                    await self._follow_redirect()
                elif error.may_pass and strikes + 1 < _TRIES:
                    await asyncio.sleep(2**strikes)
                else:
                    raise
            strikes += 1

    async def _follow_redirect(self) -> None:
        """Scrapy follows it, since it guards private addresses and keeps a secret from other hosts."""
        repository, self._has_moved = self.repository, True
        headers = {"Git-Protocol": "version=2", **repository.authorization}
        try:
            landed = await self._downloads.send(
                Request(repository.location + _DISCOVERY, headers=headers, meta={NOT_A_CRAWL: True})
            )
        except DownloadFailed as error:
            raise UnreadableSource(f"it has moved, and the new address gives: {error}") from error
        if not landed.url.endswith(_DISCOVERY):
            raise UnreadableSource("it redirects to something that is no repository", "missing")
        if urlsplit(landed.url)[:2] != urlsplit(repository.location)[:2]:
            repository.secret = None
        repository.location = landed.url.removesuffix(_DISCOVERY)
