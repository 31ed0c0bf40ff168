"""How to tell from outside that a command is in the midst of its work, given a case's folder."""

import os
from contextlib import suppress
from pathlib import Path

from faults.state import ATLAS
from umlatlas import layout

_WRITE_LOCK = 120  # the byte that a writer locks, by SQLite's description of its WAL format


def is_crawling(folder: Path) -> bool:
    return (folder / ATLAS / layout.SCRATCH / "crawl-0").exists()


def is_reading(folder: Path) -> bool:
    return (folder / ATLAS / layout.LOCKS / "read-0").exists()


def is_exporting(folder: Path) -> bool:
    return any(folder.glob(".out.*.partial"))


def is_indexing(folder: Path) -> bool:
    return (folder / ATLAS / layout.NEW_INDEX).exists()


def is_writing(folder: Path) -> bool:
    """To the catalog, and for longer than it takes to set up its log."""
    with suppress(FileNotFoundError), (folder / ATLAS / f"{layout.CATALOG}-shm").open("rb", 0) as locks:
        return _is_locked(locks.fileno(), _WRITE_LOCK) and not _is_locked(locks.fileno(), _WRITE_LOCK + 1)
    return False


def _is_locked(descriptor: int, byte: int) -> bool:
    os.lseek(descriptor, byte, os.SEEK_SET)
    try:
        os.lockf(descriptor, os.F_TEST, 1)
    except (BlockingIOError, PermissionError):
        return True
    return False
