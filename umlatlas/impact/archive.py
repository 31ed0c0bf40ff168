"""Dataclasses of arrays as named arrays, and back. What is built on loading comes from the annotations alone."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args

import numpy as np


def flattened(part: Any, name: str) -> dict[str, Any]:
    if not is_dataclass(part):
        return {name: part}
    arrays = {name: np.array(type(part).__name__)}
    for field in fields(part):
        arrays |= flattened(getattr(part, field.name), f"{name}.{field.name}")
    return arrays


def restored(annotation: Any, name: str, arrays: Mapping[str, Any]) -> Any:
    """Raises KeyError if the arrays are not those of such a part."""
    choices = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    if not is_dataclass(choices[0]):
        return arrays[name]
    kind = {choice.__name__: choice for choice in choices}[str(arrays[name])]
    return kind(*(restored(field.type, f"{name}.{field.name}", arrays) for field in fields(kind)))
