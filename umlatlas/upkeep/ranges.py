"""Ids are hashes, so their first digits cut an atlas into even parts, which are checked one by one."""

from itertools import product
from typing import Any

import sqlalchemy as sa

_IMAGES_IN_A_PART = 5000


def prefixes_for(images: int) -> list[str]:
    """Of at most two digits, which name a folder of the store."""
    return prefixes_of(0 if images <= _IMAGES_IN_A_PART else 1 if images <= 16 * _IMAGES_IN_A_PART else 2)


def prefixes_of(digits: int) -> list[str]:
    return ["".join(each) for each in product("0123456789abcdef", repeat=digits)]


def starts_with(column: sa.ColumnElement[Any], prefix: str) -> sa.ColumnElement[bool]:
    return column.between(prefix, f"{prefix}g")
