"""The pages and images that a sitemap lists."""

import gzip
import io
import zlib
from dataclasses import dataclass, field

from lxml import etree

MAX_SITEMAP_BYTES = 50 * 2**20


@dataclass
class Sitemap:
    pages: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each, the address and words of its images."""
    sitemaps: list[str] = field(default_factory=list)


def read_sitemap(data: bytes) -> Sitemap | None:
    """None if it is none. Scrapy's own reader drops the images."""
    try:
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SITEMAP_BYTES) if data.startswith(b"\x1f\x8b") else data
        root = etree.fromstring(data.lstrip(), etree.XMLParser(recover=True, resolve_entities=False))
    except (OSError, EOFError, zlib.error, etree.XMLSyntaxError):
        return None
    if root is None or str(root.tag).rpartition("}")[2] not in ("urlset", "sitemapindex"):
        return None
    sitemap = Sitemap(sitemaps=[_text(entry, "loc") for entry in root.iterfind("{*}sitemap")])
    for entry in root.iterfind("{*}url"):
        sitemap.pages[_text(entry, "loc")] = {
            _text(image, "loc"): "\n".join(filter(None, (_text(image, "title"), _text(image, "caption"))))
            for image in entry.iterfind("{*}image")
        }
    return sitemap


def _text(entry: etree._Element, name: str) -> str:
    return " ".join(entry.findtext(f"{{*}}{name}", "").split())[:2000]
