"""The images and links on an HTML page, with the words around each image."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree
from w3lib.url import safe_url_string

from umlatlas.crawler.sources import MAX_ADDRESS
from umlatlas.imaging.formats import has_document_name, has_image_name

MAX_PAGE_BYTES = 20 * 2**20
MAX_PAGE_TAGS, MAX_ADDRESSES = 1_000_000, 100_000

_LIMIT = (
    f"{MAX_PAGE_BYTES // 2**20} MiB, {MAX_PAGE_TAGS:,} tags or {MAX_ADDRESSES:,} links on one page; "
    "name what it shows as sources"
)
_MOST_CHARACTERS, _MOST_STEPS = 500, 400
_POINTING = ("a", "area", "iframe", "frame", "img", "source", "object", "embed")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "title")
_LAZY = ("data-src", "data-original", "data-lazy-src")
_MOST_IN_A_FIGURE = 10
_NUMBERED = re.compile(r"(fig\w*|abb\w*|рис\w*|image\w*|diagram\w*|[图圖図]|그림)\.?\s*\d", re.IGNORECASE)
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*?)(?:(?<!,),++(?:\s|$)|\s++([\d.]++)[wx]\b|\s|$)")


@dataclass
class Page:
    url: str
    images: dict[str, str] = field(default_factory=dict)
    """Address to words."""
    links: list[str] = field(default_factory=list)
    """A link that is named like an image is in both, since wikis name pages so."""
    documents: dict[str, str] = field(default_factory=dict)
    shares_images: bool = True
    passed_limit: str = ""


def read_page(html: str, url: str, robots_header: str = "") -> Page:
    if len(data := html.encode(errors="replace")) > MAX_PAGE_BYTES or data.count(b"<") > MAX_PAGE_TAGS:
        return Page(url, passed_limit=_LIMIT)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    if (root := etree.fromstring(data, parser)) is None:
        return Page(url)
    if next(islice(root.iter(*_POINTING), MAX_ADDRESSES, None), None) is not None:
        return Page(url, passed_limit=_LIMIT)
    base = _absolute(url, next((each.get("href") for each in root.iterfind(".//base[@href]")), ""))
    base = base if 0 < len(base) <= MAX_ADDRESS else url
    page, descriptions, heading = Page(url), _Descriptions(), ""
    for element in root.iter(*_HEADINGS, *_POINTING):
        if element.tag in _HEADINGS:
            heading = _text(element)
            continue
        for address, is_image in _addresses(element):
            if not (target := _absolute(base, address)):
                continue
            path = urlsplit(target).path
            if is_image or has_image_name(path) or has_document_name(path):
                files = page.documents if has_document_name(path) else page.images
                words = [*files.get(target, "").split("\n"), *descriptions.of(element), heading]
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
        return url if url.startswith("data:") else safe_url_string(url) if len(url) <= MAX_ADDRESS else ""
    except ValueError:
        return ""


class _Descriptions:
    """What a picture, figure or paragraph says is worked out once, however many images it holds."""

    def __init__(self) -> None:
        self._alternatives, self._in_figure, self._below = (
            cache(_alternatives),
            cache(_in_figure),
            cache(_caption_below),
        )

    def of(self, element: etree._Element) -> list[str]:
        figure, paragraph = (
            next(element.iterancestors("figure"), None),
            next(element.iterancestors("p", "center"), None),
        )
        captions = self._below(paragraph) if figure is None else self._in_figure(figure)
        return [*self._alternatives(next(element.iterancestors("picture"), element)), _text(element), *captions]


def _alternatives(picture: etree._Element) -> list[str]:
    shown = next((each for each in islice(picture.iter(), _MOST_STEPS) if each.tag == "img"), picture)
    return [_shortened(shown.get(name, "")) for name in ("alt", "title")]


def _in_figure(figure: etree._Element) -> list[str]:
    return [_text(caption) for caption in islice(figure.iter("figcaption"), _MOST_IN_A_FIGURE)]


def _caption_below(paragraph: etree._Element | None) -> list[str]:
    """Markdown has no captions, so people write a line under the picture, in italics or starting with "Figure 1"."""
    if paragraph is None or len(paragraph) > _MOST_IN_A_FIGURE:
        return []
    line = paragraph if _text(paragraph) else paragraph.getnext()
    if line is None or line.tag not in ("p", "center") or (line is not paragraph and line.find(".//img") is not None):
        return []
    text = _text(line)
    is_set_off = any(_text(each) == text for each in islice(line.iter("em", "i", "sub", "small"), _MOST_IN_A_FIGURE))
    return [text] if is_set_off or _NUMBERED.match(text) else []


def _text(element: etree._Element) -> str:
    """Only its start is looked at, since a tag that is never closed holds all the rest of the page."""
    steps = islice(etree.iterwalk(element, ("start", "end")), _MOST_STEPS)
    pieces = (each.text if event == "start" else each is not element and each.tail for event, each in steps)
    return _shortened("".join(piece[: 4 * _MOST_CHARACTERS] for piece in pieces if piece))


def _shortened(text: str) -> str:
    return " ".join(text.split(maxsplit=_MOST_CHARACTERS))[:_MOST_CHARACTERS]
