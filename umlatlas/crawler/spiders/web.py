"""A web site, or one image or document on it."""

from umlatlas.crawler.ledger import Visit
from umlatlas.crawler.site import Site
from umlatlas.crawler.spiders.base import AtlasSpider


class WebSpider(AtlasSpider):
    name = "web"
    kinds = ("web",)
    sources_at_once = 16

    async def read(self, visit: Visit) -> None:
        await Site(self, visit).walk()
