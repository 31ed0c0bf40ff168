"""Three ways to tell which component a file belongs to. The empty name stands for none."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from umlatlas.errors import UsageError
from umlatlas.spreadsheet import read_table

ComponentOf = Callable[[str], str]

_BESIDE_THE_CODE = re.compile(r"(?:^|/)(?:tests?|testing|specs?|docs?|documentation|changelog)/", re.I)
_MOST_FILES_IN_A_PLAIN_FOLDER = 10
_ALIASES = {"pattern": "path", "folder": "path", "components": "component"}


def by_depth(depth: int) -> ComponentOf:
    return lambda path: _first_steps(path, depth)


def by_layout(changed_paths: Iterable[str]) -> ComponentOf:
    """Top-level folders and modules, except that a folder with most of the changes to code gives way to its parts."""
    changes = Counter(path for path in changed_paths if not _BESIDE_THE_CODE.search(path))
    opened: list[str] = []
    inside = [(path.split("/"), count) for path, count in changes.items()]
    while True:
        folders: Counter[str] = Counter()
        for steps, count in inside:
            folders[steps[0]] += count * (len(steps) > 1)
        busiest = max(folders, key=folders.__getitem__, default="")
        inside = [(steps[1:], count) for steps, count in inside if steps[0] == busiest and len(steps) > 1]
        has_parts = len(inside) > _MOST_FILES_IN_A_PLAIN_FOLDER or any(len(steps) > 1 for steps, _ in inside)
        if 2 * folders[busiest] <= changes.total() or not has_parts:
            break
        opened.append(busiest)

    def component_of(path: str) -> str:
        steps = path.split("/")
        return _first_steps(path, 1 + max(depth for depth in range(len(opened) + 1) if steps[:depth] == opened[:depth]))

    return component_of


def by_mapping(file: Path) -> ComponentOf:
    """The first row whose path or pattern matches the file, or a folder above it, decides."""
    rules = []
    for line, row in read_table(file, ("path", "component"), _ALIASES):
        if not row["path"]:
            raise UsageError(f"{file}, line {line}: no path. Write * for every file that is left.")
        rules.append((folder_path(unicodedata.normalize("NFC", row["path"])), row["component"]))

    def component_of(path: str) -> str:
        path = unicodedata.normalize("NFC", path)  # macOS takes accents apart
        for pattern, component in rules:
            is_literal_match = f"{path}/".startswith(f"{pattern}/")
            if not pattern or is_literal_match or fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*"):
                return component
        return ""

    return component_of


def folder_path(typed: str) -> str:
    """As git spells it: `.\\src\\` is `src`."""
    return "/".join(step for step in re.split(r"[\\/]", typed) if step not in ("", "."))


def _first_steps(path: str, depth: int) -> str:
    """A file stands for its module, so that `cart.c`, `cart.h` and a later `cart/` are one component."""
    steps = path.split("/")
    if len(steps) <= depth:
        steps[-1] = PurePosixPath(steps[-1]).stem
    return "/".join(steps[:depth])
