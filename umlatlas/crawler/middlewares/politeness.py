"""robots.txt as RFC 9309 reads it, Crawl-delay and Retry-After. Scrapy's own middleware honours only the rules."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from umlatlas.crawler.download_errors import cause_of
from umlatlas.pipelines.workspace import Stage

LONGEST_WAIT = 600
_AGENT = "umlatlas"
_IS_ROBOTS = "is_robotstxt_request"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass
class _Host:
    rules: asyncio.Future[Protego | str]
    """Or the reason why nothing may be fetched."""
    turn: asyncio.Lock
    not_before: float = 0


class Politeness(Stage):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts: dict[str, _Host] = {}

    async def process_request(self, request: Request) -> None:
        if request.meta.get(_IS_ROBOTS):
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
        if response.status in (429, 503) and not request.meta.get(_IS_ROBOTS):
            host = self._host(request)
            unasked = 2.0 ** request.meta.get("retry_times", 0)
            host.not_before = max(host.not_before, time.monotonic() + _retry_after(response, unasked))
        return response

    def _host(self, request: Request) -> _Host:
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(request.url))
        if origin not in self._hosts:
            self._hosts[origin] = _Host(asyncio.ensure_future(self._rules(origin)), asyncio.Lock())
        return self._hosts[origin]

    async def _rules(self, origin: str) -> Protego | str:
        if not self.crawler.settings.getbool("ROBOTSTXT_OBEY"):
            return Protego.parse("")
        request = Request(f"{origin}/robots.txt", meta={_IS_ROBOTS: True, "download_maxsize": 2**22})
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:  # whatever kept it from us, an unreachable robots.txt forbids
            return cause_of(Failure(error))  # type: ignore[no-untyped-call]
        if response.status >= 500 or response.status == 429:
            return f"its robots.txt answers HTTP {response.status}, which forbids crawling"
        return Protego.parse(response.body.decode("utf-8-sig", errors="replace") if response.status == 200 else "")


def _retry_after(response: Response, default: float) -> float:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isdecimal():
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return default
