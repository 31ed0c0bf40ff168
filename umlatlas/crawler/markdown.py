"""The words that the Markdown files of a tree put around its images."""

import re
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt

from umlatlas.crawler.page import read_page
from umlatlas.crawler.scope import is_requestable

MAX_MARKDOWN_BYTES = 2**20

_ROOT = "https://tree.invalid"
_MENTIONS_AN_IMAGE = re.compile(rb"!\[|<img|\.(?:png|svg|jpe?g)\)", re.IGNORECASE)
_MOST_LINES = 20
_RENDERER = MarkdownIt()
_VENDORED = re.compile(r"(^|/)(node_modules|bower_components|vendor|site-packages|Pods)/")
_BADGE = re.compile(
    r"[/.]badge(s|n|\.svg)?([/.?]|$)|shields\.io/|travis-ci\.|circleci\.com/|appveyor\.com/|coveralls\.io/"
    r"|sonarcloud\.io/|opencollective\.com/|//avatars\d*\.|contrib\.rocks/|star-history\.com/|githubassets\.com/"
)


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".markdown", ".mdx"))


def is_vendored(path: str) -> bool:
    """Other projects' Markdown shows other projects' pictures."""
    return _VENDORED.search(path) is not None


class Captions:
    def __init__(self) -> None:
        self._lines: dict[str, list[str]] = {}
        self.outside: dict[str, str] = {}
        """The addresses of images that are not in the tree, each with the first file that shows it."""

    def read(self, path: str, markdown: bytes) -> list[str]:
        """Returns the outside addresses that are new."""
        new: list[str] = []
        if not _MENTIONS_AN_IMAGE.search(markdown):
            return new
        html = _as_html(markdown.decode("utf-8-sig", errors="replace"))
        for address, words in read_page(html, f"{_ROOT}/{quote(path)}").images.items():
            if address.startswith(f"{_ROOT}/"):
                address = unquote(urlsplit(address).path)[1:]
            elif is_requestable(address) and not _BADGE.search(address) and address not in self.outside:
                self.outside[address] = path
                new.append(address)
            self._lines.setdefault(address, []).extend(words.splitlines())
        return new

    def move_inside(self, address: str, image_path: str) -> None:
        """For a full URL that turns out to name a file of the tree."""
        del self.outside[address]
        self._lines.setdefault(image_path, []).extend(self._lines.pop(address))

    def of(self, path_or_address: str) -> str:
        return "\n".join(list(dict.fromkeys(self._lines.get(path_or_address, [])))[:_MOST_LINES])


def _as_html(markdown: str) -> str:
    """One long definition can be referred to any number of times, so addresses and titles have a budget."""
    blocks, room = _RENDERER.parse(markdown), 4 * MAX_MARKDOWN_BYTES
    for token in (token for block in blocks for token in block.children or ()):
        if (room := room - sum(len(str(each)) for each in token.attrs.values())) < 0:
            token.attrs = {}
    return str(_RENDERER.renderer.render(blocks, _RENDERER.options, {}))
