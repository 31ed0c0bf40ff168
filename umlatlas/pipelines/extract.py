"""Reading models out of files where they lie, with no atlas."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from umlatlas.imaging.formats import printable
from umlatlas.notation.extraction import Extracted, Extraction
from umlatlas.pipelines.classify import image_files
from umlatlas.pipelines.decoders import Decoders
from umlatlas.records import Failure
from umlatlas.settings import Settings


def extract_paths(
    paths: Sequence[Path], settings: Settings, notation: str | None, text: bool, overlay: bool
) -> Iterator[Extracted | Failure]:
    closed_folders: list[Failure] = []
    with closing(Decoders(settings)) as decoders:
        for file, answer in decoders.extract(image_files(paths, closed_folders), notation, text, overlay):
            if isinstance(answer, Extraction):
                yield Extracted(**vars(answer), path=printable(file))
            else:
                yield Failure(printable(file), str(answer))
    yield from closed_folders
