"""The images and links on an HTML page, with the words around each image."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree
from w3lib.url import safe_url_string

from umlatlas.imaging.formats import has_document_name, has_image_name

MAX_PAGE_BYTES = 20 * 2**20

_MOST_CHARACTERS = 500
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "title")
_LAZY = ("data-src", "data-original", "data-lazy-src")
_MOST_IN_A_FIGURE = 10
_NUMBERED = re.compile(r"(fig\w*|abb\w*|рис\w*|image\w*|diagram\w*|[图圖図]|그림)\.?\s*\d", re.IGNORECASE)
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*?)(?:,+(?:\s|$)|\s+([\d.]+)[wx]\b|\s|$)")


@dataclass
class Page:
    url: str
    images: dict[str, str] = field(default_factory=dict)
    """Address to words."""
    links: list[str] = field(default_factory=list)
    """A link that is named like an image is in both, since wikis name pages so."""
    documents: dict[str, str] = field(default_factory=dict)
    shares_images: bool = True


def read_page(html: str, url: str, robots_header: str = "") -> Page:
    root = etree.fromstring(html.encode(errors="replace"), etree.HTMLParser(encoding="utf-8", huge_tree=True))
    page = Page(url)
    if root is None:
        return page
    base = _absolute(url, next((each.get("href") for each in root.iterfind(".//base[@href]")), "")) or url
    heading = ""
    for element in root.iter(*_HEADINGS, "a", "area", "iframe", "frame", "img", "source", "object", "embed"):
        if element.tag in _HEADINGS:
            heading = _text(element)
            continue
        for address, is_image in _addresses(element):
            if not (target := _absolute(base, address)):
                continue
            path = urlsplit(target).path
            if is_image or has_image_name(path) or has_document_name(path):
                files = page.documents if has_document_name(path) else page.images
                words = [*files.get(target, "").split("\n"), *_description(element), heading]
                files[target] = "\n".join(dict.fromkeys(filter(None, words)))[: 4 * _MOST_CHARACTERS]
            if not is_image:
                page.links.append(target)

    metas = (each for each in root.iter("meta") if each.get("name", "").lower() in ("robots", "umlatlas"))
    directives = set(
        re.findall(r"\w+", " ".join([robots_header, *(each.get("content", "") for each in metas)]).lower())
    )
    links = [] if directives & {"nofollow", "none"} else list(dict.fromkeys(page.links))
    if directives & {"noimageindex", "none"}:
        return Page(url, links=links, shares_images=False)
    return Page(url, page.images, links, {} if "nofollow" in directives else page.documents)


def _addresses(element: etree._Element) -> Iterator[tuple[str, bool]]:
    if element.tag in ("img", "source"):
        if widest := _widest(element.get("data-srcset") or element.get("srcset", "")):
            yield widest, True
        if element.tag == "img":  # a lazy image's `src` is a placeholder
            yield next(filter(None, map(element.get, (*_LAZY, "src"))), ""), True
    elif element.tag in ("object", "embed"):
        yield element.get("data") or element.get("src", ""), element.get("type", "").startswith("image/")
    else:
        yield element.get("href") or element.get("src", ""), False


def _widest(srcset: str) -> str:
    entries = _SRCSET_ENTRY.findall(srcset)
    return str(max(entries, key=lambda entry: int(entry[1].partition(".")[0][:9] or 1), default=[""])[0])


def _absolute(base: str, address: str | None) -> str:
    if not address or not address.strip():
        return ""
    try:
        url = urldefrag(urljoin(base, address.strip())).url
        return url if url.startswith("data:") else safe_url_string(url)
    except ValueError:
        return ""


def _description(element: etree._Element) -> list[str]:
    picture = next(element.iterancestors("picture"), element)
    shown = next(picture.iter("img"), element)
    figure = next(element.iterancestors("figure"), None)
    captions = _caption_below(element) if figure is None else [_text(caption) for caption in figure.iter("figcaption")]
    return [*(" ".join(shown.get(name, "").split()) for name in ("alt", "title")), _text(element), *captions]


def _caption_below(element: etree._Element) -> list[str]:
    """Markdown has no captions, so people write a line under the picture, in italics or starting with "Figure 1"."""
    if (paragraph := next(element.iterancestors("p", "center"), None)) is None or len(paragraph) > _MOST_IN_A_FIGURE:
        return []
    line = paragraph if _text(paragraph) else paragraph.getnext()
    if line is None or line.tag not in ("p", "center") or (line is not paragraph and line.find(".//img") is not None):
        return []
    text = _text(line)
    is_set_off = any(_text(each) == text for each in line.iter("em", "i", "sub", "small"))
    return [text] if is_set_off or _NUMBERED.match(text) else []


def _text(element: etree._Element) -> str:
    return " ".join("".join(map(str, element.itertext())).split())[:_MOST_CHARACTERS]
