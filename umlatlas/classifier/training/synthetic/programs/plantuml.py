"""Rendering by PlantUML, in whichever release is installed."""

import re
from collections.abc import Callable
from pathlib import Path

from ..drawing.looks import PASTELS
from ..models import classifiers, lookalikes
from ..models.catalogue import GRAPHS
from ..tool import Order
from ..vocabulary import terms
from ..words import Words
from . import plantuml_scripts as scripts
from .plantuml_graphs import graph_lines
from .program import Program, write_sources

_STRUCTURES = "class", "object", "profile", "package", "component", "deployment"
_GRAPHS = {label: GRAPHS[label] for label in (*_STRUCTURES, "use_case", "state_machine", "communication")} | {
    "er": (classifiers.tables,),
    "other_diagram": (lookalikes.architecture, lookalikes.architecture, lookalikes.plain_boxes, lookalikes.call_graph),
}
# label: (the word after @start, the writer)
_Scripts = dict[str, list[tuple[str, Callable[[Words], list[str]]]]]
_SCRIPTS: _Scripts = {
    "sequence": [("uml", scripts.sequence)],
    "timing": [("uml", scripts.timing)],
    "activity": [("uml", scripts.activity)],
    "interaction_overview": [("uml", scripts.interaction_overview)],
    "chart": [("gantt", scripts.gantt)],
    "screenshot": [("salt", scripts.wireframe)],
    "other_diagram": [("mindmap", scripts.mind_map), ("wbs", scripts.mind_map)],
}
_RECENT_SCRIPTS: _Scripts = {
    **_SCRIPTS,
    "composite_structure": [("uml", scripts.composite_structure)],
    "other_diagram": [*_SCRIPTS["other_diagram"], ("json", scripts.json_tree)],
}
_THEMES = terms("""plain cerulean-outline sketchy-outline toy vibrant mars carbon-gray blueprint aws-orange
    reddress-lightblue mono sunlust""")
_FIRST_RECENT_YEAR = 2023  # with themes, ports and JSON


class PlantUml(Program):
    share = 18
    batch_size = 300
    command = "plantuml"
    remedy = "Install PlantUML and Graphviz (Debian: apt install plantuml graphviz)."

    def __init__(self) -> None:
        super().__init__()
        year = re.search(r"version 1\.(\d{4})", self.run("-version"))
        self._is_recent = bool(year and int(year[1]) >= _FIRST_RECENT_YEAR)
        self._scripts = _RECENT_SCRIPTS if self._is_recent else _SCRIPTS
        self.labels = frozenset(_GRAPHS) | frozenset(self._scripts)

    def source(self, order: Order) -> str:
        label, words, dice = order.label, order.words, order.words.dice
        if label in self._scripts and (label not in _GRAPHS or dice.chance(0.45)):
            language, write = dice.choice(self._scripts[label])
            lines = write(words)
        else:
            language = "uml"
            lines = _graph_options(label, words) + graph_lines(dice.choice(_GRAPHS[label])(words), label)
        skin = self._skin(words) if language == "uml" else []
        return "\n".join((f"@start{language}", *skin, *filter(None, lines), f"@end{language}\n"))

    def convert(self, sources: list[str], folder: Path) -> list[Path]:
        paths = write_sources(sources, folder, ".puml")
        self.run("-charset", "UTF-8", "-nometadata", *paths)
        # PlantUML answers a source that it rejects with a picture of the error.
        for path in paths:
            if path.name in self.complaint:
                path.with_suffix(".png").unlink(missing_ok=True)
        return [path.with_suffix(".png") for path in paths]

    def _skin(self, words: Words) -> list[str]:
        dice = words.dice
        # Only Java's logical fonts fall back to another font for Chinese, and themes name physical ones.
        is_alphabetic = words.language.rarest_letter < "\u3000"
        options = {
            f"!theme {dice.choice(_THEMES)}": 0.35 * self._is_recent * is_alphabetic,
            "skinparam monochrome true": 0.15,
            "skinparam shadowing false": 0.3,
            "skinparam handwritten true": 0.05 * (not self._is_recent),
            f"skinparam defaultFontName {dice.pick('Liberation Sans', 'DejaVu Sans', 'Serif')}": 0.5 * is_alphabetic,
            f"skinparam roundCorner {dice.randint(4, 14)}": 0.1,
            f"title {words.action()}": 0.2,
        }
        return dice.some(options)


def _graph_options(label: str, words: Words) -> list[str]:
    has_members = label in ("class", "profile", "er")
    options = {
        "skinparam linetype ortho": 0.15 * (label not in ("use_case", "communication", "state_machine")),
        "left to right direction": 0.85 * (label == "use_case"),
        "skinparam componentStyle uml2": 0.6,
        "skinparam classAttributeIconSize 0": 0.4,
        f"skinparam rectangleBackgroundColor {words.dice.choice(PASTELS)}": 0.25,
        "hide circle": {"class": 0.2, "profile": 0.7, "er": 0.6}.get(label, 0),
        "hide empty members": 0.5 * has_members,
    }
    return words.dice.some(options)
