"""Where DOCX and PPTX markup places a picture."""

import re
from dataclasses import dataclass

from umlatlas.imaging.documents.office.archive import Element, Link, attribute

PICTURE_TAGS = ("{*}blip", "{*}imagedata")

_FOLDERS = re.compile(r"^[A-Z]:\\.*\\")  # Office fills in the path that the picture came from


@dataclass(frozen=True)
class Placed:
    page: int | None
    words: str
    files: tuple[str, ...]
    """Versions of one picture, best first."""


def files_of(picture: Element, links: dict[str, Link]) -> tuple[str, ...]:
    """Nothing for a picture that is only linked, or that stands in for another in older programs."""
    for fallback in picture.iterancestors("{*}Fallback"):
        for choice in fallback.itersiblings("{*}Choice", preceding=True):
            if next(choice.iter(*PICTURE_TAGS), None) is not None:
                return ()
    ids = (
        attribute(version, "embed") or attribute(version, "id") for version in (*picture.iter("{*}svgBlip"), picture)
    )
    return tuple(links[link_id].target for link_id in ids if link_id in links)


def alternative_text(picture: Element) -> list[str]:
    if picture.tag.endswith("}imagedata"):
        return [_FOLDERS.sub("", picture.getparent().get("alt", ""))]
    properties = [
        *(shape.find("*/{*}cNvPr") for shape in picture.iterancestors("{*}pic", "{*}sp", "{*}graphicFrame")),
        *(drawing.find("{*}docPr") for drawing in picture.iterancestors("{*}inline", "{*}anchor")),
    ]
    texts = (found.get(name, "") for found in properties if found is not None for name in ("title", "descr"))
    return [_FOLDERS.sub("", text) for text in texts]
