"""The cells of a draw.io page, and the labels that they show."""

import re
from collections.abc import Iterator

from lxml import etree

from umlatlas.imaging.svg.css import leading_number
from umlatlas.reader.markup import html_text

_MOST_PLACEHOLDERS = 20
_XML = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
_HTML = etree.HTMLParser(encoding="utf-8", no_network=True)


def drawio_text(source: str) -> str:
    """Empty where the source cannot tell: a file of several pages does not say which one was drawn."""
    root = parse_page(source)
    return "" if leading_number(root.get("pages")) > 1 else "\n".join(map(label_of, shown_cells(root)))


def parse_page(source: str) -> etree._Element:
    try:
        root = etree.fromstring(source.encode(errors="replace"), _XML)
    except etree.XMLSyntaxError:
        root = None
    return etree.Element("none") if root is None else root


def shown_cells(root: etree._Element) -> Iterator[etree._Element]:
    """In reading order, each before its children."""
    children: dict[str | None, list[etree._Element]] = {}
    for cell in root.iter("mxCell"):
        children.setdefault(cell.get("parent"), []).append(cell)
    waiting = children.pop(None, [])
    while waiting:
        cell = waiting.pop()
        if cell.get("visible") != "0":
            yield cell
            if cell.get("collapsed") != "1":
                waiting += sorted(children.pop(owner_of(cell).get("id"), []), key=_place)[::-1]


def owner_of(cell: etree._Element) -> etree._Element:
    """A cell with data of its own is wrapped in an element that holds its id and label."""
    is_wrapped = not cell.get("id") and cell.getparent() is not None and cell.getprevious() is None
    return cell.getparent() if is_wrapped else cell


def label_of(cell: etree._Element, rule: str = "") -> str:
    """`rule` is the text that stands for a horizontal rule."""
    owner, style = owner_of(cell), cell.get("style", "")
    label: str = "" if "noLabel=1" in style else owner.get("value") or owner.get("label", "")
    if owner.get("placeholders") == "1":
        label = re.sub(r"%([\w-]+)%", lambda name: owner.get(name[1], "")[:1000], label, count=_MOST_PLACEHOLDERS)
    if label and ("html=1" in style or "whiteSpace=wrap" in style):
        markup = re.sub(r"<hr\b[^<>]*>", f"<br>{rule}<br>", label.replace("\n", "<br>"))
        return html_text(etree.fromstring(b"<p>" + markup.encode(), _HTML))
    return label


def _place(cell: etree._Element) -> tuple[bool, float, float]:
    """Shapes from the top down, then the lines between them."""
    geometry = next(cell.iter("mxGeometry"), cell)
    return cell.get("edge") == "1", leading_number(geometry.get("y")), leading_number(geometry.get("x"))
