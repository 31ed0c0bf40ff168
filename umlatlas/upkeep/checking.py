"""`Atlas.check`: catalog, files and index against each other. It takes no lock and writes nothing."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import sqlalchemy as sa

from umlatlas.catalog.opening import HOW_TO_RESTORE, Catalog, DamagedCatalog
from umlatlas.catalog.tables import images
from umlatlas.records import Checked, Finding, OnProgress, Progress
from umlatlas.settings import Settings
from umlatlas.upkeep.database import check_references, check_structure, owed_work
from umlatlas.upkeep.files import check_store
from umlatlas.upkeep.findings import abridged, found
from umlatlas.upkeep.index import check_index
from umlatlas.upkeep.parts import check_parts
from umlatlas.upkeep.ranges import prefixes_for


def check(
    settings: Settings, on_progress: OnProgress, on_findings: Callable[[list[Finding]], None] = lambda _: None
) -> Checked:
    """`on_findings` is given them all, a part at a time."""
    try:
        catalog = Catalog(settings, read_only=True)
    except DamagedCatalog as error:
        return Checked(0, [found("damaged_catalog", detail=str(error).removesuffix(f" {HOW_TO_RESTORE}"))])
    progress = Progress(step="Checking the database")

    def each_finding() -> Iterator[Finding]:
        for findings in _steps(settings, catalog, progress):
            on_progress(progress)
            on_findings(findings)
            yield from findings

    with closing(catalog):
        on_progress(progress)
        listed = abridged(each_finding())
    return Checked(progress.done, listed)


def _steps(settings: Settings, catalog: Catalog, progress: Progress) -> Iterator[list[Finding]]:
    if catalog.is_outdated:
        yield (catalog.format and check_structure(catalog)) or [found("older_format", catalog.name)]
        return
    with ThreadPoolExecutor(1) as beside:  # SQLite lets go of the interpreter
        of_index = beside.submit(check_index, settings, catalog)
        if flaws := check_structure(catalog):
            yield flaws
            return
        with catalog.reading() as connection:
            progress.found = connection.execute(sa.select(sa.func.count()).select_from(images)).scalar_one()
            of_catalog = [*check_references(connection), *owed_work(connection)]
    yield [*of_catalog, *of_index.result(), *check_store(catalog, settings.data)]
    progress.step, prefixes = "", prefixes_for(progress.found)
    with_index = all(each.kind == "unindexed" for each in of_index.result())
    for number, findings in enumerate(check_parts(settings, prefixes, with_index), 1):
        progress.done = progress.found * number // len(prefixes)
        yield findings
