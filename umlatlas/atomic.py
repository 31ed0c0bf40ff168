"""Files and folders that appear whole or not at all."""

import fcntl
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from umlatlas.errors import UsageError


def scratch_beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")


def write_whole(target: Path, data: bytes, staging: Path | None = None) -> None:
    """The part-written file lies beside the target, or in the folder `staging` on the same disk."""
    scratch = scratch_beside(staging / target.name if staging else target)
    for folder in {target.parent, scratch.parent}:
        folder.mkdir(parents=True, exist_ok=True)
    try:
        with scratch.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `target` if the block ends well. `target` must be new or empty."""
    is_fixed = target.is_dir() and (target == Path.cwd() or target.is_mount() or not os.access(target.parent, os.W_OK))
    beside = target / "export" if is_fixed else target  # a folder that cannot be replaced is filled
    for left in beside.parent.glob(f".{glob.escape(beside.name)}.????????.partial"):
        with suppress(OSError), _held(left):  # by a process that was killed
            shutil.rmtree(left)
    _check_empty(target)
    (scratch := scratch_beside(beside)).mkdir(parents=True)
    with ExitStack() as ending:
        ending.callback(shutil.rmtree, scratch, ignore_errors=True)
        ending.enter_context(_held(scratch))
        yield scratch
        _check_empty(target, but=scratch)
        if is_fixed:
            for entry in sorted(scratch.iterdir(), key=Path.is_file):
                entry.rename(target / entry.name)
        else:
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.rename(target)


def _check_empty(target: Path, but: Path | None = None) -> None:
    if target.exists() and (not target.is_dir() or any(each != but for each in target.iterdir())):
        raise UsageError(f"{target} already holds something. Choose a new or empty folder.")


@contextmanager
def _held(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
