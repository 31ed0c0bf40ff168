"""Taking back the work of processes that have died."""

import shutil
from pathlib import Path

from umlatlas import layout
from umlatlas.catalog import runs, tasks
from umlatlas.catalog.opening import Catalog


def scratch_of(data: Path, holder: str) -> Path:
    return data / layout.SCRATCH / holder


def recover(catalog: Catalog, data: Path) -> None:
    with catalog.reading() as connection:
        busy = tasks.holders(connection) | {run.holder for run in runs.open_runs(connection) if run.holder}
    catalog.locks.for_each_dead(busy, lambda holder: clear_up_after(holder, catalog, data, has_died=True))


def clear_up_after(holder: str, catalog: Catalog, data: Path, has_died: bool) -> None:
    """The caller has that holder's lock."""
    shutil.rmtree(scratch_of(data, holder), ignore_errors=True)
    catalog.files.clear_up_after(holder)
    with catalog.writing() as connection:
        tasks.hand_back(connection, holder, has_died)
        for run in runs.open_runs(connection):
            if run.holder == holder:
                runs.end_run(connection, run, "killed")
