"""A learned transformation as one npz file: float32 arrays, and a description in JSON."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from umlatlas.model_files import ModelFiles
from umlatlas.transform.novelty import Experience
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.vocabulary import Vocabulary

FILES = ModelFiles("transform learn", "transformation.json")

Weights = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Report:
    """How learning went."""

    recipe: str
    pairs: int
    learned_from: int
    set_aside: int
    exact: float | None
    """The share of the pairs set aside whose output is wholly right. None if there were too few to set any aside."""
    missed: tuple[int, ...]
    """The lines of those that are not."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Description:
    vocabulary: Vocabulary
    experience: Experience
    symbols: Codebook | tuple[str, ...]
    """The pointer's codebook, or the tree-LSTM's labels."""
    report: Report
    version: Literal[1] = 1


def write_model(file: Path, description: Description, weights: Weights) -> None:
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **weights)
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(FILES.mark, TypeAdapter(Description).dump_json(description))
    FILES.write(file, buffer.getvalue())


def parts_of(arrays: Mapping[str, Any]) -> tuple[Description, Weights]:
    description = TypeAdapter(Description).validate_json(bytes(arrays[FILES.mark]))
    return description, {name: np.asarray(arrays[name], np.float32) for name in arrays if name != FILES.mark}
