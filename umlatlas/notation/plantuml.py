"""A class model as PlantUML."""

import re
from collections.abc import Iterator

from umlatlas.notation.members import as_multiplicity
from umlatlas.notation.members.rows import SIGNS
from umlatlas.notation.model import Class, ClassModel, Member, Relation, RelationKind
from umlatlas.notation.names import DistinctNames, one_line

_ARROWS: dict[RelationKind, str] = {
    "association": "--",
    "aggregation": "o--",
    "composition": "*--",
    "dependency": "..>",
    "generalization": "<|--",
    "realization": "<|..",
}
# A line that starts with one of these words is not taken for a link.
_COMMANDS = re.compile(
    r"(?i)title|caption|header|footer|legend|mainframe|note|hide|show|remove|restore|scale|rotate|skin\w*|sprite|set"
    r"|page|newpage|package|namespace|together|url|end|left|right|center|top|bottom|as|o|x|minwidth|layout_new_line"
    r"|abstract|class|interface|enum|annotation|entity|object|map|json|circle|diamond|struct|protocol|exception"
)
_TAGS = (
    r"(?i:[biusw]|br|del|strike|plain|color|back|size|font|img|su[bp]|code|math|latex|text|center|left|right|qrcode)"
)
_SPECIAL = re.compile(
    r"[^\w ,.:;()\[\]<>=+*/?$-]"  # whatever is not known to be harmless
    r"|([.:\[\]=*/_>-])(?=\1)|^[^\w$]"  # creole, links and rules
    rf"|<(?!(?!{_TAGS}\b)\w+[,<>])"  # all but the bracket of `List<Item>`
)


def as_plantuml(model: ClassModel) -> str:
    names = DistinctNames("_", taken=(each.name for each in model.classes))
    codes = {each.name: each.name if _is_code(each.name) else names.take("C") for each in model.classes}
    lines = [line for each in model.classes for line in _class(each, codes[each.name])]
    lines += [_link(relation, codes) for relation in model.relations]
    return "\n".join(["@startuml", "hide empty members", *lines, "@enduml", ""])


def _is_code(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z](?:_?[A-Za-z0-9])*", name)) and not _COMMANDS.fullmatch(name)


def _text(text: str, special: str = "") -> str:
    """PlantUML decodes `&#60;` only as it draws, so none of the text can be taken for a directive or for markup."""
    pattern = f"{_SPECIAL.pattern}|{special}" if special else _SPECIAL
    # Older versions crash on the codes of `$` and of the backslash, so that becomes its look-alike.
    return re.sub(pattern, lambda found: "∖" if found[0] == "\\" else f"&#{ord(found[0])};", one_line(text))


def _class(found: Class, code: str) -> Iterator[str]:
    keyword = "abstract class" if found.abstract and found.kind == "class" else found.kind
    name = code if code == found.name else f'"{_text(found.name, "[<>:]") or " "}" as {code}'
    heading = " ".join(
        [keyword, name, *(f"<<{text}>>" for each in found.stereotypes if (text := _text(each, "[<>(]")))]
    )
    rows = [_member(each, is_operation=False) for each in found.attributes]
    rows += [_member(each, is_operation=True) for each in found.operations]
    yield from [f"{heading} {{", *(f"  {row}" for row in rows), "}"] if rows else [heading]


def _member(member: Member, is_operation: bool) -> str:
    text = f"{member.name}({member.parameters or ''})" if is_operation else member.name
    text = _text(f"{text} : {member.type}" if member.type else text)
    if member.multiplicity:
        text += f" [{_multiplicity(member.multiplicity)}]"
    if member.default:
        text += f" = {_text(member.default)}"
    is_mistakable = not is_operation and ("(" in text or ")" in text)
    flags = {"{static} ": member.static, "{abstract} ": member.abstract, "{field} ": is_mistakable}
    return (
        "".join(flag for flag, is_set in flags.items() if is_set)
        + (SIGNS[member.visibility] if member.visibility else "")
        + text
    )


def _multiplicity(text: str) -> str:
    return text if as_multiplicity(text) == text else _text(text)


def _link(relation: Relation, codes: dict[str, str]) -> str:
    left = [codes[relation.source], _end(relation.source_role, relation.source_multiplicity)]
    right = [codes[relation.target], _end(relation.target_role, relation.target_multiplicity)]
    arrow = _ARROWS[relation.kind]
    if arrow.startswith("<"):
        left, right = right, left  # the first class is drawn on top, where a parent belongs
    elif relation.directed and not arrow.endswith(">"):
        arrow += ">"
    stereotype = re.fullmatch(r"«(\w+)»", relation.label or "")
    label = f"<<{_text(stereotype[1])}>>" if stereotype else _text(relation.label or "", "[<>]$")
    return " ".join(filter(None, [*left, arrow, *reversed(right), label and f": {label}"]))


def _end(role: str | None, multiplicity: str | None) -> str:
    text = "\\n".join(filter(None, [_text(role or ""), _multiplicity(multiplicity or "")]))
    return text and f'"{text}"'
