"""A web site: the pages at or below the address given, and the images that they show or link to."""

import hashlib
import json
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http import HtmlResponse, Response, XmlResponse
from scrapy.linkextractors import IGNORED_EXTENSIONS
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url, parse_data_uri

from umlatlas.catalog.sightings import remember_page, remembered_page
from umlatlas.catalog.tables import Row
from umlatlas.crawler.download_errors import cause_of
from umlatlas.crawler.page import MAX_PAGE_BYTES, Page, read_page
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.imaging.formats import has_image_name
from umlatlas.pipelines.item import ImageItem

_NOT_PAGES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_MOST_NOTES = 100


@dataclass
class _Site:
    row: Row
    scope: str
    pages: set[str] = field(default_factory=set)
    images: set[str] = field(default_factory=set)
    notes: int = 0
    cut_by: set[str] = field(default_factory=set)


class WebSpider(AtlasSpider):
    name = "web"

    async def start(self) -> AsyncIterator[Request]:
        self._sites: dict[int, _Site] = {}
        for source in self.sources:
            row = self.open_source(source)
            self._sites[row.id] = site = _Site(row, _scope(source.location))
            if has_image_name(urlsplit(source.location).path):
                yield self._image_request(site, source.location, None, "")
            else:
                yield self._page_request(site, source.location, 0)

    def closed(self, reason: str) -> None:
        for site in self._sites.values():
            for limit in sorted(site.cut_by):
                self.workspace.notes.append(f"{site.row.location} goes on past {limit}; raise it to get the rest")

    def _page_request(self, site: _Site, url: str, hops: int) -> Request:
        site.pages.add(canonicalize_url(url))
        with self.workspace.catalog.reading() as connection:
            before = remembered_page(connection, url)
        image = None if before else self.reusable_sighting(site.row.id, url)
        known = before or image
        return _request(
            url,
            known.version if known else None,
            callback=self._page_arrived,
            errback=self._page_failed,
            cb_kwargs={"site_id": site.row.id, "url": url, "hops": hops},
            meta={"download_maxsize": MAX_PAGE_BYTES},
        )

    def _page_arrived(self, response: Response, site_id: int, url: str, hops: int) -> Iterator[Request | ImageItem]:
        site = self._sites[site_id]
        if hops == 0:
            site.scope = _scope(response.url)
        elif not _in_scope(response.url, site.scope) and not _is_image(response):
            return
        if (page := self._page(response, url)) is None:
            if (_is_image(response) or response.status == 304) and url not in site.images:
                self._count_image(site, url)
                yield self._image_arrived(response, site_id, url, None, "")
            elif hops == 0:
                self.source_failed(site.row, "it is neither a web page nor an image")
            return
        for address, words in page.images.items():
            if address.startswith("data:"):
                yield from self._inline_image(site, address, response.url, words)
            elif address not in site.images and _is_requestable(address):
                yield self._image_request(site, address, response.url, words)
        yield from self._followed(site, page.links, hops + 1)

    def _page(self, response: Response, url: str) -> Page | None:
        if response.status == 304:
            with self.workspace.catalog.reading() as connection:
                before = remembered_page(connection, url)
            return Page(**before.found) if before else None
        if not isinstance(response, HtmlResponse | XmlResponse) or _is_image(response):
            return None
        page = read_page(response.text, response.url, _header(response, "X-Robots-Tag"))
        if (version := _version(response)) and not any(address.startswith("data:") for address in page.images):
            with self.workspace.catalog.writing() as connection:
                remember_page(connection, url, version, asdict(page))
        return page

    def _followed(self, site: _Site, links: list[str], hops: int) -> Iterator[Request]:
        settings = self.workspace.settings
        for link in links:
            is_page = _is_requestable(link) and not urlsplit(link).path.lower().endswith(_NOT_PAGES)
            if not is_page or not _in_scope(link, site.scope) or canonicalize_url(link) in site.pages:
                continue
            if hops > settings.depth:
                site.cut_by.add(f"--depth {settings.depth}")
            elif len(site.pages) >= settings.max_pages:
                site.cut_by.add(f"UMLATLAS_MAX_PAGES={settings.max_pages}")
            else:
                yield self._page_request(site, link, hops)

    def _page_failed(self, failure: Failure) -> None:
        asked = failure.request.cb_kwargs  # type: ignore[attr-defined]
        site = self._sites[asked["site_id"]]
        if asked["hops"] == 0:
            self.source_failed(site.row, cause_of(failure))
        elif site.notes < _MOST_NOTES:
            site.notes += 1
            self.workspace.notes.append(f"{asked['url']} was skipped: {cause_of(failure)}")

    def _count_image(self, site: _Site, path: str) -> None:
        site.images.add(path)
        self.workspace.progress.found += 1

    def _image_request(self, site: _Site, url: str, page_url: str | None, words: str) -> Request:
        self._count_image(site, url)
        before = self.reusable_sighting(site.row.id, url)
        return _request(
            url,
            before.version if before else None,
            callback=self._image_arrived,
            errback=self._image_failed,
            cb_kwargs={"site_id": site.row.id, "url": url, "page_url": page_url, "words": words},
            priority=1000,  # ahead of pages, which keeps the queue short
        )

    def _image_arrived(self, response: Response, site_id: int, url: str, page_url: str | None, words: str) -> ImageItem:
        item = ImageItem(source_id=site_id, path=url, url=url, page_url=page_url, words=words)
        if response.status != 304:
            item.data, item.version = response.body, _version(response)
        elif before := self.reusable_sighting(site_id, url):
            item.image_id, item.version = before.image_id, before.version
        else:
            item.error = "HTTP 304 to a request that named no version"
        return item

    def _image_failed(self, failure: Failure) -> ImageItem:
        site_id, url, page_url, words = failure.request.cb_kwargs.values()  # type: ignore[attr-defined]
        if page_url is None:
            self.source_failed(self._sites[site_id].row, cause_of(failure))
        return ImageItem(source_id=site_id, path=url, url=url, page_url=page_url, words=words, error=cause_of(failure))

    def _inline_image(self, site: _Site, address: str, page_url: str, words: str) -> Iterator[ImageItem]:
        path = f"{page_url}#{hashlib.sha256(address.encode()).hexdigest()[:8]}"
        item = ImageItem(source_id=site.row.id, path=path, url=page_url, page_url=page_url, words=words)
        try:
            item.data = parse_data_uri(address).data
        except ValueError:
            item.error = "a damaged data: address"
        if path not in site.images:
            self._count_image(site, path)
            yield item


def _request(url: str, version: str | None, meta: dict[str, Any] | None = None, **arguments: Any) -> Request:
    # Each site keeps its own record of addresses: Scrapy's filter would drop a repeat without a trace.
    meta = {"handle_httpstatus_list": [304], **(meta or {})}
    return Request(url, headers=json.loads(version or "{}"), meta=meta, dont_filter=True, **arguments)


def _header(response: Response, name: str) -> str:
    return b", ".join(response.headers.getlist(name)).decode("latin-1")


def _version(response: Response) -> str | None:
    conditions = {condition: value for name, condition in _VALIDATORS.items() if (value := _header(response, name))}
    return json.dumps(conditions) if conditions else None


def _is_image(response: Response) -> bool:
    return _header(response, "Content-Type").lower().startswith("image/")


def _is_requestable(url: str) -> bool:
    try:
        parts = urlsplit(Request(url).url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not parts.username
    except ValueError:
        return False


def _without_scheme(url: str) -> str:
    parts = urlsplit(Request(url).url)
    return parts.netloc.lower().removeprefix("www.") + (parts.path or "/")


def _scope(url: str) -> str:
    return _without_scheme(url).rpartition("/")[0] + "/"


def _in_scope(url: str, scope: str) -> bool:
    return f"{_without_scheme(url)}/".startswith(scope)
