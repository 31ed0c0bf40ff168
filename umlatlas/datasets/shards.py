"""The layouts that pack many pictures into each file: Parquet and WebDataset."""

import json
import tarfile
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from umlatlas.datasets.entries import Entry
from umlatlas.datasets.models import MODEL, ORIGIN
from umlatlas.datasets.pixels import Pixels, Sample
from umlatlas.datasets.writers import Writer
from umlatlas.imaging.formats import EXTENSIONS

SHARD_BYTES, SHARD_PICTURES = 500 * 10**6, 10_000
_GROUP_BYTES, _GROUP_ROWS = 16 * 2**20, 100
_BLANK = tarfile.TarInfo().tobuf(tarfile.USTAR_FORMAT)
_BLANK_CHECKSUM = int(_BLANK[148:154], 8)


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
        texts = ["text", "caption", *[MODEL, ORIGIN] * (MODEL in first)]
        return _ParquetFile(stem.with_suffix(".parquet"), texts, self.pixels.threads)


class _ParquetFile(_Shard):
    """A thread writes one group of rows while the next is gathered."""

    def __init__(self, file: Path, texts: Sequence[str], threads: Executor) -> None:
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
        self._table_of, self._threads = pa.Table.from_pylist, threads
        self._writing: Future[None] | None = None
        self._rows: list[Sample] = []
        self._written = 0

    def add(self, sample: Sample, extension: str, data: bytes) -> None:
        if len(self._rows) >= _GROUP_ROWS or self.size - self._written >= _GROUP_BYTES:
            self._flush()
        self._rows.append(sample | {"image": {"bytes": data, "path": f"{sample['id']}.{extension}"}})

    def _flush(self) -> None:
        table = self._table_of(self._rows, self._schema)
        self._await_writing()
        self._writing = self._threads.submit(self._file.write_table, table)
        self._rows, self._written = [], self.size

    def _await_writing(self) -> None:
        if self._writing:
            self._writing.result()

    def close(self) -> None:
        with self._file:
            self._await_writing()
            self._file.write_table(self._table_of(self._rows, self._schema))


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
