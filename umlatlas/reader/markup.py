"""The words in HTML labels."""

import re
from collections.abc import Iterator

from lxml import etree

from umlatlas.imaging.svg.css import BLOCKS, declarations

_BREAKS = {*BLOCKS, "br", "td", "th"}


def tag_of(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def is_hidden(element: etree._Element) -> bool:
    if not isinstance(element.tag, str) or tag_of(element) in ("style", "script", "title", "desc", "metadata"):
        return True
    style = dict(element.items()) | declarations(element.get("style", ""))
    return style.get("display") == "none" or style.get("visibility") == "hidden"


def html_text(element: etree._Element) -> str:
    """With a line break wherever the markup makes one."""
    return "".join(_pieces(element))


def _pieces(element: etree._Element) -> Iterator[str]:
    edge = "\n" * (tag_of(element) in _BREAKS)
    yield edge + collapsed(element.text)
    for child in element:
        if not is_hidden(child):
            yield from _pieces(child)
        yield collapsed(child.tail)
    yield edge


def collapsed(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")
