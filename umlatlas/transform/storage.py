"""A learned transformation as one npz file: float32 arrays, and a description in JSON. Nothing in it is code."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from umlatlas.atomic import write_whole
from umlatlas.errors import AtlasError, UsageError
from umlatlas.transform.novelty import Experience
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.vocabulary import Vocabulary

_DESCRIPTION = "transformation.json"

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


def check_replaceable(file: Path) -> None:
    """Only an earlier model is written over."""
    if not file.exists():
        return
    if file.is_file() and zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            if _DESCRIPTION in archive.namelist():
                return
    if file.is_dir() or file.stat().st_size:
        raise UsageError(f"{file} exists and is not a learned transformation. Name another file for the model.")


def write_model(file: Path, description: Description, weights: Weights) -> None:
    check_replaceable(file)
    np.savez_compressed(buffer := io.BytesIO(), allow_pickle=False, **weights)
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_DESCRIPTION, TypeAdapter(Description).dump_json(description))
    try:
        write_whole(file, buffer.getvalue())
    except OSError as error:
        raise AtlasError(f"Cannot write {file}: {error.strerror}.") from error


def read_model(file: Path) -> tuple[Description, Weights]:
    """Raises ValueError for a file that is something else."""
    try:
        with file.open("rb") as opened, np.lib.npyio.NpzFile(opened, allow_pickle=False) as arrays:
            description = TypeAdapter(Description).validate_json(bytes(arrays[_DESCRIPTION]))
            return description, {name: np.asarray(arrays[name], np.float32) for name in arrays if name != _DESCRIPTION}
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError) as error:
        raise ValueError(error) from error
