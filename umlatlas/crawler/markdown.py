"""The words that the Markdown files of a tree put around its images."""

import re
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt

from umlatlas.crawler.page import read_page

MAX_MARKDOWN_BYTES = 2**20

_ROOT = "http://tree.invalid"
_MENTIONS_AN_IMAGE = re.compile(rb"!\[|<img|\.(?:png|svg|jpe?g)\)", re.IGNORECASE)
_MOST_LINES = 20


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".mdx"))


class Captions:
    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = {}
        self._renderer = MarkdownIt()

    def read(self, path: str, markdown: bytes) -> None:
        if not _MENTIONS_AN_IMAGE.search(markdown):
            return
        html = self._renderer.render(markdown.decode("utf-8-sig", errors="replace"))
        for address, words in read_page(html, f"{_ROOT}/{quote(path)}").images.items():
            if address.startswith(f"{_ROOT}/"):
                self._lines.setdefault(unquote(urlsplit(address).path)[1:], []).extend(words.splitlines())

    def of(self, image_path: str) -> str:
        return "\n".join(list(dict.fromkeys(self._lines.get(image_path, [])))[:_MOST_LINES])
