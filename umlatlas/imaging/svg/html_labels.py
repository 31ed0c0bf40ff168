"""HTML labels in `foreignObject`, as draw.io and Mermaid write them, set again as SVG text.

librsvg draws nothing for them, or a fallback that draw.io has cut to a few letters.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from lxml import etree

from umlatlas.imaging.svg.cascade import Cascade
from umlatlas.imaging.svg.css import BLOCKS, declarations, leading_number
from umlatlas.imaging.svg.document import SVG
from umlatlas.imaging.svg.fonts import FAMILY, is_bold, text_width

_TAG_STYLES = {
    **dict.fromkeys(("b", "strong", "th", "h1", "h2", "h3", "h4", "h5", "h6"), "font-weight:bold"),
    **dict.fromkeys(("i", "em"), "font-style:italic"),
    "u": "text-decoration:underline",
}
_SHARE_BEFORE = {"center": 0.5, "right": 1.0, "end": 1.0, "flex-end": 1.0}
_LINE_HEIGHT, _BASELINE_BELOW_MIDDLE = 1.2, 0.35


@dataclass(frozen=True)
class _Style:
    size: float = 16
    colour: str = "#222"
    background: str = ""
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    wraps: bool = True
    share_before: float = 0
    leading: float = _LINE_HEIGHT


@dataclass
class _Line:
    style: _Style
    runs: list[tuple[str, _Style]] = field(default_factory=list)
    is_rule: bool = False
    width: float = 0

    @property
    def height(self) -> float:
        return max(style.size * style.leading for _, style in self.runs or [("", self.style)])

    def add(self, word: str, style: _Style) -> None:
        self.width += text_width(word, style.size, style.bold)
        if self.runs and self.runs[-1][1] == style:
            word = self.runs.pop()[0] + word
        self.runs.append((word, style))


def replace_html_labels(root: etree._Element) -> None:
    for switch in root.iter(f"{SVG}switch"):
        # A browser takes the first branch, whose features it has; librsvg would take the fallback.
        if len(switch) and switch[0].attrib.pop("requiredFeatures", ""):
            del switch[1:]
    if labels := list(root.iter(f"{SVG}foreignObject")):
        cascade = Cascade(root)
        for label in labels:
            _set_as_text(label, cascade)


def _set_as_text(label: etree._Element, cascade: Cascade) -> None:
    box = declarations(label[0].get("style", "")) if len(label) else {}
    left = leading_number(label.get("x")) + leading_number(box.get("margin-left"))
    top = leading_number(label.get("y")) + leading_number(box.get("padding-top"))
    is_flex = box.get("display") == "flex"
    width, height = (leading_number((is_flex and box.get(side)) or label.get(side)) for side in ("width", "height"))
    style = _Style()
    for ancestor in [*reversed(list(label.iterancestors())), label]:
        style = replace(_inherited(style, "", ancestor, cascade), background="")
    lines = _lines(_flow(label, style, cascade), width)
    block_width = max((line.width for line in lines), default=0)
    if is_flex:
        left += (width - block_width) * _share(box.get("justify-content", ""))
        top += (height - sum(line.height for line in lines)) * _share(box.get("align-items", ""))
    else:  # Mermaid sizes the box to its text, in a font that may be wider than ours
        left += max(width - block_width, 0) / 2 * any(line.style.share_before for line in lines)
        top += max(height - sum(line.height for line in lines), 0) / 2
    transform = label.get("transform", "")
    label.clear(keep_tail=True)
    label.tag = f"{SVG}g"
    label.set("transform", f"{transform} translate({left} {top})")
    y = 0.0
    for line in lines:
        _draw(label, line, y, block_width)
        y += line.height


def _share(alignment: str) -> float:
    return _SHARE_BEFORE.get(alignment.rpartition(" ")[2], 0)


def _lines(flow: Iterator[tuple[str, str, _Style]], width: float) -> list[_Line]:
    lines = [_Line(_Style())]
    for kind, text, style in flow:
        line = lines[-1]
        if not line.runs:
            line.style = style
        if kind == "hr":
            lines[-1:] = [*([line] if line.runs else []), _Line(style, is_rule=True), _Line(style)]
        elif kind == "br" or (kind == "block" and line.runs):
            lines.append(_Line(style))
        for word in re.findall(r" ?[^ ]+| ", re.sub(r"[ \t\r\n]+", " ", text)):
            overflows = lines[-1].width + text_width(word, style.size, style.bold) > width > 1
            if style.wraps and overflows and lines[-1].runs and word[0] == " " and word != " ":
                lines.append(_Line(style))
            if word := word if lines[-1].runs else word.lstrip(" "):
                lines[-1].add(word, style)
    return lines if lines[-1].runs else lines[:-1]


def _flow(parent: etree._Element, style: _Style, cascade: Cascade) -> Iterator[tuple[str, str, _Style]]:
    """Text and breaks in reading order, each as (kind, text, style)."""
    yield "text", parent.text or "", style
    for child in parent:
        tag = str(child.tag).rpartition("}")[2]
        if tag in ("br", "hr"):
            yield tag, "", style
        elif isinstance(child.tag, str) and tag not in ("style", "script"):
            edge = "block" if tag in BLOCKS else "text"
            yield edge, " " * (tag == "td"), style
            yield from _flow(child, _inherited(style, tag, child, cascade), cascade)
            yield edge, "", style
        yield "text", child.tail or "", style


def _inherited(style: _Style, tag: str, element: etree._Element, cascade: Cascade) -> _Style:
    css = declarations(_TAG_STYLES.get(tag, "")) | cascade.of(element)
    size = css.get("font-size", "")
    background = css.get("background-color", "")
    return replace(
        style,
        size=leading_number(size) if size.endswith("px") and leading_number(size) else style.size,
        colour=css.get("color") or element.get("color") or style.colour,
        background=background if background not in ("", "initial", "inherit") else style.background,
        bold=is_bold(css["font-weight"]) if "font-weight" in css else style.bold,
        italic=css["font-style"] == "italic" if "font-style" in css else style.italic,
        underlined=style.underlined or "underline" in css.get("text-decoration", ""),
        wraps=css["white-space"] != "nowrap" if "white-space" in css else style.wraps,
        share_before=_share(css["text-align"]) if "text-align" in css else style.share_before,
        leading=float(css["line-height"]) if re.fullmatch(r"\d\.\d+", css.get("line-height", "")) else style.leading,
    )


def _draw(group: etree._Element, line: _Line, top: float, block_width: float) -> None:
    if line.is_rule:
        path = f"M0 {top + line.height / 2}h{block_width}"
        etree.SubElement(group, f"{SVG}path", d=path, style="stroke:gray;stroke-width:1")
    x = (block_width - line.width) * line.style.share_before
    for words, style in line.runs:
        width = text_width(words, style.size, style.bold)
        if style.background:
            path = f"M{x} {top}h{width}v{line.height}h{-width}z"
            etree.SubElement(group, f"{SVG}path", d=path, style=f"stroke:none;fill:none;fill:{style.background}")
        css = (
            f"font-family:{FAMILY};font-size:{style.size}px;fill:{style.colour};stroke:none;text-anchor:start;"
            f"font-weight:{'bold' if style.bold else 'normal'};font-style:{'italic' if style.italic else 'normal'};"
            f"text-decoration:{'underline' if style.underlined else 'none'}"
        )
        baseline = top + line.height / 2 + style.size * _BASELINE_BELOW_MIDDLE
        text = etree.SubElement(group, f"{SVG}text", x=str(x), y=str(baseline), style=css)
        text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        text.text = words
        x += width
