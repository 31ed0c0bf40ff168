"""The served bytes of stored images, named by content hash."""

from collections.abc import Iterable
from pathlib import Path

from umlatlas.atomic import write_whole
from umlatlas.errors import AtlasError


class FileStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, image_id: str, image_format: str) -> Path:
        return self._folder / image_id[:2] / f"{image_id}.{image_format}"

    def put(self, files: Iterable[tuple[str, str, bytes]]) -> None:
        """Each is an id, a format and the bytes."""
        try:
            for image_id, image_format, data in files:
                write_whole(self.path(image_id, image_format), data)
        except OSError as error:
            raise AtlasError(f"Cannot store an image in {self._folder}: {error.strerror}") from error
