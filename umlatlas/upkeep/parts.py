"""Checking the files, rows and entries of each part of an atlas, in a process for each core if there are many."""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import cycle

from umlatlas.catalog.opening import Catalog
from umlatlas.errors import AtlasError, IndexUnavailable
from umlatlas.indexer.entries import DamagedIndex, open_entries
from umlatlas.records import Finding
from umlatlas.settings import Settings
from umlatlas.upkeep.files import check_files
from umlatlas.upkeep.findings import found
from umlatlas.upkeep.index import check_entries, trouble
from umlatlas.upkeep.rows import check_rows


def check_parts(settings: Settings, prefixes: Sequence[str], with_index: bool) -> Iterator[list[Finding]]:
    """The findings of each, in order."""
    if (workers := min(settings.workers, len(prefixes))) == 1:
        yield from _one_by_one(settings, prefixes, with_index)
        return
    with ExitStack() as running:
        answers = []
        for number in range(workers):  # multiprocessing would run the caller's own script again
            process = subprocess.Popen([sys.executable, "-Pm", __name__], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            running.enter_context(process)
            running.callback(process.kill)
            assert process.stdin and process.stdout
            with process.stdin:
                pickle.dump((settings, prefixes[number::workers], with_index), process.stdin)
            answers.append(process.stdout)
        for _, stream in zip(prefixes, cycle(answers)):
            try:
                answer = pickle.load(stream)
            except (EOFError, pickle.UnpicklingError):
                raise AtlasError("A process of the check ended unexpectedly. Check again.") from None
            if isinstance(answer, AtlasError):
                raise answer
            yield answer


def _one_by_one(settings: Settings, prefixes: Sequence[str], with_index: bool) -> Iterator[list[Finding]]:
    with closing(Catalog(settings, read_only=True)) as catalog, closing(open_entries(settings)) as entries:
        for prefix in prefixes:
            findings = list(check_files(catalog, prefix))
            try:
                with catalog.reading() as connection:
                    findings += check_rows(connection, prefix)
                findings += check_entries(catalog, entries, prefix) if with_index else ()
            except (DamagedIndex, IndexUnavailable) as error:
                findings.append(trouble(error))
                with_index = False
            except (ValueError, TypeError, LookupError, ArithmeticError) as error:  # as from a flipped bit
                findings.append(found("unreadable_rows", f"{prefix}*", detail=error))
            yield findings


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends this process
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        for findings in _one_by_one(*pickle.load(sys.stdin.buffer)):
            pickle.dump(findings, sys.stdout.buffer)
            sys.stdout.flush()
    except AtlasError as error:
        pickle.dump(error, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
