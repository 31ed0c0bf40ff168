"""One sans-serif font that installs with the package, so that text has the same width on every machine."""

import re
from functools import cache

import font_roboto
from lxml import etree
from PIL import ImageFont

from umlatlas.imaging.svg.css import declarations, leading_number

FAMILY = "Roboto"
FONT_FILES = {False: font_roboto.Roboto, True: font_roboto.RobotoBold}

_FAMILIES = re.compile(r"font-family\s*:([^;}]*)")
_NOT_SANS = re.compile(r"mono|courier|consol|times|(?<!sans-)serif", re.IGNORECASE)
_MEASURED_AT = 100


def with_known_fonts(css: str) -> str:
    return _FAMILIES.sub(lambda found: found[0] if _NOT_SANS.search(found[1]) else f"font-family:{FAMILY}", css)


def is_bold(weight: str) -> bool:
    return weight in ("bold", "bolder", "600", "700", "800", "900")


def text_width(text: str, size: float, bold: bool) -> float:
    return size * sum(_advance(character, bold) for character in text)


@cache
def _advance(character: str, bold: bool) -> float:
    character = " " if character.isspace() else character  # Pillow will not measure a line break
    is_full_width = character >= "\u2e80"
    return 1 if is_full_width else _font(bold).getlength(character) / _MEASURED_AT


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT_FILES[bold], _MEASURED_AT)


def fit_text_length(text: etree._Element) -> None:
    """librsvg ignores `textLength`, which PlantUML sets on every label."""
    wanted = leading_number(text.get("textLength"))
    if not wanted or len(text):
        return
    style = {**dict(text.items()), **declarations(text.get("style", ""))}
    size, bold = leading_number(style.get("font-size")), is_bold(style.get("font-weight", ""))
    natural = text_width(" ".join((text.text or "").split()), size, bold)
    if natural and style.get("font-family", FAMILY) == FAMILY:
        x = leading_number(text.get("x"))
        text.set("transform", f"{text.get('transform', '')} translate({x}) scale({wanted / natural} 1) translate({-x})")
