"""When a crawl has nothing left to do."""

from typing import get_args

import sqlalchemy as sa

from umlatlas.catalog.readings import Backlog
from umlatlas.catalog.tables import Row
from umlatlas.catalog.tasks import Tasks
from umlatlas.crawler.sources import Kind
from umlatlas.pipelines.read import backlog_of


def backlog_of_run(run: Row) -> Backlog | None:
    """None if the run leaves text unread."""
    return backlog_of(run.crawl_id) if run.limits["reads_text"] else None


def is_finished(connection: sa.Connection, tasks: Tasks, backlog: Backlog | None, awaits_readers: bool) -> bool:
    """With `awaits_readers`, a picture that another process is still reading counts as left to do."""
    return not (
        any(tasks.is_open(connection, kind) for kind in get_args(Kind))
        or (backlog and backlog.has_any(connection, unclaimed=not awaits_readers))
        or tasks.most_urgent(connection)
    )
