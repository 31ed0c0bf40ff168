"""What pixels and embedded sources have in common: rows make members, and the heads of a line make its kind."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

from umlatlas.notation.members import is_continuation, is_section_title, parse_end, parse_members
from umlatlas.notation.members.spelling import LONGEST_ROW
from umlatlas.notation.model import Class, Member, Point, Relation, RelationKind

Head = Literal["triangle", "filled diamond", "diamond", "arrow", "none"]

_RULE = re.compile(r"(--|==|\.\.|__)(?:.*\1)?[-=._]*")


@dataclass
class End:
    name: str
    head: Head = "none"
    multiplicity: str | None = None
    role: str | None = None

    def note(self, text: str) -> None:
        multiplicity, role = parse_end(text)
        self.multiplicity, self.role = self.multiplicity or multiplicity, self.role or role


def is_rule(row: str) -> bool:
    return bool(_RULE.fullmatch(row)) and not re.fullmatch(r"__\w+__|\.\.\.", row)


def add_rows(
    found: Class, rows: Iterable[str], are_operations: bool = False, confidences: Iterable[float] = repeat(1.0)
) -> None:
    """`are_operations` is for a compartment that holds them even where they have no brackets."""
    whole = [("", 1.0)]
    for row, confidence in zip(rows, confidences, strict=False):
        if is_rule(row) or (row.endswith(":") and is_section_title(row)):
            whole.append(("", 1.0))
        elif is_continuation(whole[-1][0], row):
            whole[-1] = f"{whole[-1][0]} {row}"[:LONGEST_ROW], min(whole[-1][1], confidence)
        else:
            whole.append((row, confidence))
    for member in (member for row in whole for member in parse_members(*row)):
        if are_operations and member.parameters is None and not member.type:
            member.parameters = ""
        (found.operations if _is_operation(member, found) else found.attributes).append(member)


def _is_operation(member: Member, found: Class) -> bool:
    if found.kind == "enum" and member.parameters and member.name.isupper():
        member.default, member.parameters = member.parameters, None
    return member.parameters is not None


def relation_between(first: End, second: End, is_dashed: bool, label: str, points: list[Point]) -> Relation:
    heads = {first.head, second.head}
    kind: RelationKind
    if "triangle" in heads:
        kind, is_reversed = "realization" if is_dashed else "generalization", second.head != "triangle"
    elif "filled diamond" in heads:
        kind, is_reversed = "composition", first.head != "filled diamond"
    elif "diamond" in heads:
        kind, is_reversed = "aggregation", first.head != "diamond"
    else:
        kind, is_reversed = "dependency" if is_dashed else "association", (first.head, second.head) == ("arrow", "none")
    source, target = (second, first) if is_reversed else (first, second)
    return Relation(
        kind,
        source.name,
        target.name,
        source.multiplicity,
        target.multiplicity,
        source.role,
        target.role,
        " ".join(label.split()) or None,
        directed=kind != "dependency" and target.head == "arrow" != source.head,
        points=points[::-1] if is_reversed else points,
    )
