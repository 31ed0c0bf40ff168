"""The served bytes of stored images, named by content hash, in a folder or on S3."""

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from umlatlas.atomic import write_whole
from umlatlas.errors import AGAIN, AtlasError, disk_failures, need_extra


class FileStore:
    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/")

    def path(self, image_id: str, image_format: str) -> str:
        return f"{self.root}/{image_id[:2]}/{image_id}.{image_format}"

    def put(self, files: Mapping[str, bytes], writer: str) -> None:
        """Each appears whole at its path, or not at all."""
        raise NotImplementedError

    def copy(self, paths: Sequence[str], folder: Path) -> list[str]:
        """Under their own names. Returns the paths that the store has lost."""
        raise NotImplementedError

    def delete(self, paths: Sequence[str]) -> None:
        """Those that are not there are passed over."""
        raise NotImplementedError

    def names(self, folder: str = "") -> list[str]:
        """Those directly in that folder of the store; none if it is not there."""
        raise NotImplementedError

    def clear_up_after(self, writer: str) -> None:
        """Removes what a killed `put` left."""


class FolderStore(FileStore):
    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder))

    def put(self, files: Mapping[str, bytes], writer: str) -> None:
        with disk_failures(f"store an image in {self.root}"):
            for path, data in files.items():
                write_whole(Path(path), data, self._staging(writer))

    def copy(self, paths: Sequence[str], folder: Path) -> list[str]:
        # A thread of ours would wait for the interpreter's lock after every system call, and cp can clone files too.
        if not subprocess.run(["cp", *paths, folder], capture_output=True).returncode:
            return []
        missing = [path for path in paths if not Path(path).exists()]
        for path in () if missing else paths:  # again, for an error that names its cause
            shutil.copy(path, folder)
        return missing

    def delete(self, paths: Sequence[str]) -> None:
        with disk_failures(f"delete an image in {self.root}"):
            for path in paths:
                Path(path).unlink(missing_ok=True)

    def names(self, folder: str = "") -> list[str]:
        with disk_failures(f"list {self.root}"), suppress(FileNotFoundError):
            return os.listdir(f"{self.root}/{folder}")  # noqa: PTH208  (a million Paths would take seconds)
        return []

    def clear_up_after(self, writer: str) -> None:
        shutil.rmtree(self._staging(writer), ignore_errors=True)

    def _staging(self, writer: str) -> Path:
        return Path(self.root, f".{writer}")


class S3Store(FileStore):
    def put(self, files: Mapping[str, bytes], writer: str) -> None:
        if files:
            with _s3(self.root) as s3:
                s3.pipe(dict(files))

    def copy(self, paths: Sequence[str], folder: Path) -> list[str]:
        missing = []
        for path in paths:
            try:
                data = read_stored(path)
            except FileNotFoundError:
                missing.append(path)
            else:
                (folder / path.rpartition("/")[2]).write_bytes(data)
        return missing

    def delete(self, paths: Sequence[str]) -> None:
        if paths:
            with _s3(self.root) as s3:
                s3.rm(list(paths))

    def names(self, folder: str = "") -> list[str]:
        with suppress(FileNotFoundError), _s3(self.root) as s3:
            paths = s3.ls(f"{self.root}/{folder}", refresh=True)
            s3.invalidate_cache()
            return [path.rpartition("/")[2] for path in paths]
        return []


def read_stored(path: str) -> bytes:
    """Raises FileNotFoundError if it has gone."""
    if not path.startswith("s3://"):
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123  (a Path and a buffer cost as much as the read)
            return file.readall()
    with _s3(path) as s3:
        return bytes(s3.cat_file(path))


def as_local_file(path: str, cache: Path) -> Path:
    if not path.startswith("s3://"):
        return Path(path).resolve()
    if not (copy := cache / path.rpartition("/")[2]).exists():
        with suppress(FileNotFoundError):  # whoever opens the copy reports it
            write_whole(copy, read_stored(path))
    return copy


@contextmanager
def _s3(place: str) -> Iterator[Any]:
    """The address and keys come from the usual AWS variables and files."""
    need_extra("cluster", "s3fs")
    from botocore.exceptions import BotoCoreError, ClientError
    from s3fs import S3FileSystem

    try:
        yield S3FileSystem()
    except (OSError, BotoCoreError, ClientError) as error:
        if isinstance(error, FileNotFoundError) and "bucket" not in str(error).lower():
            raise
        remedy = f"See that the server is up, that the bucket exists and that the AWS_* keys fit. Then {AGAIN}"
        raise AtlasError(f"Cannot use {place}: {str(error).rstrip('.')}. {remedy}") from error
