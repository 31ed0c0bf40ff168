"""Classifying files where they lie, with no atlas."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from umlatlas.imaging.formats import files_under, has_image_name, printable
from umlatlas.labels import UML
from umlatlas.pipelines.decoders import Decoders
from umlatlas.records import Classified, Failure, Verdict
from umlatlas.settings import Settings


def classify_paths(paths: Sequence[Path], settings: Settings) -> Iterator[Classified | Failure]:
    closed_folders: list[OSError] = []

    def files() -> Iterator[Path]:
        for path in paths:
            if path.is_dir():
                yield from (file for file in files_under(path, closed_folders.append) if has_image_name(file.name))
            else:
                yield path

    with closing(Decoders(settings)) as decoders:
        for file, answer in decoders.classify(files()):
            if isinstance(answer, Verdict):
                yield Classified(printable(file), answer.type, answer.confidence, answer.type in UML)
            else:
                yield Failure(printable(file), str(answer))
    yield from (Failure(printable(error.filename), f"cannot be read: {error.strerror}") for error in closed_folders)
