"""A model as rows of form fields, and back. A row keeps whatever its fields do not show, such as its position."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, get_args

from umlatlas.errors import UsageError
from umlatlas.notation import model as shapes
from umlatlas.notation.members import member_text, parse_member
from umlatlas.notation.model import Actor, Class, ClassModel, Element, GoalModel, Link, Member, Model, Relation
from umlatlas.notation.names import DistinctNames, one_line

Row = dict[str, str]
Rows = dict[str, list[Row]]
_ABSTRACT = "abstract class"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    control: str = "text"
    """text, lines, tick, choice, or node: the name of a class, actor or element."""
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    key: str
    noun: str
    blank: Any
    fields: tuple[Field, ...]


def _kind(*choices: str) -> Field:
    return Field("kind", "Kind", "choice", choices)


_NAME, _LABEL = Field("name", "Name"), Field("label", "Label")
_FROM, _TO = Field("source", "From", "node"), Field("target", "To", "node")
_MEMBERS = Field("attributes", "Attributes", "lines"), Field("operations", "Operations", "lines")
_ENDS = (
    Field("source_multiplicity", "From: how many"),
    Field("target_multiplicity", "To: how many"),
    Field("source_role", "From: role"),
    Field("target_role", "To: role"),
)
_RELATION = _FROM, _kind(*get_args(shapes.RelationKind)), _TO, _LABEL, *_ENDS, Field("directed", "Directed", "tick")
_ELEMENT = _NAME, _kind(*get_args(shapes.ElementKind)), Field("actor", "Inside the actor", "node")
TABLES = {
    "class": (
        Table("classes", "class", Class(""), (_NAME, _kind(*get_args(shapes.ClassKind), _ABSTRACT), *_MEMBERS)),
        Table("relations", "relation", Relation("association", "", ""), _RELATION),
    ),
    "istar": (
        Table("actors", "actor", Actor("", ""), (_NAME, _kind(*get_args(shapes.ActorKind)))),
        Table("elements", "element", Element("", "", "goal"), _ELEMENT),
        Table("links", "link", Link("dependency", "", ""), (_FROM, _kind(*get_args(shapes.LinkKind)), _TO, _LABEL)),
    ),
}


def empty_model(notation: str) -> Model:
    return ClassModel([], []) if notation == "class" else GoalModel([], [], [])


def node_names(model: Model) -> dict[str, str]:
    """By what a line refers to it with, a name for each node that no other has."""
    nodes: list[Any] = model.classes if isinstance(model, ClassModel) else [*model.actors, *model.elements]
    names = DistinctNames()
    return {_key(node): names.take(one_line(node.name) or "unnamed") for node in nodes}


def rows_of(model: Model, tables: Iterable[Table]) -> Rows:
    names = node_names(model)
    return {
        table.key: [
            {each.name: _shown(part, each, names) for each in table.fields} for part in getattr(model, table.key)
        ]
        for table in tables
    }


def rows_in(form: Mapping[str, Any], tables: Iterable[Table]) -> Rows:
    """A field is named as in `classes-0-name`."""
    found: dict[str, dict[str, Row]] = defaultdict(lambda: defaultdict(dict))
    for name, value in form.items():
        if (place := re.fullmatch(r"(\w+)-(\d+)-(\w+)", name)) and isinstance(value, str):
            found[place[1]][place[2]][place[3]] = value
    return {table.key: list(found[table.key].values()) for table in tables}


def model_from(rows: Rows, tables: Iterable[Table], basis: Model) -> Model:
    """`basis` is the model that the form was made from. Lines follow a renamed node, and go with a removed one."""
    model, old_names = replace(basis), node_names(basis)
    keys: dict[str, str | None] = dict.fromkeys(old_names.values())
    ids, renamed = DistinctNames("", taken=old_names), set[str]()
    for table in tables:
        before, parts = getattr(basis, table.key), []
        for number, row in enumerate(rows[table.key]):
            is_new = number >= len(before)
            if row.get("remove") or (is_new and not _is_filled(row, table)):
                continue
            old, place = table.blank if is_new else before[number], f"{table.noun.capitalize()} {number + 1}"
            part = replace(old, **dict(_values(row, table, old, keys, place)))
            if isinstance(part, Relation | Link):
                parts += [part] * (part.source is not None and part.target is not None)
                continue
            if is_new and not part.name:
                raise UsageError(f"{place} needs a name.")
            if is_new and not isinstance(part, Class):
                part.id = ids.take("node")
            if not is_new and old_names[_key(old)] not in renamed:
                keys[old_names[_key(old)]] = _key(part)
            if part.name != old.name:
                keys[part.name] = _key(part)
                renamed.add(part.name)
            parts.append(part)
        setattr(model, table.key, parts)
    return model


def _key(node: Class | Actor | Element) -> str:
    return node.name if isinstance(node, Class) else node.id


def _is_filled(row: Row, table: Table) -> bool:
    return any(row.get(each.name, "").strip() for each in table.fields if each.control != "choice")


def _shown(part: Any, field: Field, names: dict[str, str]) -> str:
    value = getattr(part, field.name)
    if field.control == "lines":
        return "\n".join(map(member_text, value))
    if field.control == "node":
        return names.get(value, "")
    return _ABSTRACT if field.name == "kind" and value == "class" and part.abstract else str(value or "")


def _values(row: Row, table: Table, old: Any, keys: dict[str, str | None], place: str) -> Iterator[tuple[str, Any]]:
    for field in table.fields:
        typed = one_line(row.get(field.name, ""))
        if field.control == "lines":
            yield field.name, list(_members(row.get(field.name, ""), old, field.name, place))
        elif field.control == "node":
            is_outside = field.name == "actor" and not typed
            yield field.name, None if is_outside else _node(typed, keys, f"{place}, {field.label}")
        elif field.control == "tick":
            yield field.name, bool(typed)
        elif field.name == "kind" and isinstance(old, Class) and typed in ("class", _ABSTRACT):
            yield from {"kind": "class", "abstract": typed == _ABSTRACT}.items()
        else:
            yield field.name, typed or ("" if field.name == "name" else None)


def _node(typed: str, keys: dict[str, str | None], place: str) -> str | None:
    """None for one that was removed."""
    if typed not in keys:
        hint = "".join(f" Did you mean “{close}”?" for close in get_close_matches(typed, keys, n=1))
        raise UsageError(f"{place}: nothing in the model is called “{typed}”.{hint}" if typed else f"{place} is empty.")
    return keys[typed]


def _members(typed: str, old: Class, compartment: str, place: str) -> Iterator[Member]:
    untouched = {member_text(each): each for each in getattr(old, compartment)}
    for line in filter(None, map(one_line, typed.splitlines())):
        if line in untouched:
            yield untouched[line]
        elif not (member := parse_member(line)):
            raise UsageError(f"{place}: “{line}” has no name. Write it like “- total : Money” or “+ pay(sum : int)”.")
        elif compartment == "operations":
            yield replace(member, parameters=member.parameters or "")
        elif member.parameters is not None and "(" in line:
            raise UsageError(f"{place}: “{line}” is an operation. Move it to Operations.")
        else:
            yield replace(member, parameters=None)
