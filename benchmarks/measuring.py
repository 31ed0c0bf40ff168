"""Clocks and gauges for all the benchmarks, and a server to ask."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from threading import Thread

import psutil

UMLATLAS = (sys.executable, "-m", "umlatlas")
_SECONDS_BETWEEN_SAMPLES = 0.05


@dataclass
class Cost:
    seconds: float = 0
    cpu: float = 0
    """Seconds, user and system, with those of every child that was waited for."""
    megabytes: float = 0
    """Of a command: the peak of its largest process, and never less than the benchmark's own size."""
    output: str = ""


@contextmanager
def timing() -> Iterator[Cost]:
    """What the block costs this process; filled in when it ends."""
    cost, started, used = Cost(), time.perf_counter(), _cpu()
    yield cost
    cost.seconds, cost.cpu = time.perf_counter() - started, _cpu() - used


def _cpu() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def run(
    *command: object,
    environment: Mapping[str, str] | None = None,
    meanwhile: Callable[[psutil.Process], None] | None = None,
) -> Cost:
    """A whole process, which has to succeed. `meanwhile` is called again and again while it lives."""
    words, started = list(map(str, command)), time.perf_counter()
    with TemporaryFile() as output, TemporaryFile() as errors:
        variables = {**os.environ, **(environment or {})}
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=variables)
        while not (ended := os.wait4(process.pid, os.WNOHANG if meanwhile else 0))[0]:
            with suppress(psutil.Error):
                meanwhile(psutil.Process(process.pid))
            time.sleep(_SECONDS_BETWEEN_SAMPLES)
        seconds, (_, process.returncode, used) = time.perf_counter() - started, ended
        output.seek(0), errors.seek(0)
        if process.returncode:
            said = output.read()[-1000:] + errors.read()[-2000:]
            raise RuntimeError(f"{' '.join(words)[:500]} failed:\n{said.decode(errors='replace')}")
        return Cost(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6, output.read().decode())


def megabytes_of(process: psutil.Process) -> float:
    """Resident now, with all its descendants."""
    return sum(each.memory_info().rss for each in (process, *process.children(recursive=True))) / 1e6


def peak_megabytes(*command: object) -> float:
    """Of all the command's processes together. Sampling takes time, so this is a run of its own."""
    sizes = [0.0]
    run(*command, meanwhile=lambda process: sizes.append(megabytes_of(process)))
    return max(sizes)


@contextmanager
def serving(data: object, environment: Mapping[str, str] | None = None) -> Iterator[tuple[psutil.Process, int]]:
    """`umlatlas serve` on 127.0.0.1, and the port that it listens on."""
    command = [*UMLATLAS, "serve", "--data", str(data), "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env={**os.environ, **(environment or {})}
    ) as server:
        try:
            if not (port := re.search(r"http://127\.0\.0\.1:(\d+)", said := server.stderr.readline())):
                raise RuntimeError(f"The server did not start: {said}")
            Thread(target=sys.stderr.writelines, args=[server.stderr], daemon=True).start()
            yield psutil.Process(server.pid), int(port[1])
        finally:
            server.terminate()
            server.wait()
