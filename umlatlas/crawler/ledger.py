"""One process's part in a run: it claims sources from the catalog's queue, and records what became of each."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog import runs, sources
from umlatlas.catalog.counts import count_kept
from umlatlas.catalog.fingerprints import uncompared_ids
from umlatlas.catalog.sightings import mark_gone
from umlatlas.catalog.tables import Row, now, stamp
from umlatlas.catalog.tasks import Tasks
from umlatlas.crawler.beginning import begin_run, source_row, task_row
from umlatlas.crawler.completion import backlog_of_run, is_finished
from umlatlas.crawler.plan import Job, Limits
from umlatlas.crawler.recovery import clear_up_after, recover, scratch_of
from umlatlas.crawler.sources import Kind, Source
from umlatlas.errors import AtlasError, UnreadableSource, disk_failures
from umlatlas.pipelines.workspace import Workspace

_COUNT_REACHED = "count reached"
SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_IN_A_SHIFT = 300
_MOST_NOTES = 100


class Postponed(Exception):
    """The run is ending, and this source is left for the next."""


@dataclass
class Visit:
    """A spider fills in the second half."""

    task: Row
    source: Source
    before: Row
    """The source as the last visit left it."""
    began: datetime
    revision: list[str] | None
    licence: str | None

    state: str = "crawled"
    is_complete: bool = False
    """Whether what it did not meet is gone."""
    images: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def source_id(self) -> int:
        return int(self.before.id)

    def note(self, text: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes.append(text)


class Ledger:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace, self._catalog, self._holder = workspace, workspace.catalog, workspace.holder
        self._passwords = {source.key: source.credentials for source in job.sources if source.credentials}
        self._shift_ends = time.monotonic() + _SECONDS_IN_A_SHIFT if job.shift_of else None
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._is_settled = False
        self.outcome: str | None = None
        """Set when the run is to end early."""

        clear_up_after(self._holder, self._catalog, workspace.settings.data, has_died=True)
        recover(self._catalog, workspace.settings.data)
        run_id = job.shift_of or begin_run(self._catalog, job, self._holder)
        self.scratch = scratch_of(workspace.settings.data, self._holder)
        with disk_failures(f"write to {workspace.settings.data}"):
            self.scratch.mkdir(parents=True, exist_ok=True)
        with self._catalog.reading() as connection:
            run = runs.run_with_crawl(connection, run_id)
            self.run, self.tasks, self._limits = run, Tasks(run.crawl_id), Limits(**run.limits)
            self.backlog = backlog_of_run(run)
            self.kinds = self.tasks.kinds(connection)
            self._recount(connection)
        if done := workspace.progress.sources_done:
            workspace.notes.append(
                f"this goes on from the crawl of {stamp(run.began)}; {done:,} of its sources were done"
            )

    @property
    def is_shift(self) -> bool:
        return self._shift_ends is not None

    @property
    def is_past_its_shift(self) -> bool:
        return self._shift_ends is not None and time.monotonic() > self._shift_ends

    @property
    def is_winding_down(self) -> bool:
        return self.outcome is not None or self.is_past_its_shift

    @property
    def is_cut_short(self) -> bool:
        """A count that is reached still lets the sources in hand be finished and read; any other outcome does not."""
        return self.outcome not in (None, _COUNT_REACHED)

    async def claim(self, kind: Kind) -> Visit | None:
        """Waits while more may come: from a listing, or back from another process that could die."""
        async with self._turns[kind]:
            while not self.is_winding_down:
                with self._catalog.reading() as connection:
                    is_waiting = self.tasks.first(connection, kind) is not None
                    is_listing = self.tasks.is_open(connection, "listing")
                    is_shared = self.tasks.others_are_on(connection, kind, self._holder)
                if is_waiting:
                    if visit := self._claimed(kind):
                        return visit
                elif not is_listing and not self._is_settled:
                    self._settle_sample()
                elif is_listing or (is_shared and not self.is_shift):
                    await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
                else:
                    break
        return None

    def _settle_sample(self) -> None:
        with self._catalog.writing() as connection:
            self.tasks.settle_sample(connection, self.run.options["sample"])
            self._recount(connection)
        self._is_settled = True

    def _claimed(self, kind: Kind) -> Visit | None:
        with self._catalog.writing() as connection:
            if not (task := self.tasks.first(connection, kind)) or self._is_count_reached(connection):
                return None
            source = Source.from_json(task.source)
            if successor := source.repository and sources.successor_of(connection, task.key):
                source = replace(Source.from_json(successor), within=source.within)
            source = replace(source, credentials=self._passwords.get(task.key))
            row = sources.open_source(connection, source_row(source))
            self.tasks.update(connection, task.id, state="working", holder=self._holder, source_id=row.id)
        return Visit(task, source, row, now(), row.revision, row.licence)

    def add(self, connection: sa.Connection, found: Iterable[Source], is_sampled: bool = True) -> None:
        rows = [task_row(source, self.run.options["seed"] if is_sampled else None, discovered=True) for source in found]
        self._workspace.progress.sources += self.tasks.add(connection, rows)

    def finish(self, visit: Visit, failure: UnreadableSource | None) -> None:
        """After all its images are stored."""
        state, error = (failure.state, str(failure).replace("\0", "")) if failure else (visit.state, None)
        has_vanished = state in ("missing", "blocked")
        # Lists do hold repositories that are blocked or just deleted. That is a finding, and no fault.
        has_failed = failure is not None and not (has_vanished and visit.task.discovered)
        if failure and not has_failed:
            visit.note(f"{visit.source.location} is {state}")
        with self._catalog.writing() as connection:
            learned = {} if failure else {"revision": visit.revision, "licence": visit.licence}
            sources.finish_source(connection, visit.source_id, state=state, error=error, notes=visit.notes, **learned)
            if visit.before.revision not in (None, visit.revision):
                sources.doubt_description(connection, visit.source.repository, self.run.began)
            if has_vanished or (visit.is_complete and not failure):
                mark_gone(connection, visit.source_id, visit.began)
            is_described = state == "removed" or sources.is_described(connection, visit.source.repository)
            is_owed = visit.source.repository and not is_described
            changes: dict[str, Any] = {"urgency": (2 if visit.images else 1) if is_owed else 0, "cursor": None}
            self.tasks.update(connection, visit.task.id, state="failed" if has_failed else "done", **changes)
        self._workspace.progress.sources_done += 1

    def named_locations(self) -> list[str]:
        with self._catalog.reading() as connection:
            return [source["location"] for source in self.tasks.named(connection)]

    def check_limits(self) -> None:
        recover(self._catalog, self._workspace.settings.data)
        with self._catalog.writing() as connection:
            run = self._noted(connection)
            self._is_count_reached(connection)
        if run.ended:
            self.outcome = run.outcome
        elif self._limits.seconds is not None and (now() - run.started).total_seconds() >= self._limits.seconds:
            self.outcome = "out of time"
        elif self._limits.bytes is not None and run.stored_bytes >= self._limits.bytes:
            self.outcome = "out of disk"

    def _noted(self, connection: sa.Connection) -> Row:
        stored, self._workspace.stored_bytes = self._workspace.stored_bytes, 0
        return runs.note_activity(connection, self.run, stored)

    def _is_count_reached(self, connection: sa.Connection) -> bool:
        goals = self._limits.until.items()
        if not self.outcome and goals and all(count_kept(connection, name) >= number for name, number in goals):
            self.outcome = _COUNT_REACHED
        return self.outcome == _COUNT_REACHED

    def _recount(self, connection: sa.Connection) -> None:
        states, progress = self.tasks.count_states(connection), self._workspace.progress
        progress.sources, progress.sources_done = sum(states.values()), states.get("done", 0) + states.get("failed", 0)

    def _is_finished(self, connection: sa.Connection) -> bool:
        """A worker may have died since this one's spiders closed. The next shift then makes its comparisons."""
        if self.is_shift and uncompared_ids(connection, self.run.crawl_id) - self._workspace.incomparable:
            return False
        return is_finished(connection, self.tasks, self.backlog, awaits_readers=self.is_shift)

    def close(self, error: BaseException | None) -> str:
        """Returns the outcome. A queued run stays open for other workers unless it is finished."""
        if not self._is_settled:
            self._settle_sample()
        with self._catalog.writing() as connection:
            self._noted(connection)
            if is_done := not error and self._is_finished(connection):
                runs.end_crawl(connection, self.run.crawl_id)
            outcome = "done" if is_done else f"error: {error}" if error else self.outcome or "interrupted"
            if is_done or self.outcome or not self.is_shift:
                runs.end_run(connection, self.run, outcome)
        is_a_crash = error is not None and not isinstance(error, AtlasError)
        clear_up_after(self._holder, self._catalog, self._workspace.settings.data, has_died=is_a_crash)
        return outcome
