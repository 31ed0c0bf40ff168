"""A class's top compartment."""

import re
from difflib import get_close_matches

from umlatlas.notation.members.spelling import has_letters, partition_outside, tidy
from umlatlas.notation.model import Class

_KEYWORDS = {
    "interface": ("interface", "interfaz", "interfaccia", "schnittstelle", "接口", "интерфейс"),
    "enum": ("enum", "enumeration", "énumération", "enumeración", "枚举"),
    "abstract": ("abstract", "abstracta", "abstraite", "abstrakt", "抽象类"),
    "class": ("class",),
}
_MEANINGS = {word: meaning for meaning, words in _KEYWORDS.items() for word in words}
_SPOTS = {"I": "interface", "E": "enum", "€": "enum", "A": "abstract"}
_SPOT = re.compile(
    r"(?:\(([CIEAcie])\)|([CIEAGOQcoe0-9€])(?= |$)|[©®回田目日国口](?= ?[A-Z]|$)"
    r"|@(?!\w+ [A-Z])|[^\w\s«<({\[$@]) ?"
)
_STEREOTYPE = re.compile(
    r"(?:«|<<|< <|\(\()([^<>«»()]*)(?:»|> ?>|>|\)\)|$)|^<([^<>«»]{3,})[>»]+"
    r"|^([^<>«»]*)(?:»|>>)|^@([A-Z]\w+) (?=[A-Z])"
)
_PROPERTY = re.compile(r"\{([^{}]*)[})]?|[(\[]((?i:abstract|interface|enum))[)}\]]")
_DECLARED = re.compile(
    r"(?:public |final |static )*(abstract class|abstract|class|interface|enum|struct)(?: |: ?)(?=\w)"
)
_VISUAL_STUDIO = re.compile(r"(?:(?:Abstract|Static|Sealed|Generic) )*(?:Class|Interface|Enum|Struct|Delegate)")
_PACKAGE = re.compile(r"\(.*\)?|from \S+|[a-z_]\w*(?:(?:\.|::)\w+)+|(?:->|[⇾➔↦]).*")
_QUALIFIER = re.compile(
    r"^.*:: ?(?=\w)|^(?:[^\W\d]\w*\.)+(?=[A-Z][\w$]*$)|^(?:[a-z_]\w*\.){2,}(?=\w+$)|^(?:\w*\\)+(?=\w)"
)


def parse_heading(lines: list[str], has_icons: bool = True) -> Class:
    """The name is bare: no package, type parameters or icon. It is empty if the lines hold none.

    Text from a source has no icons, so there the `C` of `C Compiler` is part of the name.
    """
    found = Class("")
    lines = [line for line in map(tidy, lines) if line]
    names: list[str] = []
    for place, line in enumerate(lines):
        is_alone = not names and place == len(lines) - 1
        if names and _is_kind_line(line, names):
            _note(found, line, is_stereotype=False)
            break
        if has_icons:
            line = _without_spot(_without_notes(_without_spot(line, found, is_alone), found), found, is_alone)
        line = _without_notes(line, found)
        if has_letters(line) or (line.isdigit() and (names or is_alone)):
            if not names and not is_alone and (keyword := _misread_keyword(line)):
                _note(found, keyword, is_stereotype=False)
            elif not (names and _is_package(line, names, lines)):
                names.append(line)
    found.name = _bare(_joined(names))
    return found


def _without_notes(line: str, found: Class) -> str:
    for stereotype in _STEREOTYPE.finditer(line):
        for word in "".join(stereotype.groups("")).split(","):
            _note(found, word.strip(), is_stereotype=True)
    for note in _PROPERTY.finditer(line):
        for word in "".join(note.groups("")).split(","):
            _note(found, word.strip(), is_stereotype=False)
    line = _PROPERTY.sub(" ", _STEREOTYPE.sub(" ", line)).strip()
    if declared := _DECLARED.match(line):
        _note(found, declared[1], is_stereotype=False)
        return line[declared.end() :]
    return line


def _without_spot(line: str, found: Class, is_alone: bool) -> str:
    """PlantUML and IntelliJ put a letter in a circle before the name, and other tools an icon."""
    while not line.startswith("->") and (spot := _SPOT.match(line)):
        rest = line[spot.end() :]
        if (is_alone and not has_letters(rest)) or (spot[2] and rest[:1].islower() and " " in rest):
            break
        _note(found, _SPOTS.get(spot[1] or spot[2], ""), is_stereotype=False)
        line = rest
    return line


def _note(found: Class, text: str, is_stereotype: bool) -> None:
    words = [word for word in text.lower().split() if word != "java"]
    meanings = [_MEANINGS.get(word) or _MEANINGS.get(_misread_keyword(word) or "") for word in words]
    if all(meanings) or not is_stereotype:
        found.kind = "interface" if "interface" in meanings else "enum" if "enum" in meanings else found.kind
        found.abstract |= "abstract" in meanings
    elif has_letters(text) and text not in found.stereotypes:
        found.stereotypes.append(text)


def _misread_keyword(text: str) -> str | None:
    """OCR makes letters of guillemets, as in `cinterfaces`."""
    if text[0].isupper() and text not in ("Interface", "Enumeration", "Enum"):
        return None
    close = get_close_matches(text.lower(), ["interface", "enumeration", "abstract", "enum"], n=1, cutoff=0.8)
    return close[0] if close else None


def _is_kind_line(line: str, names: list[str]) -> bool:
    """Visual Studio writes the kind under the name. `User` above `Interface` is only a long name."""
    is_phrase = line == "Interface" and re.fullmatch(r"[A-Z][a-z]+", names[-1])
    return bool(_VISUAL_STUDIO.fullmatch(line)) and not is_phrase and names != ["Abstract"]


def _is_package(line: str, names: list[str], lines: list[str]) -> bool:
    if names[-1].endswith(("::", ".", ",")) or "".join(names).count("<") > "".join(names).count(">"):
        return False
    is_objectaid = "java " in lines[0].lower()
    return is_objectaid or bool(_PACKAGE.fullmatch(line))


def _joined(lines: list[str]) -> str:
    name = ""
    for line in lines:
        if re.fullmatch(r"[a-z_]\w*(?:\.[a-z_]\w*)+", name):
            name = ""  # the package, above the name
        is_mid_word = line[0].islower() and re.fullmatch(r"\S*[a-z][A-Z]\S*", name)
        is_unspaced = name[-1:] >= "\u2e80" and line[0] >= "\u2e80"
        name += line if not name or is_mid_word or is_unspaced or name.endswith(("-", "_", ":", ".")) else f" {line}"
    return name


def _bare(name: str) -> str:
    name = partition_outside(name, r"(?<=.)(?:<|\[(?=_+\]$)|\(from | (?:extends|implements) | ?->)")[0]
    name = re.sub(r" ?\((?:from .*|[a-z_]\w*(?:\.\w+)+)\)$", "", name)
    return re.sub(r"[^\w)\]+#?!']+$", "", _QUALIFIER.sub("", name))
