"""Results to stdout; progress and complaints to stderr. Crawled text is never read as markup or terminal codes."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from umlatlas.records import OnProgress, Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_SECONDS_BETWEEN_LINES = 10
_MOST_LISTED = 20


def plain(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def complain(message: str) -> None:
    print(*map(plain, message.split("\n")), sep="\n", file=sys.stderr)


def complain_of_each(lines: Sequence[str], number: int, lister: str) -> None:
    """The first few of `number`, and where to see them all."""
    for line in lines[:_MOST_LISTED]:
        complain(plain(line))
    if number > _MOST_LISTED:
        complain(f"... and {number - _MOST_LISTED:,} more, which {lister} lists.")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_json(record: Any) -> None:
    print(json.dumps(record if isinstance(record, dict) else asdict(record)))


def print_result(record: Any, as_json: bool, *lines: str) -> None:
    if as_json:
        print_json(record)
    else:
        print(*map(plain, lines), sep="\n")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Only the last column wraps, and only on a terminal, so that ids and links can be copied and searched."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(heading, no_wrap=True) for heading in headings[:-1]] + [Column(headings[-1], overflow="fold")]
    table = Table(*columns, box=None, pad_edge=False, show_header=any(headings))
    for row in rows:
        table.add_row(*(Text(plain(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as rendered:
        console.print(table)
    print(*(line.rstrip() for line in rendered.get().splitlines()), sep="\n")


@contextmanager
def progress_display(doing: str, unit: str = "images") -> Iterator[OnProgress]:
    """A bar on a terminal; in a log, a line now and then."""
    if not sys.stderr.isatty():
        due = time.monotonic() + _SECONDS_BETWEEN_LINES

        def log(progress: Progress) -> None:
            nonlocal due
            if time.monotonic() > due:
                complain(f"{_doing(progress, doing)}: {progress.done:,} of {progress.found:,} {unit}".rstrip())
                due = time.monotonic() + _SECONDS_BETWEEN_LINES

        yield log
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (*bars.Progress.get_default_columns(), bars.MofNCompleteColumn())
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda now: bar.update(task, description=_doing(now, doing), completed=now.done, total=now.found or None)


def _doing(progress: Progress, otherwise: str) -> str:
    sources = f" ({progress.sources_done:,} of {progress.sources:,} sources done)" if progress.sources > 1 else ""
    return f"{progress.step or otherwise}{sources}"
