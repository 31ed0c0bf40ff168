"""A decoder process that is killed, crashes or stands still."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from faults import inputs
from faults.case import Case, expect, once
from faults.jobs import Job
from faults.state import ATLAS, State, expect_same
from umlatlas import layout

_DECODER = "umlatlas.pipelines.decoder_process"
_CRASHED, _HUNG = "the decoder crashed", "took over"


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    jobs = {
        "crawl": Job(inputs.crawl_of(inputs.pictures())),
        "read": Job(["read"], inputs.small_atlas()),
    }
    for name, job in jobs.items():
        wanted = once(partial(job.undisturbed, folder / name))
        for number in (signal.SIGKILL, signal.SIGSEGV):
            for moment in ("as it starts", "at work"):
                run = partial(_hit, job, number, moment == "at work", wanted)
                yield Case("a decoder crashes", f"{name}, {number.name} {moment}", run)
        yield Case("a decoder hangs", f"{name}, SIGSTOP", partial(_hit, job, signal.SIGSTOP, True, wanted), "patience")


def _hit(job: Job, number: signal.Signals, at_work: bool, wanted: Callable[[], State], folder: Path) -> None:
    """Either the picture in hand is tried again at once, or it is reported and left to the next run."""
    job.prepare(folder)
    with job.start(folder, under=["prlimit", "--core=0"]) as command:
        if at_work:
            command.until(lambda: any((folder / ATLAS / layout.LOCKS).glob(f"{job.arguments[0]}-0")))
        expect(command.until(lambda: command.descendants(_DECODER), 0.01), "there never was a decoder")
        decoder, *_ = command.descendants(_DECODER)
        if at_work:
            command.until(lambda: decoder.status() == "running" and _has_a_model(decoder.pid))
        decoder.send_signal(number)
        command.succeeds()
        if (cause := _HUNG if number == signal.SIGSTOP else _CRASHED) in command.said:
            command.complains(cause, status=0)
        else:
            expect_same(job.state(folder), wanted())
    job.expect_recovery(folder, wanted())


def _has_a_model(pid: int) -> bool:
    return "onnxruntime" in Path(f"/proc/{pid}/maps").read_text()
