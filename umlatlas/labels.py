"""The kinds of picture that an atlas tells apart."""

import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches

from umlatlas.errors import UsageError

UML = (
    "class",
    "object",
    "package",
    "component",
    "composite_structure",
    "deployment",
    "profile",
    "use_case",
    "activity",
    "state_machine",
    "sequence",
    "communication",
    "timing",
    "interaction_overview",
)
NOT_UML = ("istar", "er", "flowchart", "bpmn", "other_diagram", "chart", "screenshot", "photo", "graphic")
LABELS = (*UML, *NOT_UML)
REJECTED = "not_uml"
"""What a rater says of a picture that is of no kept type, without naming another."""
GROUPS = {"structure": UML[:7], "behaviour": UML[7:], "behavior": UML[7:], "interaction": UML[10:]}
"""As in the UML standard, where interaction diagrams are a kind of behaviour diagram."""
_OTHER_NAMES = {label.replace("_", ""): label for label in LABELS} | dict.fromkeys(
    ("state", "statechart"), "state_machine"
)


def label_spelling(typed: str) -> str:
    """`Use case`, `use-case` and `use_case` are one label."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", typed).strip().casefold())


def known_label(typed: str, known: Collection[str]) -> str:
    label = label_spelling(typed)
    if label in known:
        return label
    raise UsageError(
        f"There is no type called {typed!r}.{did_you_mean(label, known)} The types are: {', '.join(known)}."
    )


def meant_label(typed: str, known: Collection[str]) -> str:
    """Also takes a type as people name it: `Class diagram`, `usecase`, `statechart`."""
    label = label_spelling(typed)
    name = re.sub(r"^uml_|_?diagrams?$", "", label)
    for meant in (label, name, _OTHER_NAMES.get(name.replace("_", ""), name)):
        if meant in known:
            return meant
    return known_label(typed, known)


def did_you_mean(typed: str, known: Collection[str], likeness: float = 0.5) -> str:
    """A sentence to append to a complaint, or nothing."""
    return "".join(f" Did you mean {close}?" for close in get_close_matches(typed, known, n=1, cutoff=likeness))
