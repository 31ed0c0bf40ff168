"""A model as a person hands it in."""

import json
import re
from collections.abc import Hashable
from typing import Any

from umlatlas.errors import UsageError
from umlatlas.notation.json_form import Json, as_json, from_json
from umlatlas.notation.limits import LARGEST_FILE_MB, check_length
from umlatlas.notation.model import Actor, Class, ClassModel, Element, Link, Model, Relation

_SURROGATE = re.compile("[\ud800-\udfff]")
_POSITIONS = "box", "boundary", "points"


def from_file(data: bytes) -> Model:
    """JSON as `extract` writes it, or XMI."""
    if len(data) > LARGEST_FILE_MB * 2**20:
        raise UsageError(f"A model's file may have at most {LARGEST_FILE_MB} MB. Split it.")
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        from umlatlas.notation.xmi import from_xmi

        return from_xmi(data)
    try:
        return from_json(json.loads(data))
    except json.JSONDecodeError as error:
        raise UsageError(
            f"This is neither XMI nor one model in JSON: {error.msg}, at line {error.lineno}, column {error.colno}. "
            "Mend it there, or start from `umlatlas extract ID`."
        ) from None
    except (ValueError, RecursionError):
        raise UsageError("This is neither XMI nor a model in JSON. Save it as UTF-8.") from None


def vouched_for(corrected: Model | Json, earlier: Model | None) -> Model:
    """A checked copy in which nothing is unsure. Parts that have no position take that of their like in `earlier`."""
    model = from_json(corrected if isinstance(corrected, dict) else as_json(corrected))
    parts = _parts(model)
    members = [member for each in parts if isinstance(each, Class) for member in (*each.attributes, *each.operations)]
    for text in (text for each in (*parts, *members) for text in _texts(each)):
        check_length(text)
        if _SURROGATE.search(text):
            raise UsageError(f"{text[:40]!a} holds half of a Unicode character. Remove it.")
    before = {_identity(each): each for each in (_parts(earlier) if earlier else ())}
    for part in parts:
        for name in _POSITIONS:
            if not getattr(part, name, True) and (position := getattr(before.get(_identity(part)), name, None)):
                setattr(part, name, position)
    for each in (*parts, *members):
        each.confidence = 1.0
    return model


def has_positions(model: Model) -> bool:
    return any(getattr(part, "box", None) for part in _parts(model))


def rescaled(data: Any, factor: float, is_position: bool = False) -> Any:
    """A model's JSON, for a larger or smaller copy of its picture."""
    if factor == 1:
        return data
    if isinstance(data, dict):
        return {key: rescaled(each, factor, is_position or key in _POSITIONS) for key, each in data.items()}
    if isinstance(data, list):
        return [rescaled(each, factor, is_position) for each in data]
    return round(data * factor, 3) if is_position else data


def _parts(model: Model) -> list[Class | Relation | Actor | Element | Link]:
    if isinstance(model, ClassModel):
        return [*model.classes, *model.relations]
    return [*model.actors, *model.elements, *model.links]


def _texts(part: object) -> list[str]:
    return [each for each in (*vars(part).values(), *getattr(part, "stereotypes", ())) if isinstance(each, str)]


def _identity(part: Class | Relation | Actor | Element | Link) -> Hashable:
    return (part.source, part.target) if isinstance(part, Relation | Link) else part.name
