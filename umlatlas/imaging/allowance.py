"""Bounds on work inside a C library, which can only be stopped by ending the process."""

import resource
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

OVERRUN = -signal.SIGPROF
"""The return code of a process that went past its allowance."""
TOO_SLOW = "it takes far more CPU time than its content accounts for; export its diagrams as PNG"

_LEAST_SECONDS, _MARGIN = 1, 4
_MOST_MORE_MEMORY = 1400 * 2**20
_MEMORY_IN_USE = Path("/proc/self/statm")
_is_expendable = False


def declare_expendable() -> None:
    """Only a decoder process may be ended. In any other, `allowance` does nothing."""
    global _is_expendable
    _is_expendable = True


@contextmanager
def allowance(expected_seconds: float) -> Iterator[None]:
    """Ends the process if the block takes far longer. CPU time is counted, so load plays no part. Not to be nested."""
    with ExitStack() as ending:
        if _is_expendable:
            signal.setitimer(signal.ITIMER_PROF, _LEAST_SECONDS + _MARGIN * expected_seconds)
            ending.callback(signal.setitimer, signal.ITIMER_PROF, 0)
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if soft == resource.RLIM_INFINITY and _MEMORY_IN_USE.exists():
                in_use = int(_MEMORY_IN_USE.read_bytes().split()[5]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_DATA, (in_use + _MOST_MORE_MEMORY, hard))
                ending.callback(resource.setrlimit, resource.RLIMIT_DATA, (soft, hard))
        yield
