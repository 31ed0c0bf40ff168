"""What an embedded source suggests. It is evidence, not proof: people draw anything with any tool's shapes."""

import re

from umlatlas.imaging.embedded import EmbeddedSource

_STATEMENT = r"^[ \t]*"

# For each tool, the first pattern that is found names the likely labels.
_SIGNS: dict[str, dict[str, tuple[str, ...]]] = {
    "plantuml": {
        r"Syntax Error|@startsalt": ("screenshot",),
        r"@startgantt": ("chart",),
        r"@start(mindmap|wbs|json|yaml|ditaa)|!include[^\n]{0,200}(C4|archimate)": ("other_diagram",),
        r"<< ?metaclass ?>>": ("profile",),
        rf"{_STATEMENT}(robust|concise) ": ("timing",),
        r"[|}][|o]-{1,3}[|o][|{]|<<(PK|FK)>>": ("er",),
        rf"{_STATEMENT}(object|map) ": ("object", "communication"),
        rf"{_STATEMENT}(participant|activate|autonumber)\b": ("sequence",),
        rf"{_STATEMENT}usecase ": ("use_case",),
        rf"{_STATEMENT}(state |\[\*\])": ("state_machine",),
        rf"{_STATEMENT}(start\s*$|\(\*\)|:[^\n]{{1,200}};\s*$)": ("activity", "interaction_overview"),
        rf"{_STATEMENT}(abstract|class|enum) ": ("class", "package"),
        rf"{_STATEMENT}(node|artifact) ": ("deployment", "component"),
        rf"{_STATEMENT}component ": ("component", "composite_structure"),
    },
    "drawio": {
        r"shape=mxgraph\.bpmn": ("bpmn",),
        r"shape=umlLifeline": ("sequence", "interaction_overview"),
        r"shape=(startState|endState)": ("activity", "state_machine", "interaction_overview"),
        r"Arrow=ER(many|one|zero|mand)": ("er",),
        r"shape=mxgraph\.(aws|azure|gcp|cisco|archimate|c4|kubernetes)": ("other_diagram",),
    },
    "mermaid": {
        "^sequence": ("sequence",),
        "^class": ("class",),
        "^state": ("state_machine",),
        "^usecase": ("use_case",),
        "^er$": ("er",),
        "^flowchart": ("flowchart", "other_diagram"),
        "^(gantt|pie|xychart|quadrant)": ("chart",),
        "^(c4|mindmap|gitGraph|timeline|journey|architecture|block)": ("other_diagram",),
    },
}


def suggested_labels(source: EmbeddedSource | None) -> tuple[str, ...]:
    if source is None:
        return ()
    flags = re.MULTILINE | re.IGNORECASE
    return next((labels for sign, labels in _SIGNS[source.tool].items() if re.search(sign, source.text, flags)), ())
