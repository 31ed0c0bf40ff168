"""What all rows are given: real pictures, a place to write, an atlas, and a server for it."""

import csv
import random
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import httpx2

from benchmarks.measuring import serving
from tests.github import GitHub
from umlatlas import Atlas


@dataclass(frozen=True)
class Setup:
    corpus: Path
    """Has a labels.csv."""
    folder: Path
    seed: int
    diagrams: int
    github: GitHub


class Inputs:
    """A subclass has the values that its table's rows name."""

    token = "the owner's token"

    def __init__(self, setup: Setup, is_large: bool) -> None:
        self.setup, self.is_large, self.turn, self.opened = setup, is_large, 0, ExitStack()
        self.scratch = setup.folder / "scratch"
        self.data, self.out = self.scratch / "atlas", self.scratch / "out"

    def __enter__(self) -> Self:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        self.opened.callback(shutil.rmtree, self.scratch)
        self.opened.callback(self.close_atlas)
        self.prepare()
        return self

    def __exit__(self, *_: object) -> None:
        self.opened.close()

    def described(self) -> str:
        raise NotImplementedError

    def prepare(self) -> object:
        """Makes all that is kept for later runs."""
        raise NotImplementedError

    def settle(self) -> None:
        """Finishes what earlier rows have left to be done."""

    def begin_turn(self) -> None:
        self.turn += 1
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.unlink(missing_ok=True)

    @property
    def name(self) -> str:
        """A new one in each turn."""
        return f"turn-{self.turn}"

    def sized(self, small, large):
        return large if self.is_large else small

    def prepared(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder that is made once, and kept for later runs."""
        if not (path := self.setup.folder / "inputs" / name).exists():
            shutil.rmtree(unfinished := path.with_name(f"unfinished-{name}"), ignore_errors=True)
            unfinished.parent.mkdir(exist_ok=True)
            make(unfinished)
            unfinished.rename(path)
        return path

    def labelled(self, number: int, *labels: str) -> Path:
        """A random choice of the corpus, or as many of each of `labels`, in a folder for each label."""

        def choose(folder: Path) -> None:
            with (self.setup.corpus / "labels.csv").open(encoding="utf-8", newline="") as table:
                listed = sorted({row["path"]: row["label"] for row in csv.DictReader(table)}.items())
            random.Random(self.setup.seed).shuffle(listed)
            of_labels = ([each for each in listed if each[1] == label][: number // len(labels)] for label in labels)
            for path, label in [each for some in of_labels for each in some] if labels else listed[:number]:
                (folder / label).mkdir(parents=True, exist_ok=True)
                shutil.copy(self.setup.corpus / path, folder / label)

        return self.prepared("-".join((f"seed-{self.setup.seed}", str(number), *labels)), choose)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.data)

    def close_atlas(self) -> None:
        if atlas := vars(self).pop("atlas", None):
            atlas.close()

    def start_from(self, prepared: Path | None = None) -> None:
        """The atlas becomes a copy of a prepared one, or nothing."""
        self.close_atlas()
        shutil.rmtree(self.data, ignore_errors=True)
        if prepared:
            shutil.copytree(prepared, self.data, copy_function=_copy)
            self.atlas.search(limit=0)  # which migrates and indexes one that an older release prepared

    @cached_property
    def server(self):
        return self.opened.enter_context(serving(self.data, {"UMLATLAS_WEB_TOKEN": self.token}))

    @cached_property
    def client(self) -> httpx2.Client:
        return self.opened.enter_context(httpx2.Client(trust_env=False, timeout=None))


def _copy(source: str, target: str) -> None:
    """A stored picture never changes, so a link will do."""
    if Path(source).parent.parent.name == "files":
        Path(target).hardlink_to(source)
    else:
        shutil.copy(source, target)


def files_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, folder.rglob("*")), key=lambda file: file.name)
