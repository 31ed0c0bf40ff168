"""The statements of a class diagram, gathered before any name is looked up."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from umlatlas.notation.members.spelling import masked, split_outside
from umlatlas.reader.composing import End
from umlatlas.reader.plantuml.script import PASSAGE, PASSAGE_END, STYLING, skip_braces
from umlatlas.reader.sources.plantuml.links import NAME, Link, parse_link

Scope = tuple[str, ...]

_DEEPEST, _MOST_HIDING = 50, 200
_DECLARATION = re.compile(
    r"[-+#~]?(?P<keyword>(?:abstract|static) class|abstract|class|interface|enum|annotation|entity|object|struct"
    rf"|protocol|exception|metaclass|stereotype|dataclass|record|circle) (?P<first>(?:{NAME})(?:-\w+)*)(?P<rest>.*)",
    re.IGNORECASE,
)
_ALIAS = re.compile(rf" ?as ({NAME})", re.IGNORECASE)
_DECORATION = re.compile(r"<<.*?>>|\[\[.*?\]\]|##?(?:\[\w+\])?[\w;:.#/\\|-]*|\$\w+")
_GROUP = re.compile(
    r"(?:package|namespace|folder|frame|rectangle|node|cloud|database|component|card|together)\b ?"
    r'(?P<name>"[^"]*"|[^\s{#<]*)(?: as (?P<alias>[\w.]+))?[^{]*(?P<brace>\{ ?\}?)?',
    re.IGNORECASE,
)
_SCENERY = re.compile(
    r"(?:(?:left|right|center) )?(?:title|caption|header|footer|legend|mainframe|note)\b.*|page \d+x\d+|allow_?mixing"
    r"|(?:left to right|top to bottom) direction|url (?:of|for) .*|constraint on links.*|end ?package",
    re.IGNORECASE,
)
_ROW = re.compile(rf"({NAME}) ?:(?!:) ?(.*)")
_MISENCODED = re.compile(r"\?\?|\ufffd")


class NotUnderstood(Exception):
    """The picture cannot be told from this source."""


@dataclass
class Declaration:
    keyword: str
    code: str
    shown: str
    scope: Scope
    stereotypes: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)


class Script:
    def __init__(self, lines: list[str]) -> None:
        self.declarations: list[Declaration] = []
        self.links: list[tuple[Scope, Link]] = []
        self.rows: list[tuple[Scope, str, str]] = []
        self.hiding: list[str] = []
        self.other_names: set[str] = set()
        """Those of notes and packages."""
        self._groups: list[str] = []
        remaining = _with_braces_joined(lines)
        for line in remaining:
            self._read(line, remaining)
            if len(self._groups) > _DEEPEST or len(self.hiding) > _MOST_HIDING:
                raise NotUnderstood("too intricate")

    def _read(self, line: str, lines: Iterator[str]) -> None:
        scope = tuple(filter(None, self._groups))
        if link := parse_link(line):
            self.links.append((scope, link))
            _need_legible(line)
        elif re.match(r"(?i)(hide|show) ", line):
            self.hiding.append(line)
        elif STYLING.match(line):
            skip_braces(line, lines)
        elif PASSAGE.fullmatch(line) or _SCENERY.fullmatch(line):
            self.other_names.update(re.findall(r"\bas (\w+)", line))
            self._skip_passage(line, lines)
        elif self._groups and line == "}":
            self._groups.pop()
        elif declared := _DECLARATION.fullmatch(line):
            self._declare(declared, scope, lines)
        elif row := _ROW.fullmatch(line):
            self.rows.append((scope, row[1].strip('"'), _need_legible(row[2])))
        elif (group := _GROUP.fullmatch(line)) and (group["brace"] or line.lower().startswith("package")):
            name = group["alias"] or group["name"].strip('"')
            self.other_names.add(name)
            self._groups += [name] * (group["brace"] == "{")
        else:
            raise NotUnderstood(line)

    def _skip_passage(self, line: str, lines: Iterator[str]) -> None:
        if PASSAGE.fullmatch(line):
            next(filter(re.compile(r"\}$").match if line.endswith("{") else PASSAGE_END.match, lines), None)

    def _declare(self, declared: re.Match[str], scope: Scope, lines: Iterator[str]) -> None:
        shown = code = declared["first"]
        rest = _without_generics(declared["rest"])
        if alias := _ALIAS.match(rest):
            shown, code = (alias[1], shown) if alias[1].startswith('"') else (shown, alias[1])
            rest = _without_generics(rest[alias.end() :])
        found = Declaration(declared["keyword"].lower(), code.strip('"'), _need_legible(shown.strip('"')), scope)
        self.declarations.append(found)
        rest, brace, body = rest.partition("{")
        found.stereotypes = re.findall(r"<<.*?>>", rest)
        parents = re.split(r"(?i)\b(extends|implements)\b", _DECORATION.sub("", rest))
        if parents[0].strip():
            raise NotUnderstood(declared[0])
        for verb, names in zip(parents[1::2], parents[2::2], strict=True):
            for parent in split_outside(names, ","):
                ends = End(found.code), End(parent.partition("<")[0].strip(), "triangle")
                self.links.append((scope, Link(ends, ("", "<|"), is_dashed=verb.lower() == "implements")))
        if brace:
            rows = [body[:-1]] if body.endswith("}") else takewhile(lambda line: line != "}", lines)
            found.rows = [_need_legible(row.strip()) for row in rows]


def _with_braces_joined(lines: list[str]) -> Iterator[str]:
    """A brace on a line of its own belongs to the line before."""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line != "{":
            yield f"{line} {{" if following == "{" else line


def _without_generics(rest: str) -> str:
    generics = None if rest.lstrip().startswith("<<") else re.match(r" ?<_*>", masked(rest))
    return rest[generics.end() :] if generics else rest


def _need_legible(text: str) -> str:
    """Some versions embed their source in an encoding that loses all but ASCII."""
    if _MISENCODED.search(text):
        raise NotUnderstood(text)
    return text
