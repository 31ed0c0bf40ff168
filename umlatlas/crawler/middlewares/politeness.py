"""robots.txt as RFC 9309 reads it, Crawl-delay and Retry-After. Scrapy's own middleware honours only the rules."""

import asyncio
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from umlatlas.crawler.downloads import NOT_A_CRAWL, cause_of, retry_after
from umlatlas.pipelines.workspace import Stage

LONGEST_WAIT = 600
_AGENT = "umlatlas"
_MOST_HOSTS = 2000
_SECONDS_RULES_HOLD = 24 * 3600
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass
class _Host:
    rules: asyncio.Future[Protego | str]
    """Or the reason why nothing may be fetched."""
    turn: asyncio.Lock
    not_before: float = 0
    met: float = field(default_factory=time.monotonic)


class Politeness(Stage):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts: dict[str, _Host] = {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get(NOT_A_CRAWL):
            return
        host = self._host(request)
        rules = await asyncio.shield(host.rules)
        if isinstance(rules, str):
            raise IgnoreRequest(rules)
        if not rules.can_fetch(request.url, _AGENT):
            raise IgnoreRequest("forbidden by robots.txt")
        own_delay = 0 if urlsplit(request.url).hostname in _THIS_MACHINE else self.workspace.settings.delay
        async with host.turn:
            while (wait := host.not_before - time.monotonic()) > 0:
                if wait > LONGEST_WAIT:
                    raise IgnoreRequest(f"the site asks for a wait of {wait:.0f} s")
                if not self.crawler.crawling:
                    raise IgnoreRequest("the crawl was stopped")
                await asyncio.sleep(min(wait, 0.5))
            host.not_before = time.monotonic() + max(own_delay, rules.crawl_delay(_AGENT) or 0)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status in (429, 503) and not request.meta.get(NOT_A_CRAWL):
            host = self._host(request)
            wait = retry_after(response) or 2.0 ** request.meta.get("retry_times", 0)
            host.not_before = max(host.not_before, time.monotonic() + wait)
        return response

    async def sitemaps(self, url: str) -> list[str]:
        rules = await asyncio.shield(self._host(Request(url)).rules)
        return [] if isinstance(rules, str) else list(rules.sitemaps)

    def _host(self, request: Request) -> _Host:
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(request.url))
        host = self._hosts.pop(origin, None)  # and put back last, so that the first is the longest unused
        if not host or time.monotonic() - host.met > _SECONDS_RULES_HOLD:
            host = _Host(asyncio.ensure_future(self._rules(origin)), asyncio.Lock(), host.not_before if host else 0)
        self._hosts[origin] = host
        if len(self._hosts) > _MOST_HOSTS:
            del self._hosts[next(iter(self._hosts))]
        return host

    async def _rules(self, origin: str) -> Protego | str:
        if not self.crawler.settings.getbool("ROBOTSTXT_OBEY"):
            return Protego.parse("")
        request = Request(f"{origin}/robots.txt", meta={NOT_A_CRAWL: True, "download_maxsize": 2**22})
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:  # whatever kept it from us, an unreachable robots.txt forbids
            return cause_of(error, request)
        if response.status >= 500 or response.status == 429:
            return f"its robots.txt answers HTTP {response.status}, which forbids crawling"
        return Protego.parse(response.body.decode("utf-8-sig", errors="replace") if response.status == 200 else "")
