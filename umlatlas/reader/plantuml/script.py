"""A source's lines: which are styling, which are free text, and which are statements."""

import re
from collections.abc import Iterator
from itertools import takewhile

from umlatlas.reader.plantuml.creole import plain
from umlatlas.reader.plantuml.statements import Statements

_MOST_CHARACTERS, _LONGEST_LINE = 200_000, 1000
_COMMENT_OR_STYLE = re.compile(r"/'.*?(?:'/|\Z)|<style>.*?(?:</style>|\Z)", re.DOTALL)
# With these, the picture shows more than the source says, or less.
_UNFORESEEABLE = re.compile(
    r"!(include|import|define|(unquoted )?(procedure|function)|if|\$)|(newpage|remove|salt|nwdiag)\b|PlantUML version",
    re.IGNORECASE,
)
_HIDING = re.compile(r"hide (?!empty|circle|footbox|.*stereotype)", re.IGNORECASE)
STYLING = re.compile(r"['!@]|(skinparam|skin|sprite|hide|show|scale|set|autonumber|autoactivate)(\s|$)", re.IGNORECASE)
PASSAGE = re.compile(
    r'(?:floating )?([hr]?note|ref)\b(?! ")(?:[^:"]|::|"[^"]*")*|(legend)(?: (?:left|right|top|bottom|center))*'
    r"|(?:\w+ )?(title|header|footer)",
    re.IGNORECASE,
)
PASSAGE_END = re.compile(r"end ?([hr]?note|ref|legend|title|header|footer)", re.IGNORECASE)
_ACTION = re.compile(r"(?:#[\w/|\\-]+|repeat |backward ?|[*+-]+(?:\[#\w+\])?_?)?\s*:(?![^:;]+:\s*(?:$|as |[-.<#]))(.*)")
_ACTION_END = re.compile(r"(?:;\s*(?:<<[#\w]+>>)?|(?<![->])[|<>\]}/])$")
_MEMBERS = re.compile(
    r"[-+#~]?(abstract|annotation|class|entity|enum|exception|interface|map|object|protocol|struct|json)\b.*\{",
    re.IGNORECASE,
)


def plantuml_text(source: str) -> str:
    """Empty where the source cannot tell what the picture shows."""
    lines = script_lines(source)
    return "" if any(map(_HIDING.match, lines)) else "\n".join(map(plain, _labels(iter(lines))))


def script_lines(source: str) -> list[str]:
    """Without comments. Empty where the picture may show something else."""
    # A source that uses the preprocessor is followed by its expansion.
    last = re.split(r"(?m)^[ \t]*(?=@start)", source)[-1].partition("@end")[0]
    lines = [" ".join(line.split())[:_LONGEST_LINE] for line in _COMMENT_OR_STYLE.sub("", last).splitlines()]
    is_too_long = sum(map(len, lines)) > _MOST_CHARACTERS
    if is_too_long or re.match(r"@start(?!uml|mindmap|wbs)", last) or any(map(_UNFORESEEABLE.match, lines)):
        return []
    return [line for line in lines if line and line[0] != "'"]


def _labels(lines: Iterator[str]) -> Iterator[str]:
    statements = Statements()
    for line in lines:
        if STYLING.match(line):
            skip_braces(line, lines)
        elif PASSAGE.fullmatch(line):
            statements.hide_alias(line)
            yield from takewhile(lambda line: not PASSAGE_END.match(line), lines)
        elif action := _ACTION.match(line):
            yield from _action(action[1], lines)
        elif _MEMBERS.fullmatch(line):
            yield from statements.labels(line)
            for member in takewhile(lambda line: not line.startswith("}"), lines):
                yield re.sub(r"(?i)\{(static|abstract|field|method|classifier)\}", "", member)
        elif line.endswith(" ["):
            statements.hide_alias(line.removesuffix(" ["))
            yield from takewhile(lambda line: line != "]", lines)
        else:
            yield from statements.labels(line)


def skip_braces(line: str, lines: Iterator[str]) -> None:
    depth = int(line.endswith("{"))
    while depth > 0:
        line = next(lines, "}")
        depth += line.count("{") - line.count("}")


def _action(line: str, lines: Iterator[str]) -> Iterator[str]:
    while not _ACTION_END.search(line):
        yield line
        line = next(lines, ";")
    yield _ACTION_END.sub("", line)
