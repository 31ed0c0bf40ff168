"""A page or a redirect must not steer the crawler to this machine or its network."""

import ipaddress
from contextlib import suppress
from typing import cast
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.pipelines.workspace import Stage


class PublicAddressesOnly(Stage):
    """A host and port that the user named are allowed wherever they are."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        sources = cast(AtlasSpider, crawler.spider).sources
        self._named = {_endpoint(Request(source.location).url) for source in sources if source.kind == "web"}

    async def process_request(self, request: Request) -> None:
        host, _ = endpoint = _endpoint(request.url)
        if endpoint in self._named:
            return
        try:
            address = await _address_of(host)
        except DNSLookupError as error:
            if request.meta.get("proxy"):  # behind a proxy, outside names often resolve only there
                return
            raise IgnoreRequest("no such host") from error
        if not (getattr(address, "ipv4_mapped", None) or address).is_global or address.is_multicast:
            raise IgnoreRequest("a private address that you did not name")


def _endpoint(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    return parts.hostname or "", None if parts.port in (80, 443) else parts.port


async def _address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Through Scrapy's caching resolver, so that the connection goes to the address that was checked."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return ipaddress.ip_address(await maybe_deferred_to_future(reactor.resolve(host)))  # type: ignore[arg-type, call-arg, unused-ignore]
