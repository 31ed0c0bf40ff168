"""Requests through Scrapy's downloader, with its politeness and guards, for spiders that await their answers."""

import asyncio
import json
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response

from umlatlas.catalog.places import remembered
from umlatlas.catalog.removals import is_removed
from umlatlas.catalog.tables import Row
from umlatlas.errors import AtlasError
from umlatlas.imaging.formats import MAX_BYTES
from umlatlas.pipelines.item import ImageItem
from umlatlas.pipelines.workspace import Workspace

NOT_A_CRAWL = "dont_obey_robotstxt"
"""The meta key of a request for robots.txt or to an API, which robots.txt does not govern."""

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_CAUSES = {
    exceptions.CannotResolveHostError: "no such host",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "no complete answer in time",
    exceptions.ResponseDataLossError: "the answer was cut short",
    exceptions.DownloadFailedError: "the connection was cut off",
}
_PASSING_ERRORS = (
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
    exceptions.DownloadFailedError,
)


class DownloadFailed(Exception):
    def __init__(self, cause: str, status: int | None = None) -> None:
        super().__init__(cause)
        self.is_gone = status in (404, 410)
        self.is_refused = self.is_gone or status in (401, 403)
        self._is_busy = status in (429, 502, 503, 504)

    @property
    def may_pass(self) -> bool:
        """The fault is the server's or the network's at this moment, and not the address's."""
        return self._is_busy or isinstance(self.__cause__, _PASSING_ERRORS)


class Downloads:
    def __init__(self, crawler: Crawler, workspace: Workspace, crawl_began: datetime) -> None:
        self._crawler, self._workspace, self._crawl_began = crawler, workspace, crawl_began

    async def send(self, request: Request) -> Response:
        """Any status is an answer."""
        try:
            return await self._crawler.engine.download_async(request)
        except AtlasError:
            raise
        except Exception as error:  # Twisted's and Scrapy's errors share no narrower base
            if not self._crawler.crawling:
                raise asyncio.CancelledError from error
            raise DownloadFailed(cause_of(error, request)) from error

    async def if_changed(
        self, url: str, shown_on: str | None = None, may_be_page: bool = False, most_bytes: int = MAX_BYTES
    ) -> Response | Row:
        """Or else what it held last time. An address that this crawl has checked is not asked for again."""
        with self._workspace.catalog.reading() as connection:
            if is_removed(connection, [url]):
                raise DownloadFailed("it was removed from this atlas", 410)
            place = remembered(connection, url)
            if place and not (
                self._workspace.known.has(connection, place.content_id) if place.content_id else may_be_page
            ):
                place = None
        if place and place.checked >= self._crawl_began:
            return place
        headers = json.loads(place.version) if place else {}
        if shown_on and url.startswith(shown_on.partition("://")[0]):  # some hosts serve images only to their pages
            headers["Referer"] = shown_on
        response = await self.send(Request(url, headers=headers, meta={"download_maxsize": most_bytes}))
        if place and response.status == 304:
            return place
        if not 200 <= response.status < 300:
            raise DownloadFailed(f"HTTP {response.status}", response.status)
        return response

    async def filled(self, item: ImageItem) -> ImageItem:
        try:
            fill(item, await self.if_changed(item.url))
        except DownloadFailed as error:
            item.error = str(error)
        return item


def fill(item: ImageItem, answer: Response | Row) -> None:
    if isinstance(answer, Response):
        item.data, item.version = answer.body, version_of(answer)
    else:
        item.image_id, item.version = answer.content_id, answer.version


def header(response: Response, name: str) -> str:
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def date_in(response: Response, name: str) -> float | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(header(response, name)).timestamp()
    return None


def retry_after(response: Response) -> float | None:
    """The seconds that it asks us to wait. A date is read by the server's clock, in case ours is wrong."""
    if (asked := header(response, "Retry-After").strip()).isdecimal():
        return float(asked)
    if until := date_in(response, "Retry-After"):
        return max(until - (date_in(response, "Date") or time.time()), 0)
    return None


def version_of(response: Response) -> str:
    return json.dumps(
        {condition: value for name, condition in _VALIDATORS.items() if (value := header(response, name))}
    )


def cause_of(error: Exception, request: Request) -> str:
    if isinstance(error, exceptions.DownloadCancelledError):
        return f"the answer is over the size limit of {request.meta.get('download_maxsize', MAX_BYTES) // 2**20} MiB"
    if "certificate" in str(error).lower():
        return "its TLS certificate could not be verified"
    general = str(error) or type(error).__name__
    return next((cause for kind, cause in _CAUSES.items() if isinstance(error, kind)), general)
