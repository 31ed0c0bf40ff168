"""What a group is made of.

A group is a module with `cases(folder: Path, ending: ExitStack) -> Iterable[Case]`. It prepares in `folder`, and leaves
on `ending` whatever has to be stopped afterwards.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Case:
    fault: str
    """Its row in the table, which cases may share."""
    name: str
    run: Callable[[Path], object]
    """Given an empty folder. It passes unless it raises, and may return a remark for the log."""
    needs: Literal["a core", "quiet", "patience"] = "a core"
    """One that is timed runs with no other at work. One that mostly waits runs beside all the rest."""


class Failed(Exception):
    """The product broke a promise."""


class Skipped(Exception):
    """This machine cannot bring the fault about."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failed(otherwise)


def once(work: Callable[[], T]) -> Callable[[], T]:
    """For what several cases need: the first to ask does it, and the others wait."""
    turn, remembered = threading.Lock(), cache(work)

    def result() -> T:
        with turn:
            return remembered()

    return result
