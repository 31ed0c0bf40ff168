"""Drawing through libvips and librsvg, after rewriting what they would draw differently from a browser."""

import re

import pyvips
from lxml import etree
from PIL import Image

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.allowance import allowance
from umlatlas.imaging.svg.cost import SECONDS_A_BYTE, expected_seconds
from umlatlas.imaging.svg.css import declarations
from umlatlas.imaging.svg.document import NAMESPACE, SVG, TOO_DEEP, parse_svg
from umlatlas.imaging.svg.fonts import FAMILY, FONT_FILES, fit_text_length
from umlatlas.imaging.svg.html_labels import replace_html_labels
from umlatlas.imaging.svg.styles import simplify_styles
from umlatlas.imaging.vips import cause_of, to_pillow

SHORTEST_LONG_SIDE, LONGEST_SIDE = 1024, 2048
MAX_SECONDS = 20

_PIXELS_PER = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"

for _file in FONT_FILES.values():
    pyvips.Image.text("a", fontfile=_file)  # the only way to add a font to libvips


def render_svg(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """The drawing in RGBA, and the size that it states."""
    try:
        with allowance(SECONDS_A_BYTE * len(data)):
            simplify_styles(root := parse_svg(data))
            seconds = _affordable_seconds(root, len(data))
        with allowance(seconds + SECONDS_A_BYTE * len(data)):
            return _rendered(root)
    except pyvips.Error as error:
        raise UnreadableImage(f"damaged SVG: {cause_of(error)}") from error
    except RecursionError as error:
        raise UnreadableImage(TOO_DEEP) from error


def _affordable_seconds(root: etree._Element, size: int) -> float:
    width, height = _stated_size(root) or (LONGEST_SIDE, LONGEST_SIDE)
    seconds = expected_seconds(root, size, width * height * _scale(width, height) ** 2)
    if seconds > MAX_SECONDS:
        raise UnreadableImage(f"the SVG would take more than {MAX_SECONDS} s to draw; export it as PNG")
    return seconds


def _rendered(root: etree._Element) -> tuple[Image.Image, tuple[int, int]]:
    width, height = _stated_size(root) or _drawn_size(root)
    replace_html_labels(root)
    for text in root.iter(f"{SVG}text"):
        fit_text_length(text)
    image = to_pillow(_loaded(_frame(root, width, height)))
    return image, (max(round(width), 1), max(round(height), 1))


def _scale(width: float, height: float) -> float:
    longest = max(width, height)
    return min(max(longest, SHORTEST_LONG_SIDE), LONGEST_SIDE) / longest


def _loaded(root: etree._Element) -> pyvips.Image:
    """From a buffer, librsvg has no base address and so follows only `data:` references."""
    smooth_edges = "* { shape-rendering: auto !important }"  # crisp hairlines vanish when a large drawing is shrunk
    return pyvips.Image.svgload_buffer(etree.tostring(root), stylesheet=smooth_edges, unlimited=True)


def _length(text: str | None) -> float:
    found = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", text or "")
    length = float(found[1]) * _PIXELS_PER.get(found[2], 0) if found else 0
    return length if 1e-9 < length < 1e9 else 0


def _view_box(root: etree._Element) -> tuple[float, float] | None:
    sides = [_length(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))[2:]]
    return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None


def _stated_size(root: etree._Element) -> tuple[float, float] | None:
    width, height = _length(root.get("width")), _length(root.get("height"))
    box_width, box_height = _view_box(root) or (width, height)
    if not (box_width and box_height):
        return None
    width = width or (height * box_width / box_height if height else box_width)
    return width, height or width * box_height / box_width


def _drawn_size(root: etree._Element) -> tuple[float, float]:
    if root.find(f"{SVG}defs/{SVG}font") is not None:
        raise UnreadableImage("an SVG font, not a picture")
    extent = _loaded(root)
    return _length(root.get("width")) or extent.width, _length(root.get("height")) or extent.height


def _frame(root: etree._Element, width: float, height: float) -> etree._Element:
    """The drawing at its final size, over the background that its style gives it."""
    style, scale = declarations(root.get("style", "")), _scale(width, height)
    colour = style.get("background-color") or style.get("background")
    if _view_box(root) is None:
        root.set("viewBox", f"0 0 {width} {height}")
    size = {"width": str(max(round(width * scale), 1)), "height": str(max(round(height * scale), 1))}
    root.attrib.update(size)
    root.attrib.pop("x", "")
    root.attrib.pop("y", "")
    root.set("style", ";".join(f"{name}:{value}" for name, value in style.items() if name not in size))
    frame = etree.Element(f"{SVG}svg", {**size, "font-family": FAMILY, "font-size": "16"}, {None: NAMESPACE})
    if colour:
        etree.SubElement(frame, f"{SVG}rect", size, style=f"fill:none;stroke:none;fill:{colour}")
    frame.append(root)
    return frame
