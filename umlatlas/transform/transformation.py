"""A learned transformation: applying it, saving it and loading it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from umlatlas.errors import UsageError, need_extra
from umlatlas.notation.model import ClassModel
from umlatlas.records import StrPath
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.decoding import Pointer
from umlatlas.transform.reading import input_tree
from umlatlas.transform.storage import FILES, Description, Report, Weights, parts_of, write_model
from umlatlas.transform.trees import UNSPELLED, Guess, Nodes, Tree

_SURE = 0.9
_ROOM_TO_SPARE = 4


@dataclass(frozen=True)
class Result:
    output: dict[str, Any]
    """A tree."""
    confidence: float
    """The probability of the least certain decision on the way to it."""
    warnings: list[str]


class Transformation:
    def __init__(self, description: Description, weights: Weights) -> None:
        self._description, self._weights = description, weights
        self._guess: Callable[[Tree, int], Guess]
        if isinstance(description.symbols, Codebook):
            self._guess = Pointer(description.vocabulary, description.symbols, weights).guess
        else:
            need_extra("train", "torch", "lightning")
            from umlatlas.transform.tree_lstm import TreeLstm

            self._guess = TreeLstm(description.vocabulary, description.symbols, weights).guess

    @property
    def report(self) -> Report:
        return self._description.report

    def apply(self, model: Mapping[str, Any] | ClassModel | Tree) -> Result:
        """`model` is a tree, a class model, or a class model's JSON."""
        try:
            tree = model if isinstance(model, Tree) else input_tree(model)
        except ValueError as error:
            raise UsageError(f"This is no input for a transformation: {error}.") from error
        nodes, experience = Nodes(tree), self._description.experience
        output, confidence = self._guess(tree, int(_ROOM_TO_SPARE * experience.growth * len(nodes)))
        warnings = experience.warnings(nodes, self._description.vocabulary)
        if not confidence:
            warnings.append("The output did not come to an end, and is cut off.")
        elif confidence < _SURE:
            warnings.append(f"Unsure: one decision had a probability of only {confidence:.2f}.")
        if self._has_unspelled(Nodes(output), nodes):
            warnings.append(f"{UNSPELLED!r} stands for a label that could not be made from the input.")
        return Result(output.to_json(), confidence, warnings)

    def _has_unspelled(self, output: Nodes, source: Nodes) -> bool:
        symbols = self._description.symbols
        constants = symbols.tokens if isinstance(symbols, Codebook) else symbols
        return UNSPELLED in "".join(output.labels) and UNSPELLED not in "".join([*source.labels, *constants])

    def save(self, file: StrPath) -> None:
        write_model(Path(file), self._description, self._weights)


def load(file: StrPath) -> Transformation:
    with FILES.opened(Path(file)) as arrays:
        return Transformation(*parts_of(arrays))
