"""The pages and images that a sitemap lists."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass, field

from lxml import etree

MAX_SITEMAP_BYTES = 50 * 2**20
MAX_SITEMAP_NODES = 3_000_000

_LIMIT = f"{MAX_SITEMAP_BYTES // 2**20} MiB or {MAX_SITEMAP_NODES:,} tags in one sitemap; name its pages as sources"
_START = re.compile(rb"[<:](urlset|sitemapindex)\b")


@dataclass
class Sitemap:
    pages: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each, the address and words of its images."""
    sitemaps: list[str] = field(default_factory=list)
    passed_limit: str = ""


def read_sitemap(data: bytes) -> Sitemap | None:
    """None if it is none. Scrapy's own reader drops the images."""
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_SITEMAP_BYTES + 1)
        if len(data) > MAX_SITEMAP_BYTES or data.count(b"<") + data.count(b"=") > MAX_SITEMAP_NODES:
            return Sitemap(passed_limit=_LIMIT) if _START.search(data[:10_000]) else None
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
