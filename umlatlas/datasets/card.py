"""The data card, README.md, and its chart."""

import json
import re
from collections import Counter
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from umlatlas.datasets.contents import Contents, changes_made
from umlatlas.datasets.manifest import MEANINGS
from umlatlas.datasets.options import Recipe
from umlatlas.records import Exported

_TEMPLATES = Environment(
    loader=PackageLoader("umlatlas.datasets"),
    autoescape=select_autoescape(["svg"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {
    "number": "{:,}".format,
    "percent": "{:.1%}".format,
    "quoted": lambda text: json.dumps(text, ensure_ascii=False),  # which YAML reads too
    "code": lambda text: f"`{' '.join(text.replace('`', ' ').replace('|', ' ').split())}`",
    "plain": lambda text: re.sub(r"[][\\`*_<>&#~]", r"\\\g<0>", text),
    "one_line": lambda text: " ".join(text.split()),
}


def write_card(
    folder: Path,
    recipe: Recipe,
    done: Exported,
    contents: Contents,
    commands: list[str],
    keeps_splits: bool,
    origins: Counter[str],
) -> None:
    sizes = {split: sum(labels.values()) for split, labels in done.splits.items()}
    context = {
        "recipe": recipe,
        "done": done,
        "contents": contents,
        "commands": commands,
        "asked": {} if keeps_splits else recipe.shares,
        "sizes": sizes,
        "labels": {label: number for (label,), number in contents.by("label").items()},
        "origins": origins,
        "columns": MEANINGS,
        "changes": changes_made(recipe),
        "version": version("umlatlas"),
    }
    for name in ("README.md", "chart.svg"):
        (folder / name).write_bytes(_TEMPLATES.get_template(name).render(context).encode())
