"""The layouts of a data set."""

import json
import tarfile
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import IO, Any

from pydantic_core import to_json

from umlatlas.datasets.entries import Entry
from umlatlas.datasets.models import MODEL, ORIGIN
from umlatlas.datasets.pixels import Pixels, Sample
from umlatlas.imaging.formats import EXTENSIONS

METADATA, MODELS, ORIGINALS = "metadata.jsonl", "models.jsonl", "originals"
_PLACEHOLDER = ".gitkeep"
SHARD_BYTES, SHARD_PICTURES = 500 * 10**6, 10_000
_COPIED_AT_ONCE, _COPIES_AHEAD = 250, 16
_GROUP_BYTES, _GROUP_ROWS = 16 * 2**20, 100
_BLANK = tarfile.TarInfo().tobuf(tarfile.USTAR_FORMAT)
_BLANK_CHECKSUM = int(_BLANK[148:154], 8)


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


class _Sharded(Writer):
    """Each split in files of a bounded size."""

    def __init__(self, folder: Path, pixels: Pixels, labels: Sequence[str]) -> None:
        super().__init__(folder, pixels, labels)
        self._shards: dict[str, _Shard] = {}
        self._numbers: dict[str, int] = defaultdict(int)
        (folder / "data").mkdir()

    def new_shard(self, stem: Path, first: Sample) -> "_Shard":
        raise NotImplementedError

    def add(self, samples: list[Sample]) -> None:
        for sample, image_format, data in self.pixels.of_each(samples):
            if (split := sample["split"]) not in self._shards:
                self._shards[split] = self.new_shard(
                    self.folder / "data" / f"{split}-{self._numbers[split]:05}", sample
                )
                self._numbers[split] += 1
            (shard := self._shards[split]).add(sample, EXTENSIONS[image_format], data)
            shard.pictures += 1
            shard.size += len(data)
            if shard.pictures >= SHARD_PICTURES or shard.size >= SHARD_BYTES:
                self._shards.pop(split).close()

    def close(self) -> None:
        while self._shards:
            self._shards.popitem()[1].close()


class _Shard:
    pictures = size = 0

    def add(self, sample: Sample, extension: str, data: bytes) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class Parquet(_Sharded):
    def new_shard(self, stem: Path, first: Sample) -> _Shard:
        return _ParquetFile(stem.with_suffix(".parquet"), ["text", "caption", *[MODEL, ORIGIN] * (MODEL in first)])


class _ParquetFile(_Shard):
    def __init__(self, file: Path, texts: Sequence[str]) -> None:
        import pyarrow as pa  # slow to load, and only this format needs it
        import pyarrow.parquet as pq

        names = {str: "string", int: "int64", float: "float64"}
        kinds = {name: names[kind] for name, kind in (Entry.__annotations__ | dict.fromkeys(texts, str)).items()}
        features: dict[str, Any] = {name: {"dtype": kind, "_type": "Value"} for name, kind in kinds.items()}
        described = json.dumps({"info": {"features": {"image": {"_type": "Image"}, **features}}})
        image = pa.struct({"bytes": pa.binary(), "path": pa.string()})
        self._schema = pa.schema([("image", image), *kinds.items()], {"huggingface": described})
        compression = dict.fromkeys(kinds, "snappy") | {"image.bytes": "none"}
        self._file = pq.ParquetWriter(
            file, self._schema, compression=compression, use_dictionary=False, write_statistics=["label"]
        )
        self._table_of = pa.Table.from_pylist
        self._rows: list[Sample] = []
        self._written = 0

    def add(self, sample: Sample, extension: str, data: bytes) -> None:
        if len(self._rows) >= _GROUP_ROWS or self.size - self._written >= _GROUP_BYTES:
            self._flush()
        self._rows.append(sample | {"image": {"bytes": data, "path": f"{sample['id']}.{extension}"}})

    def _flush(self) -> None:
        self._file.write_table(self._table_of(self._rows, self._schema))
        self._rows, self._written = [], self.size

    def close(self) -> None:
        with self._file:
            self._flush()


class WebDataset(_Sharded):
    def new_shard(self, stem: Path, first: Sample) -> _Shard:
        return _TarFile(stem.with_suffix(".tar"), self.labels)


class _TarFile(_Shard):
    def __init__(self, file: Path, labels: Sequence[str]) -> None:
        self._file, self._labels = file.open("wb", 2**20), labels

    def add(self, sample: Sample, extension: str, data: bytes) -> None:
        parts = {extension: data, "cls": b"%d" % self._labels.index(sample["label"]), "json": to_json(sample)}
        for ending, content in parts.items():
            header = _tar_header(f"{sample['id']}.{ending}", len(content))
            self._file.writelines((header, content, bytes(-len(content) % tarfile.BLOCKSIZE)))

    def close(self) -> None:
        with self._file:
            self._file.write(bytes(2 * tarfile.BLOCKSIZE))


def _tar_header(name: str, size: int) -> bytes:
    """The blank one with a name, a size and its checksum put in. tarfile's own takes as long as copying a picture."""
    encoded, digits = name.encode().ljust(100, b"\0"), b"%011o" % size
    checksum = b"%06o" % (_BLANK_CHECKSUM + sum(encoded) + sum(digits) - sum(_BLANK[124:135]))
    return b"".join((encoded, _BLANK[100:124], digits, _BLANK[135:148], checksum, _BLANK[154:]))


WRITERS: dict[str, type[Writer]] = {
    "imagefolder": ImageFolder,
    "parquet": Parquet,
    "webdataset": WebDataset,
    "manifest": BesideManifest,
}
