"""A disk that fills up, and an atlas that is read-only. Each command gets its own mounts, which end with it."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from faults import inputs
from faults.case import Case, Failed, Skipped, expect, once
from faults.jobs import Job
from faults.state import ATLAS, State
from tests.support import CLASSES, files_in, id_of
from umlatlas import layout

_OWN_MOUNTS = ("unshare", "--map-root-user", "--mount", "sh", "-euc")
# The working folder is laid over with a copy in a tmpfs that has $0 KiB to spare, and is copied back afterwards.
_ON_A_SMALL_DISK = """
here=$PWD; mount -t tmpfs none "$here"; cp -a . "$here"
mount -o remount,size=$(($(df -k --output=used "$here" | tail -1) + $0))k "$here"
status=0; (cd "$here"; exec "$@") || status=$?
find . -mindepth 1 -delete; cp -a "$here/." .; exit $status
"""
_MOUNTED_READ_ONLY = f'mount --bind -o ro {ATLAS} {ATLAS}; exec "$@"'
_FULL = "No space left|disk is full|File too large|may be full"
_CLOSED = "readonly|Read-only|read-only|Permission denied"
_LABEL = ["label", id_of(CLASSES), "object", "--rater=ada"]


def cases(folder: Path, ending: ExitStack) -> Iterator[Case]:
    small, large = inputs.small_atlas(), inputs.large_atlas()
    crawl = inputs.crawl_of(inputs.pictures(), f"git+{inputs.git_host(folder, ending).url}/plain")
    spare_kibibytes = {
        "crawl": (Job(crawl), (4, 200, 450, 550, 700, 900, 1200)),
        "read": (Job(["read"], small), (4, 50, 120, 250)),
        "export to imagefolder": (Job(["export", "out"], large), (4, 500, 3000)),
        "export to parquet": (Job(["export", "out", "--format=parquet"], large), (1800,)),
        "export to webdataset": (Job(["export", "out", "--format=webdataset"], large), (3000,)),
        "reindex": (Job(["reindex"], large), (4, 100, 800, 2500)),
        "label": (Job(_LABEL, small), (4, 40)),
        "backup": (Job(["backup", "copy"], small), (4, 200, 450)),
    }
    for name, (job, spares) in spare_kibibytes.items():
        wanted = once(partial(job.undisturbed, folder / name))
        for spare in spares:
            yield Case("a full disk", f"{name}, {spare} KiB free", partial(_fill, job, spare, wanted))

    for how in (_mounted_read_only, _without_permission):
        name = how.__name__.replace("_", " ").strip()
        for arguments in (["stats"], ["sources"], ["show", id_of(CLASSES)], ["check"], ["export", "out"]):
            yield Case("a read-only atlas", f"{arguments[0]}, {name}", partial(_read, Job(arguments, small), how))
        for arguments in (crawl, ["read"], ["reindex"], _LABEL, ["remove", id_of(CLASSES)], ["export", f"{ATLAS}/out"]):
            yield Case(
                "a read-only atlas", f"{arguments[0]} refused, {name}", partial(_write, Job(arguments, small), how)
            )
        for index in ("current", "behind", "missing"):
            yield Case("a read-only atlas", f"search, index {index}, {name}", partial(_search, small, index, how))


def _fill(job: Job, spare: int, wanted: Callable[[], State], folder: Path) -> None:
    while spare:  # with room enough there is no fault, so it gets less
        job.prepare(folder)
        limit = [*_OWN_MOUNTS, _ON_A_SMALL_DISK, str(spare)] if _may_mount() else ["prlimit", f"--fsize={spare}000"]
        with job.start(folder, under=limit) as command:
            if command.ended():
                command.complains(_FULL)
                job.expect_recovery(folder, wanted())
                return
        job.expect_clean(folder)
        spare = spare * 2 // 3
    raise Failed("it claims to succeed with no room at all")


def _read(job: Job, how: Callable[[Path], Sequence[str]], folder: Path) -> None:
    job.prepare(folder)
    _said(job, how, folder)


def _search(before: Path, index: str, how: Callable[[Path], Sequence[str]], folder: Path) -> None:
    (job := Job(["search", "--type=object" if index == "behind" else "--type=class"], before)).prepare(folder)
    if index == "behind":
        Job(_LABEL).run(folder)
    elif index == "missing":
        (folder / ATLAS / layout.INDEX).unlink()
    expect(id_of(CLASSES)[:12] in (said := _said(job, how, folder)), f"it did not find the diagram: {said}")


def _said(job: Job, how: Callable[[Path], Sequence[str]], folder: Path) -> str:
    with job.start(folder, under=how(folder)) as command:
        command.succeeds()
        return command.said


def _write(job: Job, how: Callable[[Path], Sequence[str]], folder: Path) -> None:
    job.prepare(folder)
    before = files_in(folder)
    with job.start(folder, under=how(folder)) as command:
        command.complains(_CLOSED)
    expect(files_in(folder) == before, "it changed the atlas")


def _mounted_read_only(_: Path) -> Sequence[str]:
    if not _may_mount():
        raise Skipped("this user may not mount")
    return [*_OWN_MOUNTS, _MOUNTED_READ_ONLY, "sh"]


def _without_permission(_: Path) -> Sequence[str]:
    unprivileged = "" if os.geteuid() else "setpriv --bounding-set=-all --inh-caps=-all"
    return [
        "sh",
        "-c",
        f'chmod -R a-w {ATLAS}; {unprivileged} "$@"; status=$?; chmod -R u+w {ATLAS}; exit $status',
        "sh",
    ]


@cache
def _may_mount() -> bool:
    return not subprocess.run([*_OWN_MOUNTS, 'mount -t tmpfs none "$PWD"'], capture_output=True).returncode
