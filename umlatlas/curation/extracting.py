"""`Atlas.extract`: files and ids in one list."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from umlatlas.errors import UsageError
from umlatlas.notation.extraction import NOTATIONS, Extracted
from umlatlas.pipelines.extract import extract_paths
from umlatlas.records import Failure, StrPath, is_an_id
from umlatlas.settings import Settings

if TYPE_CHECKING:
    from umlatlas.curation.models import Models


def extract(
    images: Sequence[StrPath],
    settings: Settings,
    open_models: Callable[[], "Models"],
    notation: str | None,
    text: bool,
    overlay: bool,
) -> Iterator[Extracted | Failure]:
    """The atlas is opened only if there is an id."""
    if notation not in (None, *NOTATIONS):
        raise UsageError(f"There is no notation called {notation!r}. The notations are: {', '.join(NOTATIONS)}.")
    for are_ids, run in groupby(images, lambda image: isinstance(image, str) and is_an_id(image)):
        given = list(run)
        if not are_ids:
            yield from extract_paths([Path(path).expanduser() for path in given], settings, notation, text, overlay)
            continue
        try:
            models = open_models()
        except UsageError as error:
            yield from (Failure(str(id), f"it is no file. {error}".rstrip(".")) for id in given)
        else:
            yield from models.extract(list(map(str, given)), notation, text, overlay)
