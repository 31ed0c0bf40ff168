"""Every style in a file, rewritten as plain CSS in known fonts, and without effects."""

import re
from functools import cache

from lxml import etree

from umlatlas.imaging.svg.css import plain_css, root_variables
from umlatlas.imaging.svg.document import SVG
from umlatlas.imaging.svg.fonts import with_known_fonts

_STYLED = {"style", "fill", "stroke", "color", "stop-color", "font-family", "filter"}
_DECORATIVE = [
    f"{SVG}fe{name}"
    for name in (
        *("Offset", "DropShadow", "GaussianBlur", "Morphology", "ConvolveMatrix"),
        *("Turbulence", "DisplacementMap", "DiffuseLighting", "SpecularLighting"),
    )
]
_FILTER = re.compile(r"(?<![\w-])filter\s*:([^;}]*)")
_FUNCTION = re.compile(r"""drop-shadow\(|blur\(|url\(\s*['"]?#([^\s'"()]+)""")


def simplify_styles(root: etree._Element) -> None:
    sheets, filters = list(root.iter("{*}style")), _needed_filters(root)
    variables = root_variables([*(sheet.text or "" for sheet in sheets), root.get("style", "")])

    @cache
    def simplified(css: str) -> str:
        return _without_effects(with_known_fonts(plain_css(css, variables)), filters)

    for sheet in sheets:
        sheet.text = simplified(sheet.text or "")
    for element in root.iter("*"):
        for name, value in element.items():
            if name in _STYLED:
                prefix = "" if name == "style" else f"{name}:"
                if (plain := simplified(prefix + value).removeprefix(prefix)) != value:
                    element.set(name, plain)


def _needed_filters(root: etree._Element) -> set[str]:
    """The ids of those that are more than decoration. Cairo's masks, for one, show nothing without theirs."""
    return {each.get("id") for each in root.iter(f"{SVG}filter") if next(each.iter(*_DECORATIVE), None) is None}


def _without_effects(css: str, needed: set[str]) -> str:
    """Shadows, blurs and textures say nothing, and one of them can take librsvg two seconds."""

    def is_needed(value: str) -> bool:
        return all(name in needed for name in _FUNCTION.findall(value))

    return _FILTER.sub(lambda found: found[0] if is_needed(found[1]) else "filter:none", css)
