"""Files of named arrays that hold what `transform` and `impact` learn. Nothing in them is code."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from umlatlas.atomic import write_whole
from umlatlas.errors import UsageError, disk_failures
from umlatlas.spreadsheet import reading


@dataclass(frozen=True)
class ModelFiles:
    command: str
    """The one that writes them."""
    mark: str
    """A member that each has, and no other kind of file."""

    def check_writable(self, file: Path) -> None:
        """Before minutes of learning. A slip such as `learn changes.csv -o changes.csv` must not cost the history."""
        if file.exists() and not (file.is_file() and (not file.stat().st_size or self._is_one(file))):
            raise UsageError(f"{file} exists and is not a model from `{self.command}`. Choose another name.")
        folder = next(each for each in file.absolute().parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UsageError(f"Cannot write {file}: {folder} is no folder that you can write to. Choose another.")

    def write(self, file: Path, npz: bytes) -> None:
        self.check_writable(file)
        with disk_failures(f"write {file}"):
            write_whole(file, npz)

    @contextmanager
    def opened(self, file: Path) -> Iterator[Mapping[str, Any]]:
        """A ValueError, KeyError or TypeError in the block means that the arrays are not what was expected."""
        try:
            with reading(file), file.open("rb") as content, np.lib.npyio.NpzFile(content, allow_pickle=False) as arrays:
                yield arrays
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError) as error:
            remedy = f"Make one with `umlatlas {self.command}`."
            raise UsageError(f"{file} is not a model that this release can read, or is damaged. {remedy}") from error

    def _is_one(self, file: Path) -> bool:
        try:
            with zipfile.ZipFile(file) as archive:
                return self.mark in archive.namelist()
        except zipfile.BadZipFile:
            return False
