"""How long an SVG will take to draw, judged from its content alone, and so alike on every machine."""

import re

from lxml import etree

from umlatlas.imaging.svg.document import LINKS, SVG

# Seconds on one core, as measured with librsvg.
SECONDS_A_BYTE = 0.2e-6
_ELEMENT, _CHARACTER, _PATTERN = 20e-6, 25e-6, 0.1
_LAYER, _FILTER_STEP, _MASK = 0.25e-9, 2e-9, 15e-9  # for each pixel of the page
_SMALL, _SMALL_FILES_BYTE = 2**18, 3e-6

_COSTLY = [f"{SVG}{tag}" for tag in ("use", "pattern", "mask", "filter")]
_WRITTEN = {f"{SVG}{tag}" for tag in ("text", "tspan", "textPath")}
_XHTML = "{http://www.w3.org/1999/xhtml}"
_REFERENCE = re.compile(r"""url\(\s*['"]?#([^\s'"()]+)""")
_TRANSLUCENT = re.compile(r"(?<!-)opacity:\s*0?\.")


def expected_seconds(root: etree._Element, size: int, pixels: float) -> float:
    """What is referred to counts each time: a few lines of `use` or `pattern` can stand for a billion shapes."""
    if size < _SMALL and next(root.iter(*_COSTLY), None) is None:
        return size * _SMALL_FILES_BYTE  # most diagrams, which are spared the count
    sheets = "".join(sheet.text or "" for sheet in root.iter("{*}style"))
    class_seconds = _LAYER * pixels if _TRANSLUCENT.search(sheets) else 0
    named: dict[str, etree._Element] = {}
    known: dict[str, float] = {}

    def referred(name: str) -> float:
        if name not in known:
            if not named:
                named.update({"": root} | {str(each): each.getparent() for each in root.xpath("//@id")})
            known[name] = 0  # a cycle is not drawn
            known[name] = drawn(named[name]) if name and name in named else 0
        return known[name]

    def drawn(top: etree._Element) -> float:
        seconds = 0.0
        for element in top.iter("*"):
            seconds += _own_seconds(element, pixels)
            for key, value in element.items():
                if key == "d" or key == "points":
                    seconds += SECONDS_A_BYTE * len(value)
                elif key in LINKS:
                    is_repeated = value.startswith("#") and element.tag != f"{SVG}a"
                    seconds += referred(value[1:]) if is_repeated else SECONDS_A_BYTE * len(value)
                elif key == "class":
                    seconds += class_seconds
                elif (key == "opacity" and value != "1") or ("opacity:" in value and _TRANSLUCENT.search(value)):
                    seconds += _LAYER * pixels
                if "url(" in value:
                    seconds += sum(map(referred, _REFERENCE.findall(value)))
        return seconds

    has_pattern = next(root.iter(f"{SVG}pattern"), None) is not None
    return drawn(root) + SECONDS_A_BYTE * len(sheets) + _PATTERN * has_pattern


def _own_seconds(element: etree._Element, pixels: float) -> float:
    tag = element.tag
    if tag in _WRITTEN or (tag.startswith(_XHTML) and tag != f"{_XHTML}style"):
        return 3 * _ELEMENT + _CHARACTER * (len((element.text or "").strip()) + len((element.tail or "").strip()))
    if tag == f"{SVG}filter":
        return _FILTER_STEP * pixels * len(element)
    return _MASK * pixels if tag == f"{SVG}mask" else _ELEMENT
