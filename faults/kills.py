"""`kill -9` at random moments. A moment is a share of the CPU time that the work takes, so load does not move it."""

import os
import shutil
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import umlatlas
from faults import inputs
from faults.case import Case, Failed, once
from faults.commands import Command
from faults.jobs import Job
from faults.signs import is_crawling, is_exporting, is_indexing, is_reading, is_writing
from faults.state import ATLAS, State
from tests.support import ROOT
from umlatlas.catalog.opening import MIGRATIONS

_ALL, _PARENT, _CHILD = "every process", "only the command's process", "only the crawl's process"
_CRAWL_PROCESS = "umlatlas.crawler.crawl_process"
_MOST_TRIES, _TRIES_TO_BE_PUNCTUAL = 12, 2
_LEEWAY = 0.15
_OPEN = ["schedule", "run", "--once"]  # opens an atlas, or makes one, and does no more
_TRIAL_SCRIPT = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{last}"


def upgrade():
    op.get_bind().exec_driver_sql("PRAGMA cache_size = 8")  # as with a large table, pages spill before the commit
    for name in ("images", "sightings", "readings"):
        with op.batch_alter_table(name, recreate="always") as table:
            table.add_column(sa.Column("trial", sa.Integer, nullable=False, server_default="0"))
        op.execute(f"UPDATE {{name}} SET trial = trial + 1")
"""


@dataclass(frozen=True)
class _Work:
    fault: str
    name: str
    kills: int
    job: Job
    is_under_way: Callable[[Path], bool]
    victims: tuple[str, ...] = (_ALL,)


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    for number, work in enumerate(_works(folder, ending)):
        rehearsal = once(partial(_rehearse, work, folder / f"undisturbed-{number}"))
        dice = Random(f"{work.fault} {work.name}")
        for turn in range(work.kills):
            share, victim = (turn + dice.random()) / work.kills, work.victims[turn % len(work.victims)]
            name = f"{work.name}, {victim} at {share:.0%}"
            yield Case(f"kill -9 during {work.fault}", name, partial(_kill, work, rehearsal, share, victim))


def _works(folder: Path, ending: ExitStack) -> Iterator[_Work]:
    _, on_github = inputs.github(folder, ending)
    sources = inputs.pictures(), "user:ada", f"git+{inputs.git_host(folder, ending).url}/plain"
    crawl = Job([*inputs.crawl_of(*sources, inputs.site(ending).url), "--workers=2"], settings=on_github)
    yield _Work("crawl", "folder, GitHub, git and site", 20, crawl, is_crawling, (_ALL, _PARENT, _CHILD))
    yield _Work("read", "text", 20, Job(["read"], inputs.small_atlas()), is_reading, (_ALL, _PARENT))
    large = inputs.large_atlas()
    for layout in ("imagefolder", "parquet", "webdataset", "manifest"):
        export = Job(["export", "out", "--format", layout], large)
        yield _Work("export", layout, 5, export, is_exporting, (_ALL, _PARENT))
    yield _Work("reindex", "embedded", 20, Job(["reindex"], large), is_indexing)
    yield _Work("a migration", "a new atlas", 6, Job(_OPEN), is_writing)
    shutil.unpack_archive(ROOT / "tests/formats/0001.zip", folder / "first" / ATLAS)
    yield _Work("a migration", "an atlas of the first format", 6, Job(_OPEN, folder / "first"), is_writing)
    trial = Job(_OPEN, large, {"PYTHONPATH": str(_with_trial_script(folder))})
    yield _Work("a migration", "a script that rewrites three tables", 8, trial, is_writing)


def _with_trial_script(folder: Path) -> Path:
    package = Path(umlatlas.__file__).parent
    copy = shutil.copytree(package, folder / "later" / package.name)
    versions = copy / MIGRATIONS.relative_to(package) / "versions"
    last = max(script.name.partition("_")[0] for script in versions.glob("[0-9]*.py"))
    (versions / "9000_trial.py").write_text(_TRIAL_SCRIPT.format(last=last))
    return copy.parent


def _rehearse(work: _Work, folder: Path) -> tuple[State, float]:
    """What an undisturbed run leaves, and the CPU seconds for which it is at work."""
    work.job.prepare(folder)
    with work.job.start(folder) as command:
        command.until(partial(work.is_under_way, folder))
        clock, seconds = _CpuClock(command), 0.0
        while not command.has_reported:
            now = clock.seconds()
            seconds = now if work.is_under_way(folder) else seconds
            time.sleep(0.002)
        command.succeeds()
    return work.job.state(folder), seconds


def _kill(work: _Work, rehearsal: Callable[[], tuple[State, float]], share: float, victim: str, folder: Path) -> str:
    wanted, seconds = rehearsal()
    moment = share * seconds
    for tries in range(_MOST_TRIES):
        work.job.prepare(folder)
        with work.job.start(folder) as command:
            struck = _strike(work, command, moment, victim, folder)
        if struck is None:  # it came too late, and does not count
            moment *= 0.85
        elif struck - moment < _LEEWAY * seconds or tries >= _TRIES_TO_BE_PUNCTUAL:
            break
    else:
        raise Failed("no kill fell inside the work")
    work.job.expect_recovery(folder, wanted)
    return f"it fell after {struck:.3f} of {seconds:.3f} CPU s"


def _strike(work: _Work, command: Command, moment: float, victim: str, folder: Path) -> float | None:
    """The moment at which the kill did fall, unless it came too late."""
    if not command.until(partial(work.is_under_way, folder)):
        return None
    clock = _CpuClock(command)
    command.until(lambda: clock.seconds() >= moment)
    struck = clock.seconds()
    command.signal_all(signal.SIGSTOP)  # so that the work cannot end between the look and the kill
    if command.has_reported or not work.is_under_way(folder):
        return None
    if victim == _ALL:
        command.signal_all(signal.SIGKILL)
    else:
        pid = command.process.pid if victim == _PARENT else command.descendants(_CRAWL_PROCESS)[0].pid
        for each in command.descendants():  # now, since the system would hang up on orphans that are stopped
            if each.pid != pid:
                with suppress(ProcessLookupError):
                    os.kill(each.pid, signal.SIGCONT)
        os.kill(pid, signal.SIGKILL)
        command.signal_all(signal.SIGCONT)
    if victim == _CHILD:
        command.complains("ended unexpectedly")
    else:
        command.ended()
    return struck


class _CpuClock:
    """The time that a command's processes have used since it was made."""

    def __init__(self, command: Command) -> None:
        self._command, self._next_look = command, 0.0
        self._used = {command.process.pid: 0.0}
        self._start = self._total()

    def seconds(self) -> float:
        return self._total() - self._start

    def _total(self) -> float:
        if time.monotonic() > self._next_look:
            self._command.signal_all(signal.SIGSTOP)  # on a busy machine, the work could end during so slow a look
            self._used = {each.pid: 0.0 for each in self._command.descendants()} | self._used
            self._command.signal_all(signal.SIGCONT)
            self._next_look = time.monotonic() + 0.1
        for pid in self._used:
            with suppress(OSError):
                self._used[pid] = time.clock_gettime(~pid << 3 | 2)  # as clock_getcpuclockid(3) names it
        return sum(self._used.values())
