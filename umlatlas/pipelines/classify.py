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
    closed_folders: list[Failure] = []
    with closing(Decoders(settings)) as decoders:
        for file, answer in decoders.classify(image_files(paths, closed_folders)):
            if isinstance(answer, Verdict):
                yield Classified(printable(file), answer.type, answer.confidence, answer.type in UML)
            else:
                yield Failure(printable(file), str(answer))
    yield from closed_folders


def image_files(paths: Sequence[Path], closed_folders: list[Failure]) -> Iterator[Path]:
    """The files named, and the images in the folders named. Folders that cannot be listed are added to the list."""

    def note(error: OSError) -> None:
        closed_folders.append(Failure(printable(error.filename), f"cannot be read: {error.strerror}"))

    for path in paths:
        if path.is_dir():
            yield from (file for file in files_under(path, note) if has_image_name(file.name))
        else:
            yield path
