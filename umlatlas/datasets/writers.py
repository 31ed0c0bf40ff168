"""What a layout of a data set does, and the two that leave pictures as files or links."""

from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import IO

from pydantic_core import to_json

from umlatlas.datasets.models import MODEL, ORIGIN
from umlatlas.datasets.pixels import Pixels, Sample

METADATA, MODELS, ORIGINALS = "metadata.jsonl", "models.jsonl", "originals"
_PLACEHOLDER = ".gitkeep"
_COPIED_AT_ONCE, _COPIES_AHEAD = 250, 16


class Writer:
    """Closing it releases its files, and only `finish` completes them."""

    def __init__(self, folder: Path, pixels: Pixels, labels: Sequence[str]) -> None:
        self.folder, self.pixels, self.labels, self.opened = folder, pixels, labels, ExitStack()

    def add(self, samples: list[Sample]) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self.close()

    def close(self) -> None:
        self.opened.close()


class BesideManifest(Writer):
    """Models go in a file of their own, since the manifest has to come out the same from a rebuilt atlas."""

    def add(self, samples: list[Sample]) -> None:
        if samples and MODEL in samples[0]:
            with (self.folder / MODELS).open("ab") as file:
                file.writelines(
                    to_json({name: each[name] for name in ("id", MODEL, ORIGIN)}) + b"\n" for each in samples
                )


class ImageFolder(Writer):
    def __init__(self, folder: Path, pixels: Pixels, labels: Sequence[str]) -> None:
        super().__init__(folder, pixels, labels)
        self._listings: dict[str, IO[bytes]] = {}
        self._waiting: dict[str, list[Sample]] = defaultdict(list)
        self._copying: deque[tuple[Future[list[str]], list[Sample]]] = deque()

    def add(self, samples: list[Sample]) -> None:
        for sample, _, data in self.pixels.of_each(filter(self.pixels.is_redrawn, samples)):
            (folder := self.folder / sample["split"] / sample["label"]).mkdir(parents=True, exist_ok=True)
            (folder / f"{sample['id']}.png").write_bytes(data)
        for sample in samples:
            split, name, original = sample["split"], f"{sample['id']}.{sample['format']}", ""
            if not self.pixels.is_redrawn(sample):
                self._copy(sample, f"{split}/{sample['label']}")
            else:
                if not self.pixels.redraws_all:
                    self._copy(sample, ORIGINALS)
                    original = f"{ORIGINALS}/{name}"
                name = f"{sample['id']}.png"
            if split not in self._listings:
                (self.folder / split).mkdir(exist_ok=True)
                self._listings[split] = self.opened.enter_context((self.folder / split / METADATA).open("wb", 2**18))
            self._listings[split].write(
                to_json({"file_name": f"{sample['label']}/{name}", **sample, "original": original}) + b"\n"
            )

    def _copy(self, sample: Sample, folder: str) -> None:
        (waiting := self._waiting[folder]).append(sample)
        if len(waiting) == _COPIED_AT_ONCE:
            self._start_copying(folder)
            self._await_copies(_COPIES_AHEAD)

    def _start_copying(self, folder: str) -> None:
        samples = self._waiting.pop(folder)
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        paths = list(map(self.pixels.stored_at, samples))
        self._copying.append((self.pixels.threads.submit(self.pixels.files.copy, paths, self.folder / folder), samples))

    def _await_copies(self, leaving: int) -> None:
        while self._copying and (len(self._copying) > leaving or self._copying[0][0].done()):
            copying, samples = self._copying.popleft()
            if missing := copying.result():
                raise self.pixels.lost(next(each for each in samples if self.pixels.stored_at(each) in missing))

    def finish(self) -> None:
        for folder in list(self._waiting):
            self._start_copying(folder)
        self._await_copies(0)
        # torchvision numbers the folders that it finds. The file in an empty one carries it through git and archives.
        for split, label in product(self._listings, self.labels):
            if not (of_type := self.folder / split / label).exists():
                of_type.mkdir()
                (of_type / _PLACEHOLDER).touch()
        self.close()
