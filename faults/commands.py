"""The product's commands, each in a process group of its own, working on the atlas in a case's folder."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

import psutil

from faults.case import Failed, expect
from tests.support import UMLATLAS

_MOST_SECONDS = 900
_SECONDS_FOR_ORPHANS = 5
_REMEDY = re.compile(r"\bagain\b|Get permission|goes on|will catch up")


class Command:
    def __init__(
        self, folder: Path, arguments: Sequence[str], settings: Mapping[str, str], under: Sequence[str] = ()
    ) -> None:
        """`under` is the start of a command line that runs the rest."""
        self._name, self._out, self._err = f"`{arguments[0]}`", TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*under, *UMLATLAS, *arguments],
            cwd=folder,
            env={**os.environ, **settings, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=self._out,
            stderr=self._err,
            process_group=0,  # a session of its own would also have its own share of the CPU, and starve us
        )

    @property
    def has_reported(self) -> bool:
        return self.process.poll() is not None or os.fstat(self._out.fileno()).st_size > 0

    @property
    def said(self) -> str:
        return _text(self._out) + _text(self._err)

    def descendants(self, module: str = "") -> list[psutil.Process]:
        found = []
        with suppress(psutil.Error):
            for each in psutil.Process(self.process.pid).children(recursive=True):
                if not module or each.cmdline()[-1:] == [module]:
                    found.append(each)
        return found

    def signal_all(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def until(self, holds: Callable[[], object], seconds_apart: float = 0.002) -> bool:
        """False if the command came to its end first."""
        deadline = time.monotonic() + _MOST_SECONDS
        while not holds():
            if self.has_reported:
                return False
            expect(time.monotonic() < deadline, f"{self._name} hangs: {self.said}")
            time.sleep(seconds_apart)
        return True

    def ended(self) -> int:
        try:
            status = self.process.wait(_MOST_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failed(f"{self._name} hangs: {self.said}") from None
        expect("Traceback" not in self.said, f"{self._name} gave a traceback: {self.said}")
        return status

    def succeeds(self) -> None:
        expect(not (status := self.ended()), f"{self._name} gave status {status}: {self.said}")

    def complains(self, cause: str, status: int = 1) -> None:
        """In words that match `cause`, and with what to do."""
        expect((actual := self.ended()) == status, f"{self._name} gave status {actual}, not {status}: {self.said}")
        expect(re.search(cause, _text(self._err)), f"{self._name} did not say {cause!r}: {self.said}")
        expect(_REMEDY.search(_text(self._err)), f"{self._name} did not say what to do: {self.said}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.signal_all(signal.SIGKILL)
            self.process.wait()
        self._out.close()
        self._err.close()


def expect_no_orphans(folder: Path) -> None:
    """Whatever works in a case's folder was started by that case."""
    deadline = time.monotonic() + _SECONDS_FOR_ORPHANS
    while orphans := [each for each in psutil.process_iter() if _works_in(each, folder)]:
        if time.monotonic() > deadline:
            names = []
            for each in orphans:
                with suppress(psutil.Error):
                    names.append(" ".join(each.cmdline()))
                    each.kill()
            raise Failed(f"still alive: {names}")
        time.sleep(0.05)


def _works_in(process: psutil.Process, folder: Path) -> bool:
    with suppress(psutil.Error):
        return Path(process.cwd()).is_relative_to(folder)
    return False


def _text(file: IO[bytes]) -> str:
    return os.pread(file.fileno(), 2**20, 0).decode(errors="replace")
