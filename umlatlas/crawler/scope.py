"""Which addresses belong to a site, and which can be asked for at all."""

from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS
from w3lib.url import safe_url_string

from umlatlas.crawler.sources import MAX_ADDRESS

_NOT_PAGES = tuple(f".{extension}" for extension in IGNORED_EXTENSIONS)


class Scope:
    """A host, with or without `www.`, and a folder on it."""

    def __init__(self, start: str, landed_at: str) -> None:
        """A redirect may move the site, or show that `/docs` is a folder, but never narrows it further."""
        typed, landed = _without_scheme(start), _without_scheme(landed_at)
        folders = (f"{typed}/", _folder(typed), _folder(landed))
        self._prefix = next(folder for folder in folders if landed.startswith(folder))

    def __contains__(self, url: str) -> bool:
        return f"{_without_scheme(url)}/".startswith(self._prefix)

    def has_host_of(self, url: str) -> bool:
        return _without_scheme(url).partition("/")[0] == self._prefix.partition("/")[0]


def is_requestable(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_a_host = bool(parts.hostname) and parts.port != 0 and not parts.username
        return parts.scheme in ("http", "https") and has_a_host and len(url) <= MAX_ADDRESS
    except ValueError:
        return False


def may_be_a_page(url: str) -> bool:
    return is_requestable(url) and not urlsplit(url).path.lower().endswith(_NOT_PAGES)


def _without_scheme(url: str) -> str:
    parts = urlsplit(safe_url_string(url))
    return parts.netloc.lower().removeprefix("www.") + (parts.path or "/")


def _folder(address: str) -> str:
    return address.rpartition("/")[0] + "/"
