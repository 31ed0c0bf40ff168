"""A page or a redirect must not steer the crawler to this machine or its network."""

import ipaddress
from contextlib import suppress
from functools import cached_property
from typing import cast
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError
from w3lib.url import safe_url_string

from umlatlas.crawler.spiders.base import AtlasSpider
from umlatlas.pipelines.workspace import Stage


class PublicAddressesOnly(Stage):
    """A host and port that the user named are allowed wherever they are."""

    async def process_request(self, request: Request) -> None:
        host, _ = endpoint = _endpoint(request.url)
        try:
            address = await _address_of(host)
        except DNSLookupError as error:
            if request.meta.get("proxy"):  # behind a proxy, outside names often resolve only there
                return
            raise IgnoreRequest("no such host") from error
        is_public = (getattr(address, "ipv4_mapped", None) or address).is_global and not address.is_multicast
        if not is_public and endpoint not in self._named:
            raise IgnoreRequest("a private address that you did not name")

    @cached_property
    def _named(self) -> set[tuple[str, int | None]]:
        settings, ledger = self.workspace.settings, cast(AtlasSpider, self.crawler.spider).ledger
        urls = {settings.github_url, settings.github_api_url, *ledger.named_locations()}
        origins = {"/".join(url.split("/", 3)[:3]) for url in urls if url.startswith(("http://", "https://"))}
        return {_endpoint(safe_url_string(origin)) for origin in origins}


def _endpoint(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    return parts.hostname or "", None if parts.port in (80, 443) else parts.port


async def _address_of(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """Through Scrapy's caching resolver, so that the connection goes to the address that was checked."""
    from twisted.internet import reactor  # importing it earlier would install the wrong one

    with suppress(ValueError):
        return ipaddress.ip_address(host)
    return ipaddress.ip_address(await maybe_deferred_to_future(reactor.resolve(host)))  # type: ignore[arg-type, call-arg, unused-ignore]
