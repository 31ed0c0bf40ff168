"""Chooses what to draw, has a tool render it, and lists the pictures in labels.csv."""

import csv
import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from umlatlas.errors import AtlasError, UsageError

from .dice import Dice
from .drawing.fonts import families_showing
from .drawing.tool import Drawing
from .programs.graphviz import Graphviz
from .programs.mermaid import Mermaid
from .programs.plantuml import PlantUml
from .tool import Order, Picture, Tool
from .vocabulary import LANGUAGES
from .words import Words

_TOOLS: dict[str, type[Tool]] = {"drawing": Drawing, "plantuml": PlantUml, "graphviz": Graphviz, "mermaid": Mermaid}
TOOLS = tuple(_TOOLS)

_DRAWING_WEIGHTS = {
    "class": 20, "object": 12, "er": 9, "other_diagram": 17, "activity": 5, "state_machine": 5,
    "profile": 3.5, "composite_structure": 3.5, "communication": 3.5, "component": 3, "deployment": 3, "package": 3,
    "timing": 3, "interaction_overview": 3, "flowchart": 2.5, "screenshot": 2,
    "istar": 0.8, "bpmn": 0.7, "chart": 0.6, "sequence": 0.6, "use_case": 0.6,
}  # fmt: skip
# For the outside programs, the types that are scarce among real pictures weigh most.
_UML_WEIGHTS = {
    "profile": 7, "timing": 7, "interaction_overview": 7, "composite_structure": 7, "object": 7.5,
    "communication": 4.5, "package": 4, "component": 4.5, "deployment": 4, "class": 6.5,
    "state_machine": 2.5, "activity": 2.5, "sequence": 1.5, "use_case": 1.2,
}  # fmt: skip
_OTHER_WEIGHTS = {
    "other_diagram": 14,
    "er": 7,
    "flowchart": 4.5,
    "istar": 3,
    "bpmn": 2,
    "chart": 2.5,
    "screenshot": 2.0,
}
_OTHER_SHARE = 0.35


def generate(folder: Path, count: int, *, seed: int = 0, tools: Sequence[str] = TOOLS) -> Iterator[Path]:
    """Write `count` labelled pictures and `labels.csv` into `folder`, yielding each picture once it is written.

    A wrong call or a missing program raises `UsageError` at once, before anything is written.
    """
    if not tools or not set(tools) <= set(TOOLS):
        raise UsageError(f"Choose tools from {', '.join(TOOLS)}; got: {', '.join(tools) or 'none'}.")
    if count < 0:
        raise UsageError(f"The number of pictures cannot be negative; got {count}.")
    if (folder / "labels.csv").exists():
        raise UsageError(f"{folder} already has a labels.csv. Choose another folder.")
    return _write(folder, count, seed, {name: _TOOLS[name]() for name in TOOLS if name in tools})


def _write(folder: Path, count: int, seed: int, tools: dict[str, Tool]) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    dice = Dice(seed)
    turns = [dice.weighted({name: tool.share for name, tool in tools.items()}) for _ in range(count)]
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8", buffering=1) as file:
        labels = csv.writer(file, lineterminator="\n")
        labels.writerow(("path", "label", "split", "author"))
        for name, tool in tools.items():
            for index, picture in enumerate(_pictures(name, tool, turns.count(name), seed)):
                path = folder / picture.label / f"{name}-{seed}-{index:05}.png"
                _save(picture, path)
                labels.writerow((path.relative_to(folder).as_posix(), picture.label, "train", f"synthetic-{name}"))
                yield path


def _pictures(name: str, tool: Tool, count: int, seed: int) -> Iterator[Picture]:
    """Exactly `count` pictures: a diagram that the tool rejects is replaced by the next one."""
    orders = (_order(tool, Dice(f"{name}/{seed}/{index}")) for index in itertools.count())
    empty_batches = 0
    while count:
        pictures = list(tool.render(list(itertools.islice(orders, min(count, tool.batch_size)))))
        empty_batches = 0 if pictures else empty_batches + 1
        if empty_batches == 3:
            raise AtlasError(f"{name} renders nothing. It said: {tool.complaint}")
        count -= len(pictures)
        yield from pictures


def _order(tool: Tool, dice: Dice) -> Order:
    if isinstance(tool, Drawing):
        weights = _DRAWING_WEIGHTS
    else:
        weights = _OTHER_WEIGHTS if dice.chance(_OTHER_SHARE) else _UML_WEIGHTS
    label = dice.weighted({label: weight for label, weight in weights.items() if label in tool.labels})
    return Order(label, any_words(dice))


def any_words(dice: Dice) -> Words:
    """In one of the languages that the installed fonts can show."""
    legible = {language: language.share for language in LANGUAGES if families_showing(language.rarest_letter)}
    return Words(dice, dice.weighted(legible or {LANGUAGES[0]: 1}))


def _save(picture: Picture, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    picture.image.save(path, compress_level=2)
    if picture.geometry:
        path.with_suffix(".json").write_text(json.dumps(picture.geometry, ensure_ascii=False), encoding="utf-8")
