"""A walk through one site, breadth first: the pages at or below an address, and the pictures that they lead to."""

import hashlib
from collections import deque
from dataclasses import asdict, dataclass
from enum import Enum, auto
from typing import Any
from urllib.parse import urljoin, urlsplit

from scrapy.http import HtmlResponse, Response
from w3lib.url import canonicalize_url, parse_data_uri, safe_url_string

from umlatlas.catalog.places import remember
from umlatlas.catalog.tables import Row
from umlatlas.crawler.concurrency import drain
from umlatlas.crawler.downloads import DownloadFailed, fill, header, version_of
from umlatlas.crawler.ledger import Postponed, Visit
from umlatlas.crawler.middlewares.politeness import Politeness
from umlatlas.crawler.page import MAX_PAGE_BYTES, Page, read_page
from umlatlas.crawler.scope import Scope, is_requestable, may_be_a_page
from umlatlas.crawler.sitemap import MAX_SITEMAP_BYTES, Sitemap, read_sitemap
from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.errors import UnreadableSource
from umlatlas.imaging.formats import MAX_BYTES, has_document_name, has_image_name
from umlatlas.pipelines.item import ImageItem

MOST_SITEMAPS = 100
_REQUESTS_AT_ONCE = 8
_PICTURE_TYPES = ("image/", "application/pdf", "application/vnd.openxmlformats-officedocument.")


class _Expected(Enum):
    PAGE = auto()
    FILE = auto()
    EITHER = auto()


@dataclass(frozen=True)
class _Link:
    url: str
    expected: _Expected
    hops: int = 0
    page_url: str | None = None
    words: str = ""


class Site:
    def __init__(self, spider: AtlasSpider, visit: Visit) -> None:
        self._spider, self._visit, self._workspace = spider, visit, spider.workspace
        self._start = safe_url_string(visit.source.location)
        self._scope = Scope(self._start, self._start)
        self._waiting: deque[_Link] = deque()
        self._pages, self._files = {canonicalize_url(self._start)}, set[str]()
        self._listed_images: dict[str, dict[str, str]] = {}
        self._cut_by: set[str] = set()
        self._unanswered: list[str] = []

    async def walk(self) -> None:
        self._visit.is_complete, path = True, urlsplit(self._start).path
        is_named_as_file = has_image_name(path) or has_document_name(path) or path.endswith((".xml", ".gz"))
        start = _Link(self._start, _Expected.EITHER if is_named_as_file else _Expected.PAGE)
        try:
            answer = await self._fetch(start)
        except DownloadFailed as error:
            raise UnreadableSource(str(error), "missing" if error.is_gone else "failed") from error
        await self._begin(start, answer)
        await drain(self._waiting, self._take, _REQUESTS_AT_ONCE)
        for limit in sorted(self._cut_by):
            self._visit.note(f"{self._visit.source.location} goes on past {limit}")
            self._visit.is_complete = False
        if self._unanswered:
            more = f" (and {len(self._unanswered) - 1:,} more pages)" if self._unanswered[1:] else ""
            raise UnreadableSource(f"a part of it was missed: {self._unanswered[0]}{more}", "incomplete")

    async def _begin(self, start: _Link, answer: Response | Row) -> None:
        if page := self._page_in(answer, start):
            self._scope = Scope(start.url, page.url)
            if self._workspace.settings.depth:
                politeness = self._spider.crawler.get_downloader_middleware(Politeness)
                declared = await politeness.sitemaps(page.url) if politeness else []
                await self._read_sitemaps(declared or [urljoin(page.url, "/sitemap.xml")])
            await self._read_page(page, start)
        elif not has_image_name(urlsplit(start.url).path) and (sitemap := self._sitemap_in(answer, start.url)):
            self._scope = Scope(root := urljoin(start.url, "/"), root)
            await self._read_sitemaps(self._queued(sitemap))
        elif start.expected is _Expected.EITHER or _is_a_file(answer):
            await self._submit_file(start, answer)
        else:
            raise UnreadableSource("it is not a web page, a sitemap, an image or a document")

    async def _fetch(self, link: _Link) -> Response | Row:
        if self._spider.ledger.outcome:
            raise Postponed
        most_bytes = MAX_PAGE_BYTES if link.expected is _Expected.PAGE and link.hops else MAX_BYTES
        may_be_page = link.expected is not _Expected.FILE
        return await self._spider.downloads.if_changed(link.url, link.page_url, may_be_page, most_bytes)

    async def _take(self, link: _Link) -> None:
        try:
            answer = await self._fetch(link)
        except DownloadFailed as error:
            if link.expected is not _Expected.PAGE:
                await self._submit(self._item(link, error=str(error)))
                return
            if error.may_pass:
                self._unanswered.append(f"{link.url}: {error}")
            else:
                self._visit.note(f"{link.url} was skipped: {error}")
            self._visit.is_complete &= error.is_gone or "robots.txt" in str(error)
            if error.is_gone:
                await self._read_page(Page(link.url), link)  # a sitemap may list images for it
            return
        if page := self._page_in(answer, link):
            if page.url in self._scope:
                await self._read_page(page, link)
        elif link.expected is not _Expected.PAGE or (_is_a_file(answer) and link.url not in self._files):
            await self._submit_file(link, answer)

    def _page_in(self, answer: Response | Row, link: _Link) -> Page | None:
        if not isinstance(answer, Response):
            if page := Page(**answer.found["page"]) if "page" in (answer.found or {}) else None:
                self._remember(link.url, answer.version, answer.found)
            return page
        if link.expected is _Expected.FILE or not isinstance(answer, HtmlResponse):
            return None
        page = read_page(answer.text, answer.url, header(answer, "X-Robots-Tag"))
        if not any(address.startswith("data:") for address in page.images):
            self._remember(link.url, version_of(answer), {"page": asdict(page)})
        return page

    async def _read_page(self, page: Page, link: _Link) -> None:
        hops, linked = link.hops + 1, set(page.links)
        if page.passed_limit:
            self._cut_by.add(page.passed_limit)
        listed = self._listed_images.pop(canonicalize_url(link.url), {}) if page.shares_images else {}
        documents = {url: words for url, words in page.documents.items() if self._scope.has_host_of(url)}
        for address, words in (listed | page.images | documents).items():
            if address.startswith("data:"):
                path = f"{page.url}#{hashlib.sha256(address.encode()).hexdigest()[:8]}"
                await self._submit(self._inline(_Link(path, _Expected.FILE, hops, page.url, words), address))
            elif address not in self._files and is_requestable(address):
                may_be_page = address in linked and hops <= self._workspace.settings.depth + 1
                self._files.add(address)  # and ahead of the pages, which keeps the queue short
                self._waiting.appendleft(
                    _Link(address, _Expected.EITHER if may_be_page else _Expected.FILE, hops, page.url, words)
                )
        for url in page.links:
            self._follow(url, hops, page.url)

    def _follow(self, url: str, hops: int, page_url: str | None) -> None:
        settings = self._workspace.settings
        if (
            not may_be_a_page(url)
            or url in self._files
            or url not in self._scope
            or canonicalize_url(url) in self._pages
        ):
            return
        if hops > settings.depth:
            self._cut_by.add(f"--depth {settings.depth}; raise it to get the rest")
        elif len(self._pages) >= settings.max_pages:
            self._cut_by.add(f"UMLATLAS_MAX_PAGES={settings.max_pages}; raise it to get the rest")
        else:
            self._pages.add(canonicalize_url(url))
            self._waiting.append(_Link(url, _Expected.PAGE, hops, page_url))

    async def _read_sitemaps(self, first: list[str]) -> None:
        urls = list(dict.fromkeys(first))
        for number, url in enumerate(urls):
            if number == MOST_SITEMAPS:
                self._cut_by.add(f"{MOST_SITEMAPS} sitemaps; name the others as sources")
                return
            try:
                answer = is_requestable(url) and await self._spider.downloads.if_changed(
                    url, None, True, MAX_SITEMAP_BYTES
                )
            except DownloadFailed as error:
                self._unanswered += [f"{url}: {error}"] * error.may_pass
                self._visit.is_complete &= error.is_refused or "robots.txt" in str(error)
                continue
            if answer and (sitemap := self._sitemap_in(answer, url)):
                urls += [each for each in dict.fromkeys(self._queued(sitemap)[: 2 * MOST_SITEMAPS]) if each not in urls]

    def _sitemap_in(self, answer: Response | Row, url: str) -> Sitemap | None:
        if not isinstance(answer, Response):
            return Sitemap(**answer.found["sitemap"]) if "sitemap" in (answer.found or {}) else None
        if sitemap := read_sitemap(answer.body):
            self._remember(url, version_of(answer), {"sitemap": asdict(sitemap)})
        return sitemap

    def _queued(self, sitemap: Sitemap) -> list[str]:
        """Queues its pages, and returns the sitemaps that it names."""
        if sitemap.passed_limit:
            self._cut_by.add(sitemap.passed_limit)
        for url, images in sitemap.pages.items():
            if is_requestable(url) and (url := safe_url_string(url)) in self._scope:
                self._follow(url, 1, None)
                if images and canonicalize_url(url) in self._pages:
                    listed = {safe_url_string(each): words for each, words in images.items() if is_requestable(each)}
                    self._listed_images[canonicalize_url(url)] = listed
        return sitemap.sitemaps

    def _remember(self, url: str, version: str, found: object) -> None:
        with self._workspace.catalog.writing() as connection:
            remember(connection, url, version, found=found)

    async def _submit_file(self, link: _Link, answer: Response | Row) -> None:
        self._files.add(link.url)
        if isinstance(answer, Response) or answer.content_id:
            fill(item := self._item(link), answer)
            await self._submit(item)

    def _inline(self, link: _Link, address: str) -> ImageItem:
        try:
            return self._item(link, data=parse_data_uri(address).data)
        except ValueError:
            return self._item(link, error="a damaged data: address")

    def _item(self, link: _Link, **content: Any) -> ImageItem:
        source_id = self._visit.source_id
        return ImageItem(
            source_id=source_id, path=link.url, url=link.url, page_url=link.page_url, words=link.words, **content
        )

    async def _submit(self, item: ImageItem) -> None:
        self._workspace.progress.found += 1
        await self._spider.submit(self._visit, item)


def _is_a_file(answer: Response | Row) -> bool:
    if isinstance(answer, Response):
        return header(answer, "Content-Type").lower().startswith(_PICTURE_TYPES)
    return answer.content_id is not None
