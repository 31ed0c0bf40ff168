"""A model as JSON, which people may edit to correct it."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import MISSING, astuple, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import cache
from itertools import islice
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from umlatlas.errors import UsageError
from umlatlas.notation.limits import FARTHEST, check_parts
from umlatlas.notation.model import Actor, Class, ClassModel, Element, GoalModel, Link, Member, Model, Relation

Json = dict[str, Any]
Part = TypeVar("Part")

_LINK_ENDS = {"source": "from", "target": "to"}
_PARTS = ("classes", "relations", "actors", "elements", "links")
_COMPARTMENTS = ("attributes", "operations")
_LONGEST_COMPARED, _MOST_COMPARED = 100, 30
_ADD_IT = " Add it, or correct the name."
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
    _refuse_slips(data, _PARTS, "The model")
    check_parts(_listed(data) + sum(map(_listed, data["classes"] if isinstance(data.get("classes"), list) else ())))
    return _class_model(data) if "classes" in data else _goal_model(data)


def _listed(item: object) -> int:
    """How many parts or members it lists, counted before any work is spent on them."""
    lists = map(item.get, (*_PARTS, *_COMPARTMENTS)) if isinstance(item, dict) else ()
    return sum(len(each) for each in lists if isinstance(each, list))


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
    own_attributes, own_operations = _Details(attributes), _Details(operations)
    kept_attributes = list(map(own_attributes.take, attribute_names))
    kept_operations = list(map(own_operations.take, operation_names))
    spare = _Details([*own_attributes, *own_operations])
    for name, kept in zip(attribute_names, kept_attributes, strict=True):
        found.attributes.append(kept or replace(spare.take_closest(name), parameters=None))
    for name, kept in zip(operation_names, kept_operations, strict=True):
        member = kept or spare.take_closest(name)
        found.operations.append(kept or replace(member, parameters=member.parameters or ""))
    return found


class _Details:
    """Those of members, each to be given to one name."""

    def __init__(self, members: list[Member]) -> None:
        self._waiting: dict[str, deque[Member]] = {}
        for member in members:
            self._waiting.setdefault(member.name, deque()).append(member)

    def __iter__(self) -> Iterator[Member]:
        return (member for members in self._waiting.values() for member in members)

    def take(self, name: str) -> Member | None:
        if members := self._waiting.get(name):
            if len(members) == 1:
                del self._waiting[name]
            return members.popleft()
        return None

    def take_closest(self, name: str) -> Member:
        """A member that was moved, or whose spelling was put right, keeps its type and visibility."""
        close = [name] if name in self._waiting else _closest(name, islice(self._waiting, _MOST_COMPARED), 0.7)
        member = self.take(close[0]) if close else None
        return replace(member, name=name, confidence=1.0) if member else Member(name)


def _closest(word: str, among: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """One or none. Comparing takes quadratic time, so long texts are like nothing."""
    return get_close_matches(word, among, n=1, cutoff=cutoff) if len(word) <= _LONGEST_COMPARED else []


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
            raise UsageError(f"{where} is missing. Add it.") from None
        raise UsageError(f"{where} is {first['input']!r:.60}. {first['msg'].replace('Input', 'It', 1)}.") from None
    _check_positions(part, place)
    return part


def _check_positions(part: object, place: str) -> None:
    boxes = [box for name in ("box", "boundary") if (box := getattr(part, name, None))]
    numbers = (number for each in (*map(astuple, boxes), *getattr(part, "points", ())) for number in each)
    if any(abs(number) > FARTHEST for number in numbers) or any(min(box.width, box.height) < 0 for box in boxes):
        raise UsageError(f"{place} has a negative size, or lies beyond any picture. Give positions in pixels.")


@cache
def _checker(shape: Any) -> TypeAdapter[Any]:
    # pydantic takes no settings for a dataclass itself, only for a list of them.
    return TypeAdapter(list[shape], config=ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False))


def _refuse_slips(item: Json, known: Collection[str], place: str) -> None:
    """A misspelt key would lose its value in silence."""
    for key in item.keys() - known:
        for meant in _closest(str(key).lower(), set(known) - item.keys(), 0.85):
            raise UsageError(f"{place} has the key {key!r}. Did you mean {meant!r}?")


def _distinct(names: Iterable[str], complaint: str) -> Collection[str]:
    counts = Counter(names)
    for name, count in counts.items():
        if count > 1:
            raise UsageError(f"{complaint} {name!r}. Change one, or merge them.")
    return counts.keys()


def _need(name: str, known: Collection[str], place: str, noun: str) -> None:
    if name not in known:
        hint = "".join(f" Did you mean {close!r}?" for close in _closest(name, known))
        raise UsageError(f"{place} is {name!r}, which is no {noun} in the model.{hint or _ADD_IT}")
