"""What a search can ask of a class model: the names in it, and how many classes it has."""

import json
import re

from umlatlas.errors import UsageError
from umlatlas.indexer.identifiers import IDENTIFIER, cut, is_cyrillic, stem
from umlatlas.indexer.interface import Counted, Structure

_UNBOUNDED = 10**6
_LONGEST_NAME = 128
_COUNT = re.compile(r"(?P<sign>[<>]=?|=|)(\d{1,6})|(\d{0,6})(?:\.\.|-)(\d{0,6})", re.ASCII)
_PLURAL = re.compile(r"(?<=..)(?:(?<=ss)es|(?<=x)es|(?<=[cs]h)es|(?<!s)s)$")
ANY_COUNT = 0, _UNBOUNDED


def name_key(name: str) -> str:
    """Folded as words are. Of English endings only the plural goes, or `Observer` would be `Observable`."""
    spelling = "".join(cut(each).spelling for each in IDENTIFIER.findall(name))[:_LONGEST_NAME]
    return stem(spelling) if is_cyrillic(spelling) else _PLURAL.sub("", re.sub("ies?$", "y", spelling))


def structure_of(content: str | None) -> Structure:
    """Of a stored class model; None is a picture in which no class was found."""
    model = json.loads(content) if content else {"classes": [], "relations": []}
    names = {
        "class": [each["name"] for each in model["classes"]],
        "extends": [each["target"] for each in model["relations"] if each["kind"] in ("generalization", "realization")],
    }
    return Structure({role: sorted({*map(name_key, each)} - {""}) for role, each in names.items()}, len(names["class"]))


def parse_count(typed: str, is_wanted: bool) -> Counted:
    """A range starts at 1 unless it says 0, which is a picture in which no class was found."""
    if not (found := _COUNT.fullmatch(typed.strip())) or not any(found.groups()[1:]):
        raise UsageError(f"classes: takes a number or a range, such as 7, 5..10, >5 or <=3; not {typed!r}.")
    if not found[2]:
        least, most = int(found[3] or 1), int(found[4] or _UNBOUNDED)
        return Counted(min(least, most), max(least, most), is_wanted)
    number = int(found[2])
    ranges = {">": (number + 1, _UNBOUNDED), ">=": (number, _UNBOUNDED), "<": (1, number - 1), "<=": (1, number)}
    return Counted(*ranges.get(found["sign"], (number, number)), is_wanted)
