"""The CSS that browsers know and librsvg does not, rewritten for a light page."""

import re
from collections.abc import Iterable, Mapping

BLOCKS = {"div", "p", "li", "tr", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
"""The HTML elements that start a line."""

_CALL = re.compile(r"\b(light-dark|var)\(")
_PUNCTUATION = re.compile(r"[(),]")
_AT_RULE = re.compile(r"@(?:media[^{};]{0,200}(?:dark|print)[^{};]{0,200}|font-face\s*|supports[^{};]{0,200})\{")
_BRACE = re.compile(r"[{}]")
_VARIABLE = re.compile(r"(?<![\w-])(--[\w-]+)\s*:([^;}]{0,100})")
_RULE = re.compile(r"(?<![^{}])([^{}]+)\{([^{}]*)\}")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_LEADING_NUMBER = re.compile(r"\s*(-?\d{0,15}\.?\d{1,15})")
_MOST_NESTING, _LONGEST_VALUE = 4, 100


def leading_number(value: str | None, default: float = 0) -> float:
    found = _LEADING_NUMBER.match(value or "")
    return float(found[1]) if found else default


def declarations(style: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in style.split(";"))
    return {name.strip().lower(): value.replace("!important", "").strip() for name, colon, value in pairs if colon}


def rules(sheet: str) -> list[tuple[str, dict[str, str]]]:
    return [(selectors, declarations(body)) for selectors, body in _RULE.findall(_COMMENT.sub("", sheet))]


def root_variables(sheets: Iterable[str]) -> dict[str, str]:
    """Resolved and cut to length round by round, so that variables made of variables cannot multiply."""
    stated = {name: value.strip() for sheet in sheets for name, value in _VARIABLE.findall(_for_a_light_screen(sheet))}
    variables = stated
    for _ in range(_MOST_NESTING - 1):
        variables = {name: _resolved(each, variables, _MOST_NESTING)[:_LONGEST_VALUE] for name, each in stated.items()}
    return variables


def plain_css(css: str, variables: Mapping[str, str]) -> str:
    return _resolved(_for_a_light_screen(css), variables, _MOST_NESTING)


def _for_a_light_screen(css: str) -> str:
    parts, at = [], 0
    while rule := _AT_RULE.search(css, at):
        parts.append(css[at : rule.start()])
        depth, at = 1, len(css)
        for brace in _BRACE.finditer(css, rule.end()):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                at = brace.end()
                break
    return "".join([*parts, css[at:]])


def _resolved(css: str, variables: Mapping[str, str], nesting_left: int) -> str:
    parts, at = [], 0
    while nesting_left and (call := _CALL.search(css, at)):
        parts.append(css[at : call.start()])
        first, rest, at = _arguments(css, call.end())
        if call[1] == "var" and first in variables:
            parts.append(variables[first])
        else:
            parts.append(_resolved(rest if call[1] == "var" else first, variables, nesting_left - 1))
    return "".join([*parts, css[at:]])


def _arguments(css: str, start: int) -> tuple[str, str, int]:
    """A call's first argument, the others, and where the call ends."""
    depth, comma, end = 0, None, len(css)
    for mark in _PUNCTUATION.finditer(css, start):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if mark[0] == "," and not depth and comma is None:
            comma = mark.start()
        if depth < 0:
            end = mark.start()
            break
    comma = end if comma is None else comma
    return css[start:comma].strip(), css[comma + 1 : end].strip(), end + 1
