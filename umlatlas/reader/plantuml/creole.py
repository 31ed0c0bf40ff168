"""A label without its formatting."""

import html
import re

_TAG = re.compile(
    r"</?(?:[bius]|w|del|strike|plain|color|back|size|font|img|su[bp]|code|math|latex|text|center|left|right)"
    r"(?:[ :=][^<>]*)?>|<[$&#:][^<>]*>",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[{2,3}+[^\s\[\]{]*+(?:\{[^{}]*+\})? ?([^\[\]]*+)\]\]+")
_EMPHASIS = re.compile(r'(\*\*|(?<!:)//|""|__|~~|--)(?=\S)(.+?)\1')
_ORNAMENT = re.compile(r"^ *+(?:[=*]+ |=+|[-=._]{2,})|[-=_.]{2,9}+ *+$|\|=?", re.MULTILINE)
_CODE_POINT = re.compile(r"<U\+([0-9A-Fa-f]{4,5})>")
_SPOT = re.compile(r"<<\s*\([^()]*\)\s*")


def plain(label: str) -> str:
    label = re.sub(r"\\[nlr]|<br/?>|%(?:newline|n)\(\)|[\ue100-\ue103]", "\n", label).replace("\\t", " ")
    label = _TAG.sub("", _LINK.sub(r"\1", _SPOT.sub("<<", label)))
    label = re.sub(r"<<([^<>]*)>>", lambda found: f"«{found[1].strip()}»" if found[1].strip() else "", label)
    label = _ORNAMENT.sub(" ", _EMPHASIS.sub(r"\2", _EMPHASIS.sub(r"\2", label)))
    return html.unescape(_CODE_POINT.sub(r"&#x\1;", label))
