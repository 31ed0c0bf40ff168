"""Two crawls of one atlas at once."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from faults import inputs
from faults.case import Case, Failed, expect, once
from faults.jobs import Job
from faults.state import ATLAS, State, expect_same
from umlatlas import Atlas, layout

_MOST_TRIES = 5


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    _, on_github = inputs.github(folder, ending)
    sources = inputs.pictures(), "user:ada", inputs.site(ending).url
    Job(["schedule", "run", "--once"]).undisturbed(empty := folder / "empty")
    wanted = once(partial(Job(inputs.crawl_of(*sources), settings=on_github).undisturbed, folder / "alone"))
    pairs = {
        "the same sources": (sources, sources),
        "different sources": (sources[:1], sources[1:]),
        "one source in common": (sources[:2], sources[1:]),
    }
    for name, pair in pairs.items():
        for atlas, before in (("a new atlas", None), ("an atlas that exists", empty)):
            jobs = [Job(inputs.crawl_of(*each), before, on_github) for each in pair]
            yield Case("two crawls at once", f"{name}, {atlas}", partial(_race, jobs, wanted), "quiet")


def _race(jobs: Sequence[Job], wanted: Callable[[], State], folder: Path) -> None:
    for _ in range(_MOST_TRIES):
        jobs[0].prepare(folder)
        with jobs[0].start(folder) as first, jobs[1].start(folder) as second:
            first.succeeds()
            second.succeeds()
        if (folder / ATLAS / layout.LOCKS / "crawl-1").exists():  # which only a second crawl at one time takes
            break
    else:
        raise Failed("they never overlapped")
    with Atlas(folder / ATLAS) as atlas:
        later, earlier = atlas.runs()
    expect((earlier.outcome, later.outcome) == ("done", "done"), f"they ended as {earlier.outcome}, {later.outcome}")
    jobs[0].expect_clean(folder)
    expect_same(jobs[0].state(folder), wanted())
