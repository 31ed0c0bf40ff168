"""The fonts installed on this system, with Pillow's own as the last resort."""

from functools import cache, lru_cache
from pathlib import Path

from PIL import ImageFont

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "C:/Windows/Fonts",
)
_STYLES = {
    "Regular": "regular",
    "Book": "regular",
    "Roman": "regular",
    "Hand": "regular",
    "Medium": "regular",
    "Bold": "bold",
    "Italic": "italic",
    "Oblique": "italic",
}


@cache
def _files() -> dict[tuple[str, str], Path]:
    files: dict[tuple[str, str], Path] = {}
    for path in sorted(path for folder in _FOLDERS for path in Path(folder).expanduser().rglob("*.[ot]t[fc]")):
        try:
            family, style = ImageFont.truetype(path).getname()
        except OSError:
            continue
        if family and style in _STYLES and (style != "Medium" or (family, "regular") not in files):
            files[family, _STYLES[style]] = path
    return files


@lru_cache(maxsize=256)
def font(family: str, style: str, size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    path = _files().get((family, style)) or _files().get((family, "regular"))
    if not path:
        return ImageFont.load_default(size)
    return ImageFont.truetype(path, size * _enlargement(path), layout_engine=ImageFont.Layout.BASIC)


@cache
def _enlargement(path: Path) -> float:
    """What makes its letters as tall as Helvetica's. Those of handwriting fonts may be half that."""
    face = ImageFont.truetype(path, 100)
    height = -sum(face.getbbox(letter, anchor="ls")[1] for letter in "xH")
    return min(max(124 / height, 0.8), 1.8) if height else 1


@cache
def families_showing(letter: str) -> list[str]:
    """The families that have this letter, and the brackets that stand in for guillemets."""

    def shows(family: str) -> bool:
        missing, *wanted = (bytes(font(family, "regular", 16).getmask(text)) for text in ("\uffff", letter, "<"))
        return all(map(any, wanted)) and missing not in wanted

    return [family for family, style in _files() if style == "regular" and shows(family)]
