"""schedule add, list, remove, run"""

import signal
import sys
import time
from typing import Annotated, Unpack

import typer

from umlatlas.cli.accounting import print_runs
from umlatlas.cli.options import Data, Device, Json, Model, Workers, open_atlas, switch, unpacked
from umlatlas.cli.output import complain, print_json, print_result, print_table, progress_display
from umlatlas.cli.planning import PlanFlags, Queue, Sources, atlas_and_plan
from umlatlas.records import Run

app = typer.Typer(no_args_is_help=True, help="Crawl again and again, at set times.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What the schedule is called.")]
_SECONDS_BETWEEN_LOOKS = 2


@app.command()
@unpacked
def add(
    name: Name,
    cron: Annotated[str, typer.Option(metavar="EXPR", help="When: '30 2 * * *' is 02:30 every night.")],
    sources: Sources = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="For --cron, such as Europe/Paris.", show_default="the local one")
    ] = None,
    queue: Queue = False,
    data: Data = None,
    json: Json = False,
    **flags: Unpack[PlanFlags],
) -> None:
    """Store a recurring crawl in the atlas. `schedule run` carries it out."""
    atlas, plan = atlas_and_plan(data, flags)
    added = atlas.schedules.add(name, cron, *sources or (), timezone=timezone, queue=queue, **plan)
    said = f"{name} is first due at {added.due}. Leave `umlatlas schedule run` running to carry it out."
    print_result(added, json, said)


@app.command("list")
def list_all(data: Data = None, json: Json = False) -> None:
    """Show the schedules, soonest first."""
    schedules = open_atlas(data).schedules.all()
    if json:
        for schedule in schedules:
            print_json(schedule)
    elif schedules:
        print_table(
            ("name", "cron", "time zone", "due", "last run", "sources"),
            (
                (
                    each.name,
                    each.cron,
                    each.timezone,
                    each.due,
                    each.last_run.outcome if each.last_run else "",
                    " ".join(each.sources),
                )
                for each in schedules
            ),
        )
    else:
        complain("There are no schedules. Add one with `umlatlas schedule add NAME --cron EXPR SOURCE`.")


@app.command()
def remove(name: Name, data: Data = None) -> None:
    """Remove a schedule. What it collected stays."""
    open_atlas(data).schedules.remove(name)
    complain(f"Removed the schedule {name}.")


@app.command()
def run(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Run this one now, and exit.")] = None,
    once: Annotated[bool, switch("Run those that are due, and exit.", "--once")] = False,
    data: Data = None,
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Carry out each schedule when it falls due, until stopped."""
    schedules = open_atlas(data, model=model, device=device, workers=workers).schedules
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not (name or once):
        complain("Waiting for schedules to fall due. Ctrl-C stops.")
    while True:
        with progress_display("Crawling") as on_progress:
            runs = [schedules.run(name, on_progress)] if name else list(schedules.run_due(on_progress))
        _print(runs, json)
        if name or once:
            raise typer.Exit(any(run.failed or run.outcome.startswith("error") for run in runs))
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _print(runs: list[Run], json: bool) -> None:
    if json:
        for each in runs:
            print_json(each)
    elif runs:
        print_runs(runs)
    sys.stdout.flush()
