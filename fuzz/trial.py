"""One target's time: a quarter for how its cost grows, and the rest for atheris."""

import os
import re
import signal
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NoReturn

import atheris

from fuzz.mutation import mutated, stretchable
from fuzz.target import Target
from umlatlas.errors import AtlasError

_HANG = 5
_FIRST_STRETCH, _NOTICEABLE, _TENFOLD_AT_MOST = 2000, 0.02, 30
_GROWTH_SHARE = 0.25


class _Hang(BaseException):
    pass


class Trial:
    """It goes on past a finding, and keeps the shortest input for each place in the code."""

    def __init__(self, target: Target, findings: Path, report: Callable[[int], object]) -> None:
        self._target, self._findings, self._report = target, findings, report
        self._executions = 0

    def run(self, seconds: int, corpus: Path) -> None:
        """Reports the number of executions, and ends the process."""
        signal.signal(signal.SIGVTALRM, _interrupt)
        seeds = [each if isinstance(each, bytes) else each.encode(errors="replace") for each in self._target.seeds()]
        for number, seed in enumerate(seeds := list(filter(None, seeds))):
            (corpus / str(number)).write_bytes(seed)
            self._timed(seed)
        dice, end = Random(), time.process_time() + _GROWTH_SHARE * seconds
        while time.process_time() < end:
            self._stretch(*stretchable(dice.choice(seeds), dice))
        self._fuzz((1 - _GROWTH_SHARE) * seconds, corpus, 2 * max(1000, *map(len, seeds)) + 5000)

    def _fuzz(self, seconds: float, corpus: Path, longest: int) -> None:
        end = time.process_time() + seconds

        def attempt(data: bytes) -> None:
            self._timed(data)
            if time.process_time() > end:
                self._report(self._executions)
                os._exit(0)

        flags = (f"-max_len={longest}", f"-artifact_prefix={self._findings}/", "-timeout=120")
        atheris.Setup(["fuzz", *flags, str(corpus)], attempt, custom_mutator=_mutated)
        atheris.Fuzz()

    def _stretch(self, before: bytes, part: bytes, after: bytes) -> None:
        """At ten times the size, and at a hundred if that looks bad."""
        times = _FIRST_STRETCH // len(part) + 1
        spent = self._timed(before + part * times + after)
        for factor in (10, 100):
            earlier, spent = spent, self._timed(data := before + part * times * factor + after)
            if spent < _NOTICEABLE or spent < _TENFOLD_AT_MOST * earlier:
                return
        self._keep(f"growth {part[:20].hex()}", data)

    def _timed(self, data: bytes) -> float:
        self._executions += 1
        started = time.process_time()
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _HANG)
            self._target.read(data)
        except AtlasError:
            pass
        except (Exception, _Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = next((each for each in reversed(frames) if "/umlatlas/" in each.filename), frames[-1])
            self._keep(f"{type(error).__name__} {Path(place.filename).stem} {place.name}", data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return time.process_time() - started

    def _keep(self, name: str, data: bytes) -> None:
        file = self._findings / "-".join(re.findall(r"[A-Za-z0-9]+", name))
        if not file.exists() or len(data) < file.stat().st_size:
            file.write_bytes(data)


def _interrupt(*_: object) -> NoReturn:
    raise _Hang


def _mutated(data: bytes, longest: int, seed: int) -> bytes:
    return mutated(data, Random(seed))[:longest] if seed % 2 else bytes(atheris.Mutate(data, longest))
