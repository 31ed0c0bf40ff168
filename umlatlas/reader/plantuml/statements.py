"""The labels in a statement of one line."""

import re
from collections.abc import Iterator

_KINDS = (
    "abstract class|abstract|actor|agent|analog|annotation|archimate|artifact|binary|boundary|box|card|circle|class"
    "|clock|cloud|collections|component|concise|control|database|diamond|entity|enum|exception|file|folder|frame"
    "|hexagon|interface|json|label|map|metaclass|namespace|node|object|package|participant|partition|person|port"
    "|portin|portout|process|protocol|queue|rectangle|robust|stack|state|storage|struct|usecase"
)
_NAME = r'"[^"]*"|\([^()]*\)|\[[^\[\]]*\]|:[^:]+:|[\w$@]+(?:(?:\.|::)[\w$]+)*'
_DECLARATION = re.compile(
    rf"(?:create )?(?:[-+#~]?(?:{_KINDS})/?\s+(?:#\w+\s+)?|\(\)\s*|create\s+|(?=[\[(:\"]))"
    rf"(?P<first>(?:{_NAME})(?:-\w+)*)(?P<generic><[^<>]+>)?(?:\s*<<[^>]*>>)?(?:\s+as\s+(?P<second>{_NAME}))?(?P<rest>.*)",
    re.IGNORECASE,
)
_HEAD = r"(?:[<>|*+#^{}/\\()]|[ox](?!\w))"
_ARROW = (
    rf"(?:{_HEAD}|(?<!\w)[ox])*+[-.=~]++(?:\[[^\]]*\])?+"
    rf"(?:(?:up?|do?|le?|ri?|down|left|right|0|\(0\)?|0\))(?:\[[^\]]*\])?(?=[-.=~]))?[-.=~]*+(?:o(?=[{{|]))?{_HEAD}*+"
)
_LINK = re.compile(
    rf'(?:& ?)?(?P<start>{_NAME}|[\[?]|)\s*(?P<near>"[^"]*")?\s*(?:[}}|]o)?{_ARROW}'
    rf'\s*(?P<far>"[^"]*"(?=\s*(?!as )[\w"(\[]))?'
    rf"\s*(?P<guard>\[[^\]]*\](?=\s*[\w\"(]))?\s*(?P<end>{_NAME}|[\]?])(?:\s+as\s+(?P<alias>\w+))?[^:]*(?::(?P<label>.*))?"
)
_CONDITION = re.compile(r"(?:else ?if|if|else|(?:repeat |end)? ?while|switch|case)\s*\(|if \"", re.IGNORECASE)
_ARROW_TO_CONDITION = re.compile(r'[^>]*-> ?(?:\[([^\]]*)\])? ?(?=if ")')
_BETWEEN_CONDITIONS = re.compile(r'^[\w ]+[("]|\)\s*(?:then|is|not|equals|(?:else ?)?if)\s*\(|[)"]\s*(?:then)?;?$')
_CAPTIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r'note "(.*)" as \w+.*',
        r'(?:/ ?)?(?:floating )?(?:[hr]?note|ref)\b(?:[^:"]|::|"[^"]*")*+:(.*)',
        r"(?:(?:left|right|center) )?(?:title|caption|header|footer|legend|mainframe|return)\b\s*:?(.*)",
        r"(?:alt|else|opt|loop|par2?|break|critical|group|box)(?:#\w+)?\s+(?:#\w+\s*)?(?![-<]+>? )(.*?)(?:#\w+|\{)?",
        r"(?:==|\.\.\.)(.*)",
        r"\|(?:#\w+\|)?(?:\w+\|(?=.))?([^|]+)\|?",
        r"-+(?:\[[^\]]*\])?-*>(.*);",
        r"(?:[*+]+|-+)(?:\[#\w+\])?[_<>]* (.*)",
    )
]
_FLOW = re.compile(r"(?:activate|deactivate|destroy)\s+(\w+|\"[^\"]*\")", re.IGNORECASE)
_MEMBER = re.compile(rf"({_NAME})\s*(?::| is )(.*)")
_STEREOTYPE = re.compile(r"<<(?!(?:choice|fork|join|start|end|history|e\w+Point)>>)[^<>]+>>")


class Statements:
    """Remembers names: one is shown where it first appears, and an alias never."""

    def __init__(self) -> None:
        self._known = {"", "*", "H", "H*", "?", "*top"}

    def hide_alias(self, line: str) -> None:
        self._known.add(line.split()[-1])
        self._known.update(re.findall(r"\bas (\w+)", line))

    def labels(self, line: str) -> Iterator[str]:
        if arrow_to_condition := _ARROW_TO_CONDITION.match(line):
            yield arrow_to_condition[1] or ""
            line = line[arrow_to_condition.end() :]
        if _CONDITION.match(line):
            yield from _BETWEEN_CONDITIONS.split(line)
        elif caption := next(filter(None, (pattern.fullmatch(line) for pattern in _CAPTIONS)), None):
            self._known.update(re.findall(r'" as (\w+)', line))
            yield caption[1].strip().strip('"')
        elif link := _LINK.fullmatch(line):
            self._known.add(link["alias"] or "")
            yield from self._new(link["start"], link["end"])
            yield from (link[part][1:-1] for part in ("near", "far", "guard") if link[part])
            yield re.sub(r"^[<>] | [<>]$", "", (link["label"] or "").strip())
        elif declaration := _DECLARATION.fullmatch(line):
            yield from self._declared(declaration)
            yield from _STEREOTYPE.findall(line)
        elif flow := _FLOW.match(line):
            yield from self._new(flow[1])
        elif member := _MEMBER.fullmatch(line):
            yield from self._new(member[1])
            yield member[2]

    def _declared(self, declaration: re.Match[str]) -> Iterator[str]:
        shown, alias = declaration["first"], declaration["second"] or ""
        if alias.startswith('"') or (shown[0].isalnum() and alias.startswith(("(", "[", ":"))):
            shown, alias = alias, shown
        yield from self._new(shown) if not alias else [_bare(shown)]
        self._known |= {_bare(shown), _bare(alias)}
        yield (declaration["generic"] or "")[1:-1]
        rest = re.sub(r"<<.*>>|\[\[.*\]\]|#\S+", "", declaration["rest"])
        if parents := re.search(r"\b(?:extends|implements)\b([^{]*)", rest):
            yield from self._new(*re.findall(r"(?!implements\b)\b\w[\w.]*", parents[1]))
        elif detail := re.match(r"\s*[:{](.*?)\}?$", rest):
            yield detail[1]

    def _new(self, *names: str) -> Iterator[str]:
        for name in (_bare(name if name[:1] == '"' else name.partition("::")[0]) for name in names):
            if name not in self._known:
                self._known.add(name)
                yield name


def _bare(name: str) -> str:
    return name[1:-1] if name.startswith(('"', "(", "[", "]", ":")) else name
