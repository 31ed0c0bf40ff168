"""A web site: the pages at or below the address given, and the images that they show or link to."""

import hashlib
import json
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict, dataclass, field
from enum import Enum, auto
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url, parse_data_uri, safe_url_string

from umlatlas.catalog.sightings import remember_page, remembered_page
from umlatlas.catalog.tables import Row
from umlatlas.crawler.download_errors import cause_of
from umlatlas.crawler.page import MAX_PAGE_BYTES, Page, read_page
from umlatlas.crawler.scope import Scope, is_requestable, may_be_a_page
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.imaging.formats import MAX_BYTES, has_image_name
from umlatlas.pipelines.item import ImageItem

_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_MOST_NOTES = 100


class _Expected(Enum):
    PAGE = auto()
    IMAGE = auto()
    EITHER = auto()


@dataclass(frozen=True)
class _Visit:
    source_id: int
    url: str
    expected: _Expected
    hops: int = 0
    page_url: str | None = None
    words: str = ""


@dataclass
class _Site:
    row: Row
    scope: Scope
    pages: set[str] = field(default_factory=set)
    images: set[str] = field(default_factory=set)
    notes: int = 0
    cut_by: set[str] = field(default_factory=set)


class WebSpider(AtlasSpider):
    name = "web"

    async def start(self) -> AsyncIterator[Request]:
        self._sites: dict[int, _Site] = {}
        for source in self.sources:
            row, url = self.open_source(source), safe_url_string(source.location)
            self._sites[row.id] = _Site(row, Scope(url, url))
            expected = _Expected.EITHER if has_image_name(urlsplit(url).path) else _Expected.PAGE
            yield self._request(_Visit(row.id, url, expected))

    def closed(self, reason: str) -> None:
        for site in self._sites.values():
            for limit in sorted(site.cut_by):
                self.workspace.notes.append(f"{site.row.location} goes on past {limit}; raise it to get the rest")

    def _request(self, visit: _Visit) -> Request:
        site, is_page = self._sites[visit.source_id], visit.expected is _Expected.PAGE
        (site.pages if is_page else site.images).add(canonicalize_url(visit.url) if is_page else visit.url)
        known = self._remembered(visit) or self.reusable_sighting(visit.source_id, visit.url)
        return Request(
            visit.url,
            self._arrived,
            errback=self._failed,
            headers=json.loads((known and known.version) or "{}"),
            cb_kwargs={"visit": visit},
            meta={"handle_httpstatus_list": [304], "download_maxsize": MAX_PAGE_BYTES if is_page else MAX_BYTES},
            priority=0 if is_page else 1000,  # images first, which keeps the queue short
            dont_filter=True,  # each site keeps its own record: Scrapy's filter drops a repeat without a trace
        )

    def _arrived(self, response: Response, visit: _Visit) -> Iterator[Request | ImageItem]:
        site = self._sites[visit.source_id]
        if visit.hops == 0:
            site.scope = Scope(visit.url, response.url)
        if page := self._page(response, visit):
            if response.url in site.scope:
                yield from self._images_on(page, site, visit.hops + 1, response.url)
                yield from self._followed(page, site, visit.hops + 1, response.url)
        elif visit.expected is not _Expected.PAGE:
            yield self._image(response, visit)
        elif response.status == 304 or _header(response, "Content-Type").lower().startswith("image/"):
            if visit.url not in site.images:
                site.images.add(visit.url)
                yield self._image(response, visit)
        elif visit.hops == 0:
            self.source_failed(site.row, "it is neither a web page nor an image")

    def _failed(self, failure: Failure) -> Iterator[ImageItem]:
        visit: _Visit = failure.request.cb_kwargs["visit"]  # type: ignore[attr-defined]
        site, cause = self._sites[visit.source_id], cause_of(failure)
        if visit.hops == 0:
            self.source_failed(site.row, cause)
        elif visit.expected is not _Expected.PAGE:
            yield self._item(visit, error=cause)
        elif site.notes < _MOST_NOTES:
            site.notes += 1
            self.workspace.notes.append(f"{visit.url} was skipped: {cause}")

    def _remembered(self, visit: _Visit) -> Row | None:
        with self.workspace.catalog.reading() as connection:
            return None if visit.expected is _Expected.IMAGE else remembered_page(connection, visit.url)

    def _page(self, response: Response, visit: _Visit) -> Page | None:
        if response.status == 304:
            return Page(**before.found) if (before := self._remembered(visit)) else None
        if visit.expected is _Expected.IMAGE or not isinstance(response, HtmlResponse):
            return None
        page = read_page(response.text, response.url, _header(response, "X-Robots-Tag"))
        if (version := _version(response)) and not any(address.startswith("data:") for address in page.images):
            with self.workspace.catalog.writing() as connection:
                remember_page(connection, visit.url, version, asdict(page))
        return page

    def _images_on(self, page: Page, site: _Site, hops: int, page_url: str) -> Iterator[Request | ImageItem]:
        linked = set(page.links)
        for address, words in page.images.items():
            if address.startswith("data:"):
                path = f"{page_url}#{hashlib.sha256(address.encode()).hexdigest()[:8]}"
                yield self._inline(_Visit(site.row.id, path, _Expected.IMAGE, hops, page_url, words), address)
            elif address not in site.images and is_requestable(address):
                may_be_page = address in linked and hops <= self.workspace.settings.depth + 1
                expected = _Expected.EITHER if may_be_page else _Expected.IMAGE
                yield self._request(_Visit(site.row.id, address, expected, hops, page_url, words))

    def _followed(self, page: Page, site: _Site, hops: int, page_url: str) -> Iterator[Request]:
        settings = self.workspace.settings
        for link in page.links:
            is_new = may_be_a_page(link) and link not in site.images and canonicalize_url(link) not in site.pages
            if not is_new or link not in site.scope:
                continue
            if hops > settings.depth:
                site.cut_by.add(f"--depth {settings.depth}")
            elif len(site.pages) >= settings.max_pages:
                site.cut_by.add(f"UMLATLAS_MAX_PAGES={settings.max_pages}")
            else:
                yield self._request(_Visit(site.row.id, link, _Expected.PAGE, hops, page_url))

    def _image(self, response: Response, visit: _Visit) -> ImageItem:
        if response.status != 304:
            return self._item(visit, data=response.body, version=_version(response))
        if before := self.reusable_sighting(visit.source_id, visit.url):
            return self._item(visit, image_id=before.image_id, version=before.version)
        return self._item(visit, error="HTTP 304 to a request that named no version")

    def _inline(self, visit: _Visit, address: str) -> ImageItem:
        try:
            return self._item(visit, data=parse_data_uri(address).data)
        except ValueError:
            return self._item(visit, error="a damaged data: address")

    def _item(self, visit: _Visit, **content: Any) -> ImageItem:
        self.workspace.progress.found += 1
        return ImageItem(
            source_id=visit.source_id,
            path=visit.url,
            url=visit.url,
            page_url=visit.page_url,
            words=visit.words,
            **content,
        )


def _header(response: Response, name: str) -> str:
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def _version(response: Response) -> str | None:
    conditions = {condition: value for name, condition in _VALIDATORS.items() if (value := _header(response, name))}
    return json.dumps(conditions) if conditions else None
