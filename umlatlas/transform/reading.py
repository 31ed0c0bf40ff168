"""Pairs and inputs from files. What is malformed is named by its line."""

import io
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from umlatlas.errors import UsageError
from umlatlas.notation.json_form import from_json
from umlatlas.notation.model import ClassModel
from umlatlas.spreadsheet import reading, refuse_all
from umlatlas.transform.class_models import class_tree
from umlatlas.transform.trees import MOST_LEVELS, Pair, Tree, parse_tree

STANDARD_INPUT = Path("-")
_FORM = 'Mend or delete those. A tree is {"label": "Class", "children": [TREE, ...]}, in JSON.'

Parsed = TypeVar("Parsed")


def input_tree(value: object) -> Tree:
    """Of a tree, a class model, a class model's JSON, or a pair. Raises ValueError."""
    if isinstance(value, dict) and "label" not in value:
        if "input" in value:
            return input_tree(value["input"])
        if "error" in value:
            raise ValueError(f"{value.get('path', 'the picture')} gave no model: {value['error']}")
        if "classes" in value or "actors" in value:
            try:
                value = from_json(value)
            except UsageError as error:
                raise ValueError(error) from error
            if not isinstance(value, ClassModel):
                raise ValueError("this is a goal model, and only class models are accepted")
    return parse_tree(class_tree(value).to_json() if isinstance(value, ClassModel) else value)


def parse_pair(value: object) -> Pair:
    if not isinstance(value, dict) or not {"input", "output"} <= value.keys():
        raise ValueError('a pair must be an object with "input" and "output"')
    trees = []
    for side in ("input", "output"):
        try:
            trees.append(input_tree(value[side]))
        except ValueError as error:
            raise ValueError(f'in "{side}", {error}') from error
    return trees[0], trees[1]


def parse_each(values: Iterable[tuple[int, object]], parse: Callable[[object], Parsed], unit: str) -> dict[int, Parsed]:
    parsed, faults = {}, []
    for number, value in values:
        try:
            parsed[number] = parse(value)
        except ValueError as error:
            faults.append(f"{unit} {number}: {str(error).removesuffix('.')}.")
    refuse_all(faults, _FORM)
    return parsed


def read_pairs(file: Path) -> dict[int, Pair]:
    """By line."""
    return _read_json(file, _bytes(file), parse_pair)


def read_inputs(file: Path) -> dict[int, Tree]:
    if (data := _bytes(file)).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        from umlatlas.notation.xmi import from_xmi

        return parse_each([(1, from_xmi(data))], input_tree, f"{name_of(file)}, model")
    return _read_json(file, data, input_tree)


def name_of(file: Path) -> str:
    return "standard input" if file == STANDARD_INPUT else str(file)


def _bytes(file: Path) -> bytes:
    with reading(file):
        return sys.stdin.buffer.read() if file == STANDARD_INPUT else file.read_bytes()


def _read_json(file: Path, data: bytes, parse: Callable[[object], Parsed]) -> dict[int, Parsed]:
    """One value a line, or else one document: a value, or an array of them."""
    with reading(name_of(file)):
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
    first = next(iter(lines.values()), "").strip()
    if first != "{" and not first.startswith("["):
        return parse_each(lines.items(), lambda line: parse(_loaded(str(line))), f"{name_of(file)}, line")
    try:
        document = _loaded(text)
    except ValueError as error:
        raise UsageError(f"{name_of(file)}: {error}. Mend it there.") from error
    return parse_each(
        enumerate(document if isinstance(document, list) else [document], 1), parse, f"{name_of(file)}, item"
    )


def _loaded(text: str) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " * ("\n" in text)
        raise ValueError(f"not JSON at {line}column {error.colno} ({error.msg})") from error
    except RecursionError as error:
        raise ValueError(f"a tree may have at most {MOST_LEVELS} levels") from error
