"""The rows of a class's lower compartments."""

import re
from dataclasses import replace

from umlatlas.notation.members.multiplicity import as_multiplicity
from umlatlas.notation.members.spelling import has_letters, masked, partition_outside, split_outside, tidy
from umlatlas.notation.members.typed_names import is_surely_a_type, name_and_type
from umlatlas.notation.model import Member, Visibility
from umlatlas.notation.names import one_line

# PlantUML and Eclipse draw these shapes for the four visibilities. OCR has Chinese characters for some.
_MARKS: dict[Visibility, str] = {"public": "+†十○●◯", "private": "-一□■口", "protected": "#♯井◇◆♦", "package": "~△▲"}
SIGNS = {name: marks[0] for name, marks in _MARKS.items()}
_VISIBILITIES = {mark: name for name, marks in _MARKS.items() for mark in (*marks, name)}
_KEYWORDS = (
    "public|private|protected|internal|static|final|abstract|virtual|override|const|constexpr|readonly|synchronized"
    "|volatile|transient|extern|inline|explicit|async|def|fun|func|fn|pub|var|val|let|mutable|suspend|lateinit"
)
_PREFIX = re.compile(
    rf"(?P<keyword>{_KEYWORDS})(?= [^\s:=(])"
    r"|(?P<mark>[-+#†♯○●◯□■◇◆♦△▲]|~(?![A-Z]\w* ?\( ?(?:void)? ?\)(?! ?: ?\w))|[十一口井](?= ?[A-Za-z_]| \w))"
    r"|@[A-Z]\w+(?:\([^()]*\))?(?= \w)|<[A-Z][\w, ]*>(?= \w)|(?:PK|FK)(?= \w)|\d{1,2}[.)](?= ?[^\W\d])|(?:self|this)\."
    r"|(?P<icon>[oO0mfpct\d回田日目〇]|[oO0]?(?:SF|FS)|[oO0][SFCA]|\([mfpc]\))(?= [^\s:=(\[,])"
    r"|[^\w\s$(\[<~]|_(?= )|[<(\[][>)\]](?= )"
)
_STEREOTYPE = re.compile(r"(?<![\w<])(?:«|<<|<(?=[a-z]+>>))([^<>«»]*)(?:»|>>?)|«([^«»]*)»")
_PROPERTY = re.compile(r"(?<!=)(?<!= )\{([^{}]+)(?:\}|$)")
_REMARK = re.compile(r"(?:^|\s)//.*|/\*.*?\*/|\((?:PK|FK|KP|[PF]K, ?[PF]K)\)| \((?=[^()]*[\u2e80-\ud7ff])[^():]*\)$")
_OPERATOR = re.compile(r"\boperator ?(\(\)(?= ?\()|\[ ?\]|[-+*/%^&|~!=<>,]{1,3})")
_COLON = r"(?<!:):(?!:)|::(?= )"
_COLUMN_TYPE = re.compile(r"(?i) (?:(?:var)?char|int|decimal)\(\d[\d, ]*\)$")
_AFTER_PARAMETERS = re.compile(r"\b(?:const|override|noexcept|final)$|^const\b|\bthrows .*|= ?(?:0|default|delete)$")
_SECTION_TITLE = re.compile(
    r"(?:(?:public|private|protected|static|owned) )?(?:attributes|operations|methods|fields|properties|constructors"
    r"|nested types|literals|atributos|m[ée]todos|attributs|m[ée]thodes|methoden|属性|方法|поля|методы)"
)
# These are common names of attributes too, so only the spelling that a tool gives them counts.
_TOOL_TITLES = {"Events", "Members", "Navigation Properties", "Scalar Properties", "Responsibilities", "constraints"}


def member_text(member: Member) -> str:
    """As UML writes it."""
    parts = (
        member.visibility and SIGNS[member.visibility],
        member.name if member.parameters is None else f"{member.name}({member.parameters})",
        member.type and f": {member.type}",
        member.multiplicity and f"[{member.multiplicity}]",
        member.default and f"= {member.default}",
        "{static}" * member.static,
        "{abstract}" * member.abstract,
    )
    return one_line(" ".join(filter(None, parts)))


def parse_member(text: str, confidence: float = 1.0) -> Member | None:
    """None where the row names nothing, as with `...` or a rule."""
    member = Member("", confidence=confidence)
    text = _REMARK.sub(lambda found: found[0] if _is_call(found) else " ", tidy(text))
    notes = " ".join(found[0] for pattern in (_STEREOTYPE, _PROPERTY) for found in pattern.finditer(text)).lower()
    text = " ".join(_PROPERTY.sub(" ", _STEREOTYPE.sub(" ", text)).split())
    text, keywords = _without_prefixes(text, member)
    is_code = bool(member.visibility or keywords or text.endswith(";"))
    _read_declaration(text.rstrip(";, "), member, is_code)
    words = {*keywords, *re.findall(r"\w+", notes)}
    member.static = bool(words & {"static", "classifier"})
    member.abstract |= "abstract" in words
    is_accessor = re.fullmatch(r"[gs]et[A-Z]\w*", member.name) and not member.type
    if member.parameters is None and "field" not in words and ("method" in words or is_accessor):
        member.parameters = ""
    return member if has_letters(member.name) and member.name.lower() != "etc" else None


def parse_members(text: str, confidence: float = 1.0) -> list[Member]:
    """As `parse_member`, but a row such as `x, y : int` or `RED, GREEN` gives a member for each name."""
    if not (member := parse_member(text, confidence)):
        return []
    if member.parameters is not None or not re.fullmatch(r"\w+(?: ?, ?\w+)+", member.name):
        return [member]
    return [replace(member, name=name) for name in split_outside(member.name, ",")]


def is_continuation(previous: str, line: str) -> bool:
    """Whether `line` is the rest of the member that `previous` began."""
    previous, line = tidy(previous), tidy(line)
    if not previous or not line or re.match(r"[+#~]|-(?!>)", line):
        return False
    if re.match(r"[:=,)>\]]|->|\[[\d*.]*\]|\{[^{}]*\}$|throws ", line):
        return not re.match(r"[>=] ?\w+ ?[:(]", line)
    before, after = masked(previous), masked(line)
    if re.search(r"\((?!_*\))|\w<(?!_*>)", before):
        # OCR loses closing brackets, so an open one is not proof enough.
        return not re.match(r"\w+ ?\(", after) or previous.endswith(",")
    if re.search(r"^[^(]*\)", after):
        return True
    if line.startswith("("):
        return "(" not in previous and ":" not in previous
    if previous.endswith((":", "=", "->")):
        return not is_section_title(previous) and not re.search(rf"\(|{_COLON}", after)
    is_one_word = re.fullmatch(r"[-+#~] ?[^\s:(]+", before) is not None
    return is_one_word and is_surely_a_type(previous[1:].strip()) and "(" in line


def is_section_title(text: str) -> bool:
    """Such as the `Fields` and `Methods` that Visual Studio writes above them."""
    text = tidy(text)
    if re.search(r"^[-+#~] ?[a-z]\w*$|\(", text):
        return False
    title = re.sub(r"^(?:\W|[\d日曰口回田白EBAv](?=\s)|[日曰口回田白](?=[A-Z]))+|\W+$", "", text)
    return title in _TOOL_TITLES or bool(_SECTION_TITLE.fullmatch(title.lower()))


def _is_call(remark: re.Match[str]) -> bool:
    """Words in brackets translate a Latin name, but are the parameters of a name in their own script."""
    return remark[0].startswith(" (") and not remark.string[: remark.start()].isascii()


def _without_prefixes(text: str, member: Member) -> tuple[str, list[str]]:
    keywords = []
    while found := _PREFIX.match(text):
        rest = text[found.end() :].lstrip()
        if found["icon"] and is_surely_a_type(rest) and " " not in masked(rest) and "(" not in rest:
            break
        keywords += [found["keyword"]] if found["keyword"] else []
        member.visibility = member.visibility or _VISIBILITIES.get(found[0])
        text = rest
    return text, keywords


def _read_declaration(text: str, member: Member, is_code: bool) -> None:
    if operator := _OPERATOR.search(text):
        _read_declaration(f"{text[: operator.start()]}operator{text[operator.end() :]}", member, is_code=True)
        member.name += operator[1].replace(" ", "")
        return
    first = re.search(rf"(?<=.)\(|=|{_COLON}", masked(text))
    if first and first[0] == "(" and not _COLUMN_TYPE.search(text):
        _read_operation(text[: first.start()].strip(), text[first.start() :], member, is_code)
        return
    declared, default = partition_outside(text, "=")
    name, type_name = partition_outside(declared, _COLON)
    if not type_name and default:
        default, type_name = partition_outside(default, _COLON)
    if type_name and _is_reversed(name, type_name):
        _read_declaration(f"{name} {type_name}", member, is_code)
    elif type_name:
        _set_name(member, re.sub(r"^[SFCA] (?=\w+$)", "", name), type_name)
    else:
        _set_name(member, *name_and_type(name, is_code, may_trail=True))
    member.default = default or None


def _is_reversed(name: str, type_name: str) -> bool:
    """As in `String : name`."""
    if not re.fullmatch(r"(?i)int|string|bool(ean)?|double|float|void|char|long|\w+<.+>", name):
        return False
    return not is_surely_a_type(type_name.partition("(")[0]) and type_name.casefold() != name.casefold()


def _read_operation(head: str, rest: str, member: Member, is_code: bool) -> None:
    outside = masked(rest)
    if closed := re.match(r"\(_*\)", outside):
        parameters, tail = rest[1 : closed.end() - 1], rest[closed.end() :].strip()
    else:
        parameters, tail = partition_outside(rest[1:], r"->|^ ?:")
    member.parameters = parameters.strip()
    member.abstract = bool(re.search(r"= ?0$", tail))
    tail = _AFTER_PARAMETERS.sub("", _AFTER_PARAMETERS.sub("", tail).strip())
    returned = re.sub(r"^(?:->|=>|[:;\s])+", "", tail).strip()
    name, type_name = name_and_type(head, is_code, may_trail=False)
    if returned and not is_surely_a_type(type_name) and len(type_name) > 1:
        name = head
    _set_name(member, re.sub(r" ?<.*>$", "", name), returned if has_letters(returned) else type_name)


def _set_name(member: Member, name: str, type_name: str) -> None:
    name, brackets = partition_outside(name, r"(?<=.)(?=\[)")
    size = re.search(r" ?(\[[^\[\]]+\])$", type_name)
    if size and (multiplicity := as_multiplicity(size[1])):
        member.multiplicity, type_name = multiplicity, type_name[: size.start()]
    if brackets:
        member.multiplicity = as_multiplicity(brackets) or (None if type_name else "*")
        type_name += "" if member.multiplicity else brackets.replace(" ", "")
    member.name = name.rpartition("::")[2].lstrip("*&/ ").rstrip(".?!*: ") or name
    member.type = type_name or None
