"""What is fuzzed, and where its first inputs come from."""

import ast
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.support import EXAMPLES, ROOT


@dataclass(frozen=True)
class Target:
    read: Callable[[bytes], object]
    """It may raise `AtlasError`. It runs in an empty folder of its own."""
    seeds: Callable[[], Iterable[bytes | str]]


def of_text(read: Callable[[str], object]) -> Callable[[bytes], object]:
    return lambda data: read(data.decode(errors="replace"))


def of_file(read: Callable[[Path], object]) -> Callable[[bytes], object]:
    def saved(data: bytes) -> object:
        (file := Path("input").absolute()).write_bytes(data)
        return read(file)

    return saved


def in_tests(*files: str, holding: str = "") -> list[str]:
    """The strings that some test files spell out."""
    nodes = (node for file in files for node in ast.walk(ast.parse((ROOT / "tests" / file).read_bytes())))
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes))
    texts = (each if isinstance(each, str) else each.decode(errors="replace") for each in values)
    return sorted({text for text in texts if holding in text})


def in_examples(pattern: str) -> list[bytes]:
    return [file.read_bytes() for file in sorted(EXAMPLES.rglob(pattern))]
