"""The labels that an SVG holds as text."""

from collections.abc import Iterator

from lxml import etree

from umlatlas.imaging.svg.css import declarations, leading_number
from umlatlas.imaging.svg.document import LINKS
from umlatlas.imaging.svg.fonts import text_width
from umlatlas.reader.markup import collapsed, html_text, is_hidden, tag_of

_TEMPLATES = {"defs", "symbol", "marker", "pattern", "mask", "clipPath"}
_WORD_GAP, _LABEL_GAP = 0.2, 1.0


def drawn_elements(root: etree._Element) -> Iterator[etree._Element]:
    """In the file's order, without entering labels. What `use` repeats comes once."""
    unused = {f"#{element.get('id')}": element for element in root.xpath("//*[@id]")}
    waiting = [root]
    while waiting:
        element = waiting.pop()
        tag = tag_of(element)
        if is_hidden(element) or tag in _TEMPLATES:
            continue
        yield element
        if tag == "use":
            for target in (unused.pop(link) for link in map(element.get, LINKS) if link in unused):
                if any(tag_of(each) in _TEMPLATES for each in (target, *target.iterancestors())):
                    waiting += reversed(target) if tag_of(target) == "symbol" else [target]
        elif tag == "switch":
            waiting += [branch for branch in element if _is_taken(branch)][:1]
        elif tag not in ("text", "foreignObject"):
            waiting += reversed(element)


def _is_taken(branch: etree._Element) -> bool:
    needs_a_plugin = "xhtml" not in branch.get("requiredExtensions", "xhtml")
    return not (needs_a_plugin or is_hidden(branch)) and "en" in branch.get("systemLanguage", "en")


def artwork_size(elements: list[etree._Element]) -> int:
    """The characters spent on outlines and embedded pictures."""
    return sum(len(element.get(name, "")) for element in elements for name in ("d", *LINKS))


def svg_text(elements: list[etree._Element]) -> str:
    pen = _Pen()
    for element in elements:
        if tag_of(element) == "text":
            pen.write(element)
        elif tag_of(element) == "foreignObject":
            pen.pieces += ["\n", html_text(element), "\n"]
    return "".join(pen.pieces)


class _Pen:
    """Joins what stands together on a baseline: some tools place each word, or each letter, by itself."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._x = self._y = 0.0
        self._frame: object = None

    def write(self, text: etree._Element) -> None:
        frame = (text.getparent(), text.get("transform"))
        if frame != self._frame:
            self.pieces.append("\n")
        self._frame = frame
        self._span(text, 12)

    def _span(self, span: etree._Element, inherited_size: float) -> None:
        stated = declarations(span.get("style", "")).get("font-size", span.get("font-size", ""))
        size = inherited_size if stated.endswith(("em", "%")) else leading_number(stated) or inherited_size
        is_whole = tag_of(span) == "text"
        start = leading_number(span.get("x"), 0 if is_whole else self._x)
        y = leading_number(span.get("y"), 0 if is_whole else self._y)
        y += leading_number(span.get("dy")) * (size if span.get("dy", "").endswith("em") else 1)
        if not is_whole or (span.text or "").strip() or not (len(span) and span[0].get("y")):
            self._move(start, y, size)
        self._add(span.text, size)
        for child in span:
            if not is_hidden(child):
                self._span(child, size)
            self._add(child.tail, size)
        if length := leading_number(span.get("textLength")):
            self._x = start + length

    def _move(self, x: float, y: float, size: float) -> None:
        gap = (x - self._x) / size
        if abs(y - self._y) > size / 2 or abs(gap) > _LABEL_GAP:
            self.pieces.append("\n")
        elif gap > _WORD_GAP:
            self.pieces.append(" ")
        self._x, self._y = x, y

    def _add(self, text: str | None, size: float) -> None:
        if text := collapsed(text):
            self.pieces.append(text)
            self._x += text_width(text[:1000], size, bold=False)
