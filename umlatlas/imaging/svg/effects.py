"""Shadows, blurs and textures are left out. They say nothing, and one of them can take librsvg two seconds."""

import re

from lxml import etree

from umlatlas.imaging.svg.document import SVG

_DECORATIVE = [
    f"{SVG}fe{name}"
    for name in (
        *("Offset", "DropShadow", "GaussianBlur", "Morphology", "ConvolveMatrix"),
        *("Turbulence", "DisplacementMap", "DiffuseLighting", "SpecularLighting"),
    )
]
_FILTER = re.compile(r"(?<![\w-])filter\s*:([^;}]*)")
_FUNCTION = re.compile(r"""drop-shadow\(|blur\(|url\(\s*['"]?#([^\s'"()]+)""")


def needed_filters(root: etree._Element) -> set[str]:
    """The ids of the others. Cairo's masks, for one, show nothing without theirs."""
    return {each.get("id") for each in root.iter(f"{SVG}filter") if next(each.iter(*_DECORATIVE), None) is None}


def without_effects(css: str, needed: set[str]) -> str:
    def is_needed(value: str) -> bool:
        return all(name in needed for name in _FUNCTION.findall(value))

    return _FILTER.sub(lambda found: found[0] if is_needed(found[1]) else "filter:none", css)
