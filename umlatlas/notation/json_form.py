"""A model as JSON, which people may edit to correct it."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import MISSING, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from umlatlas.errors import UsageError
from umlatlas.notation.model import Actor, Class, ClassModel, Element, GoalModel, Link, Member, Model, Relation

Json = dict[str, Any]
Part = TypeVar("Part")

_LINK_ENDS = {"source": "from", "target": "to"}
_COMPARTMENTS = ("attributes", "operations")
_EVEN_IF_DEFAULT = {"kind", "actor", "source_multiplicity", "target_multiplicity", "confidence", *_COMPARTMENTS}


def as_json(model: Model) -> Json:
    if isinstance(model, ClassModel):
        return {"classes": [_class_json(each) for each in model.classes], "relations": _plain(model.relations)}
    links = [{_LINK_ENDS.get(key, key): value for key, value in link.items()} for link in _plain(model.links)]
    return {"actors": _plain(model.actors), "elements": _plain(model.elements), "links": links}


def from_json(data: Json) -> Model:
    """Raises `UsageError`, naming the place, for what is no model. Other keys, such as `path`, are passed over."""
    if not isinstance(data, dict) or ("classes" in data) == ("actors" in data or "elements" in data):
        raise UsageError('A model is a JSON object with either "classes", or "actors" and "elements".')
    _refuse_slips(data, ("classes", "relations", "actors", "elements", "links"), "The model")
    return _class_model(data) if "classes" in data else _goal_model(data)


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {
            field.name: held
            for field in fields(value)
            if (held := _plain(getattr(value, field.name))) not in (None, [], field.default)
            or field.name in _EVEN_IF_DEFAULT
            or field.default is field.default_factory is MISSING
        }
    if isinstance(value, str | int | None):
        return value
    return [_plain(each) for each in value] if isinstance(value, Iterable) else round(float(value), 3)


def _class_json(found: Class) -> Json:
    data: Json = _plain(found)
    details = {part: data[part] for part in _COMPARTMENTS}
    return data | {part: [each["name"] for each in details[part]] for part in details} | {"member_details": details}


def _class_model(data: Json) -> ClassModel:
    classes = [_class(item, place) for place, item in _items(data, "classes")]
    relations = [_part(Relation, item, place) for place, item in _items(data, "relations")]
    names = _distinct((each.name for each in classes), "Two classes are called")
    for number, relation in enumerate(relations):
        _need(relation.source, names, f"relations[{number}].source", "class")
        _need(relation.target, names, f"relations[{number}].target", "class")
    return ClassModel(classes, relations)


def _goal_model(data: Json) -> GoalModel:
    actors = [_part(Actor, item, place) for place, item in _items(data, "actors")]
    elements = [_part(Element, item, place) for place, item in _items(data, "elements")]
    links = [_part(Link, item, place, _LINK_ENDS) for place, item in _items(data, "links")]
    actor_ids = {actor.id for actor in actors}
    ids = _distinct([*(actor.id for actor in actors), *(each.id for each in elements)], "Two nodes have the id")
    for number, element in enumerate(elements):
        if element.actor is not None:
            _need(element.actor, actor_ids, f"elements[{number}].actor", "actor's id")
    for number, link in enumerate(links):
        _need(link.source, ids, f"links[{number}].from", "actor's or element's id")
        _need(link.target, ids, f"links[{number}].to", "actor's or element's id")
    return GoalModel(actors, elements, links)


def _class(item: Json, place: str) -> Class:
    _refuse_slips(item, [*_COMPARTMENTS, "member_details"], place)
    found = _part(Class, item | {part: [] for part in _COMPARTMENTS}, place)
    details = item.get("member_details") or {}
    if not isinstance(details, dict):
        raise UsageError(f'{place}.member_details should be an object with "attributes" and "operations".')
    attributes, operations = (
        [_part(Member, each, where) for where, each in _items(details, part, f"{place}.member_details.")]
        for part in _COMPARTMENTS
    )
    attribute_names, operation_names = (_names(item, part, place) for part in _COMPARTMENTS)
    # Those that stayed where they were come first, so that they keep their details.
    kept_attributes, kept_operations = _claimed(attribute_names, attributes), _claimed(operation_names, operations)
    spare = attributes + operations
    for name, kept in zip(attribute_names, kept_attributes, strict=True):
        found.attributes.append(kept or replace(_corrected(name, spare), parameters=None))
    for name, kept in zip(operation_names, kept_operations, strict=True):
        member = kept or _corrected(name, spare)
        found.operations.append(kept or replace(member, parameters=member.parameters or ""))
    return found


def _claimed(names: list[str], details: list[Member]) -> list[Member | None]:
    """The details of each name, which are taken out of `details`."""
    waiting: dict[str, list[Member]] = {}
    for member in reversed(details):
        waiting.setdefault(member.name, []).append(member)
    claimed = [waiting[name].pop() if waiting.get(name) else None for name in names]
    details[:] = [member for members in waiting.values() for member in members]
    return claimed


def _corrected(name: str, spare: list[Member]) -> Member:
    """A member that was moved, or whose spelling was put right, keeps its type and visibility."""
    names = [member.name for member in spare]
    close = get_close_matches(name, names, n=1, cutoff=0.7)
    return replace(spare.pop(names.index(close[0])), name=name, confidence=1.0) if close else Member(name)


def _names(item: Json, part: str, place: str) -> list[str]:
    names = item.get(part) or []
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UsageError(f'{place}.{part} should be a list of names, such as ["total", "date"].')
    return names


def _items(data: Json, key: str, prefix: str = "") -> list[tuple[str, Json]]:
    items = data.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise UsageError(f"{prefix}{key} should be a list of objects.")
    return [(f"{prefix}{key}[{number}]", item) for number, item in enumerate(items)]


def _part(shape: type[Part], item: Json, place: str, spelled: dict[str, str] | None = None) -> Part:
    keys = {name: (spelled or {}).get(name, name) for name in shape.__annotations__}
    _refuse_slips(item, keys.values(), place)
    values = {name: item[key] for name, key in keys.items() if item.get(key) is not None}
    for name in ("kind", "visibility"):
        if isinstance(word := values.get(name), str):
            values[name] = word.strip().lower()
    try:
        part: Part = _checker(cast(Any, shape)).validate_python([values])[0]
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join([place, *(keys.get(str(step), str(step)) for step in first["loc"][1:])])
        if first["type"] == "missing":
            raise UsageError(f"{where} is missing.") from None
        raise UsageError(f"{where} is {first['input']!r:.60}. {first['msg'].replace('Input', 'It', 1)}.") from None
    return part


@cache
def _checker(shape: Any) -> TypeAdapter[Any]:
    # pydantic takes no settings for a dataclass itself, only for a list of them.
    return TypeAdapter(list[shape], config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))


def _refuse_slips(item: Json, known: Collection[str], place: str) -> None:
    """A misspelt key would lose its value in silence."""
    for key in item.keys() - known:
        for meant in get_close_matches(str(key).lower(), set(known) - item.keys(), n=1, cutoff=0.85):
            raise UsageError(f"{place} has the key {key!r}. Did you mean {meant!r}?")


def _distinct(names: Iterable[str], complaint: str) -> Collection[str]:
    counts = Counter(names)
    for name, count in counts.items():
        if count > 1:
            raise UsageError(f"{complaint} {name!r}. Change one, or merge them.")
    return counts.keys()


def _need(name: str, known: Collection[str], place: str, noun: str) -> None:
    if name not in known:
        hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(name, known, n=1))
        raise UsageError(f"{place} is {name!r}, which is no {noun} in the model.{hint}")
