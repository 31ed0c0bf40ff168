"""Drawing through libvips and librsvg, after rewriting what they would draw differently from a browser."""

import re

import pyvips
from lxml import etree
from PIL import Image

from umlatlas.errors import UnreadableImage
from umlatlas.imaging.svg.css import declarations, plain_css, root_variables
from umlatlas.imaging.svg.fonts import FAMILY, FONT_FILES, fit_text_length, with_known_fonts
from umlatlas.imaging.svg.html_labels import replace_html_labels
from umlatlas.imaging.vips import cause_of, to_pillow

SVG = "{http://www.w3.org/2000/svg}"
SHORTEST_LONG_SIDE, LONGEST_SIDE = 1024, 2048

_PIXELS_PER = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16, "ex": 8}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_STYLED = etree.XPath("//@style | //@fill | //@stroke | //@color | //@stop-color | //@font-family")
# Loading no DTD and resolving only the file's own entities keeps a document from reading anything else.
_PARSER = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True)

for _file in FONT_FILES.values():
    pyvips.Image.text("a", fontfile=_file)  # the only way to add a font to libvips


def render_svg(data: bytes) -> tuple[Image.Image, tuple[int, int]]:
    """The drawing in RGBA, and the size that it states."""
    try:
        return _rendered(_parsed(data))
    except pyvips.Error as error:
        raise UnreadableImage(f"damaged SVG: {cause_of(error)}") from error
    except RecursionError as error:
        raise UnreadableImage("the SVG is nested too deeply") from error


def _rendered(root: etree._Element) -> tuple[Image.Image, tuple[int, int]]:
    width, height = _stated_size(root)
    longest = max(width, height)
    scale = min(max(longest, SHORTEST_LONG_SIDE), LONGEST_SIDE) / longest
    _simplify_styles(root)
    _drop_shadows(root)
    replace_html_labels(root)
    for text in root.iter(f"{SVG}text"):
        fit_text_length(text)
    image = to_pillow(_loaded(_frame(root, width, height, scale)))
    return image, (max(round(width), 1), max(round(height), 1))


def _loaded(root: etree._Element) -> pyvips.Image:
    """From a buffer, librsvg has no base address and so follows only `data:` references."""
    smooth_edges = "* { shape-rendering: auto !important }"  # crisp hairlines vanish when a large drawing is shrunk
    return pyvips.Image.svgload_buffer(etree.tostring(root), stylesheet=smooth_edges, unlimited=True)


def _parsed(data: bytes) -> etree._Element:
    try:
        root = etree.fromstring(data.lstrip(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise UnreadableImage(f"damaged SVG: {error.msg}") from error
    if root.tag == "svg":  # cut out of a web page, where the namespace goes without saying
        root.set("xmlns", SVG.strip("{}"))
        return _parsed(etree.tostring(root))
    if root.tag != f"{SVG}svg":
        raise UnreadableImage("XML, but not an SVG image")
    etree.strip_elements(root, "{http://www.w3.org/2001/XInclude}*", f"{SVG}script", with_tail=False)
    return root


def _length(text: str | None) -> float:
    found = re.fullmatch(rf"\s*({_NUMBER})\s*([a-z]*)\s*", text or "")
    length = float(found[1]) * _PIXELS_PER.get(found[2], 0) if found else 0
    return length if 0 < length < 1e9 else 0


def _view_box(root: etree._Element) -> tuple[float, float] | None:
    sides = [_length(number) for number in re.findall(_NUMBER, root.get("viewBox", ""))[2:]]
    return (sides[0], sides[1]) if len(sides) == 2 and all(sides) else None


def _stated_size(root: etree._Element) -> tuple[float, float]:
    width, height = _length(root.get("width")), _length(root.get("height"))
    box_width, box_height = _view_box(root) or (width, height)
    if not (box_width and box_height):
        if root.find(f"{SVG}defs/{SVG}font") is not None:
            raise UnreadableImage("an SVG font, not a picture")
        extent = _loaded(root)
        box_width, box_height = width or extent.width, height or extent.height
    width = width or (height * box_width / box_height if height else box_width)
    return width, height or width * box_height / box_width


def _simplify_styles(root: etree._Element) -> None:
    sheets = list(root.iter("{*}style"))
    variables = root_variables([*(sheet.text or "" for sheet in sheets), root.get("style", "")])
    for sheet in sheets:
        sheet.text = with_known_fonts(plain_css(sheet.text or "", variables))
    simplified: dict[tuple[str, str], str] = {}
    for value in _STYLED(root):
        name = value.attrname
        key = (name, str(value))
        if key not in simplified:
            prefix = "font-family:" * (name == "font-family")
            simplified[key] = with_known_fonts(prefix + plain_css(key[1], variables)).removeprefix(prefix)
        if simplified[key] != value:
            value.getparent().set(name, simplified[key])


def _drop_shadows(root: etree._Element) -> None:
    """A shadow costs librsvg a pass over the whole page for every shape that casts it."""
    for effect in list(root.iter(f"{SVG}filter")):
        casts_shadow = next(effect.iter(f"{SVG}feOffset", f"{SVG}feDropShadow"), None) is not None
        if casts_shadow:
            effect.attrib.pop("id", "")


def _frame(root: etree._Element, width: float, height: float, scale: float) -> etree._Element:
    """The drawing at its final size, over the background that its style gives it."""
    style = declarations(root.get("style", ""))
    colour = style.get("background-color") or style.get("background")
    if _view_box(root) is None:
        root.set("viewBox", f"0 0 {width} {height}")
    size = {"width": str(max(round(width * scale), 1)), "height": str(max(round(height * scale), 1))}
    root.attrib.update(size)
    root.attrib.pop("x", "")
    root.attrib.pop("y", "")
    root.set("style", ";".join(f"{name}:{value}" for name, value in style.items() if name not in size))
    frame = etree.Element(f"{SVG}svg", {**size, "font-family": FAMILY, "font-size": "16"}, {None: SVG.strip("{}")})
    if colour:
        etree.SubElement(frame, f"{SVG}rect", size, style=f"fill:none;stroke:none;fill:{colour}")
    frame.append(root)
    return frame
