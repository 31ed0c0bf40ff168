"""check, backup"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from umlatlas.cli.options import Data, Json, open_atlas, switch
from umlatlas.cli.output import complain, complain_of_each, counted, plain, print_json, print_result, progress_display
from umlatlas.records import Finding

_MOST_OF_A_KIND = 10


def check(
    repair: Annotated[bool, switch("Remake what can be derived, and check again.", "--repair")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Verify the catalog, the stored files and the search index against each other."""
    with open_atlas(data) as atlas, progress_display("Checking") as on_progress:
        checked = atlas.check(repair=repair, on_progress=on_progress)
    _print_findings(checked.findings, json)
    faults = sum(each.count for each in checked.faults)
    (complain if json else print)(f"Checked {counted(checked.images, 'image')}: {counted(faults, 'fault')}.")
    raise typer.Exit(bool(faults))


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or this atlas's former backup.")],
    data: Data = None,
    json: Json = False,
) -> None:
    """Copy the atlas, even during a crawl. The copy opens as it is, and later backups add only what is new."""
    with open_atlas(data) as atlas, progress_display("Copying", "files") as on_progress:
        done = atlas.backup(folder, on_progress)
    files = f"{counted(done.files, 'file')}: {done.copied:,} copied, {done.dropped:,} dropped"
    print_result(done, json, f"{done.folder} has the catalog and {files}.")
    advice = "is missing or corrupt, so the backup lacks it. `umlatlas check` says how to get it back."
    complain_of_each([f"The file of {each[:12]} {advice}" for each in done.lost], len(done.lost), "--json")
    raise typer.Exit(bool(done.lost))


def _print_findings(findings: list[Finding], json: bool) -> None:
    met = Counter[tuple[str, str]]()
    for each in findings:
        met[each.status, each.kind] += 1
        if json:
            print_json(each)
        elif met[each.status, each.kind] <= _MOST_OF_A_KIND:
            subject = f"{each.subject}: " if each.subject else ""
            problem = each.problem if each.count == 1 else f"{each.problem[:-1]} ({each.count:,})."
            print(plain(f"{each.status:8} {subject}{problem} {each.remedy}").rstrip())
    for (status, kind), number in met.items():
        if number > _MOST_OF_A_KIND and not json:
            print(f"{status:8} ... and {number - _MOST_OF_A_KIND:,} more of the kind {kind}, which --json lists.")
