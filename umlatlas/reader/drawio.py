"""The labels that a draw.io page shows."""

import re

from lxml import etree

from umlatlas.imaging.svg.fonts import leading_number
from umlatlas.reader.markup import html_text

_XML = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
_HTML = etree.HTMLParser(encoding="utf-8", no_network=True)


def drawio_text(source: str) -> str:
    """Empty where the source cannot tell: a file of several pages does not say which one was drawn."""
    root = etree.fromstring(source.encode(errors="replace") or b"<none/>", _XML)
    if root is None or leading_number(root.get("pages")) > 1:
        return ""
    children: dict[str | None, list[etree._Element]] = {}
    for cell in root.iter("mxCell"):
        children.setdefault(cell.get("parent"), []).append(cell)
    labels, waiting = [], children.pop(None, [])
    while waiting:
        cell = waiting.pop()
        if cell.get("visible") != "0":
            owner = cell if cell.get("id") or cell is root else cell.getparent()
            labels.append(_label(owner, cell.get("style", "")))
            if cell.get("collapsed") != "1":
                waiting += sorted(children.pop(owner.get("id"), []), key=_place)[::-1]
    return "\n".join(labels)


def _place(cell: etree._Element) -> tuple[bool, float, float]:
    """Shapes from the top down, then the lines between them."""
    geometry = next(cell.iter("mxGeometry"), cell)
    return cell.get("edge") == "1", leading_number(geometry.get("y")), leading_number(geometry.get("x"))


def _label(owner: etree._Element, style: str) -> str:
    label: str = "" if "noLabel=1" in style else owner.get("value") or owner.get("label", "")
    if owner.get("placeholders") == "1":
        label = re.sub(r"%([\w-]+)%", lambda name: owner.get(name[1], "")[:1000], label)
    if label and ("html=1" in style or "whiteSpace=wrap" in style):
        return html_text(etree.fromstring(b"<p>" + label.replace("\n", "<br>").encode(), _HTML))
    return label
