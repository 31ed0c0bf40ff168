"""stats, sources"""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

import typer

from umlatlas.cli.options import Data, Json, open_atlas, switch
from umlatlas.cli.output import complain, counted, plain, print_json, print_table
from umlatlas.records import Run, Stats


def stats(
    failed: Annotated[bool, switch("List the files that could not be read instead.", "--failed")] = False,
    runs: Annotated[int, typer.Option(min=0, metavar="N", help="How many of the latest runs to show.")] = 5,
    data: Data = None,
    json: Json = False,
) -> None:
    """Account for every image, source and run so far."""
    with open_atlas(data) as atlas:
        if failed:
            for failure in atlas.failures():
                if json:
                    print_json(failure)
                else:
                    print(plain(f"{failure.source}: {failure.path}: {failure.error}"))
            return
        counts, states, latest = atlas.stats(), atlas.source_counts(), atlas.runs(runs)
    if json:
        print_json(asdict(counts) | {"sources": states, "runs": [asdict(run) for run in latest]})
        return
    print_stats(counts)
    if counts.failed:
        complain("`umlatlas stats --failed` lists the images that failed, and why.")
    if states:
        by_state = ", ".join(f"{number:,} {state}" for state, number in states.items())
        print(f"\n{counted(sum(states.values()), 'source')}: {by_state}.")
    if latest:
        print()
        print_runs(latest)


def print_stats(counts: Stats) -> None:
    print(
        f"{counted(counts.seen, 'image')} seen: {counts.kept:,} kept, {counted(counts.duplicates, 'duplicate')}, "
        f"{counts.rejected:,} rejected, {counts.failed:,} failed."
    )
    for name, number in counts.by_type.items():
        print(f"{number:8,} {name}")


def print_runs(runs: Iterable[Run]) -> None:
    print_table(
        ("run", "started", "took", "sources", "new", "gone", "failed sources", "outcome"),
        (
            (
                *(run.id, run.started, timedelta(seconds=round(run.seconds))),
                *(f"{number:,}" for number in (run.visited, run.new, run.gone, run.failed)),
                f"{run.outcome} ({run.schedule or run.title})",
            )
            for run in runs
        ),
    )


def sources(
    failed: Annotated[bool, switch("Only those that could not be read in full.", "--failed")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """List every source that was tried, and what became of it."""
    with open_atlas(data) as atlas:
        if not json:
            print(f"{'state':10} {'images':>7} {'diagrams':>8} {'licence':14} source")
        for each in atlas.sources(failed=failed):  # line by line, since there may be millions
            if json:
                print_json(each)
            else:
                remark = f": {each.error}" if each.error else f" is now {each.moved_to}" if each.moved_to else ""
                counts = f"{each.state:10} {each.images:7,} {each.diagrams:8,}"
                print(plain(f"{counts} {each.licence or '':14} {each.source}{remark}"))
