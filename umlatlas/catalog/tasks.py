"""The queue of one crawl: a task for each source, which one process at a time works on."""

from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.tables import Row, crawls, sources, tasks

AT_ONCE, ALL_RANKS = -1, 2**62
"""The rank of a task that no sample leaves out or holds back, and a rank beyond all others."""
MOST_LOSSES = 3

_ADD = upsert(tasks, ("crawl_id", "key"), keeping=tuple(tasks.c.keys())).execution_options(preserve_rowcount=True)
_UPDATE = sa.update(tasks).where(tasks.c.id == sa.bindparam("task_id"))


class Tasks:
    def __init__(self, crawl_id: int) -> None:
        self.crawl_id = crawl_id
        self.describing_lock = f"describe-{crawl_id % 64}"  # each name is a file, so they are reused
        self._all = tasks.c.crawl_id == crawl_id
        last_rank = sa.select(crawls.c.last_rank).where(crawls.c.id == crawl_id).scalar_subquery()
        self._chosen = self._all & (tasks.c.rank <= last_rank)
        self._first = (
            sa.select(tasks)
            .where(self._chosen, tasks.c.state == sa.bindparam("state"), tasks.c.kind == sa.bindparam("kind"))
            .order_by(tasks.c.rank, tasks.c.id)
            .limit(1)
        )

    def add(self, connection: sa.Connection, rows: Iterable[Mapping[str, Any]]) -> int:
        """Returns how many were new to the crawl."""
        fresh = {"crawl_id": self.crawl_id, "state": "waiting", "losses": 0, "urgency": 0}
        complete = [{**row, **fresh} for row in rows]
        return connection.execute(_ADD, complete).rowcount if complete else 0

    def first(self, connection: sa.Connection, kind: str, state: str = "waiting") -> Row | None:
        return connection.execute(self._first, {"kind": kind, "state": state}).first()

    def is_open(self, connection: sa.Connection, kind: str) -> bool:
        return any(self.first(connection, kind, state) for state in ("waiting", "working"))

    def others_are_on(self, connection: sa.Connection, kind: str, holder: str) -> bool:
        theirs = self._all & (tasks.c.state == "working") & (tasks.c.kind == kind) & (tasks.c.holder != holder)
        return bool(connection.scalar(sa.select(sa.exists().where(theirs))))

    def update(self, connection: sa.Connection, task_id: int, **columns: Any) -> None:
        connection.execute(_UPDATE, {"task_id": task_id, **columns})

    def settle_sample(self, connection: sa.Connection, size: int | None) -> None:
        """Lets the lowest ranks through, once every listing has ended and so all are known."""
        ranked = sa.select(tasks.c.rank).where(self._all, tasks.c.rank > AT_ONCE).order_by(tasks.c.rank)
        if self.is_open(connection, "listing"):
            last = AT_ONCE
        else:
            last = connection.scalar(ranked.offset(size - 1).limit(1)) or ALL_RANKS if size else ALL_RANKS
        connection.execute(sa.update(crawls).where(crawls.c.id == self.crawl_id).values(last_rank=last))

    def reopen(self, connection: sa.Connection) -> None:
        """For the same command again: what failed gets another try, and a folder, which is cheap, another look."""
        again = (tasks.c.state == "failed") | ((tasks.c.kind == "folder") & (tasks.c.state == "done"))
        connection.execute(sa.update(tasks).where(self._all, again).values(state="waiting"))
        connection.execute(sa.update(tasks).where(self._all, tasks.c.losses > 0).values(losses=0))

    def count_states(self, connection: sa.Connection) -> dict[str, int]:
        by_state = sa.select(tasks.c.state, sa.func.count()).where(self._chosen).group_by(tasks.c.state)
        return dict(connection.execute(by_state).all())

    def has_backlog(self, connection: sa.Connection, size: int) -> bool:
        waiting = sa.select(tasks.c.id).where(self._chosen, tasks.c.state == "waiting", tasks.c.kind == "git")
        return connection.scalar(waiting.offset(size).limit(1)) is not None

    def kinds(self, connection: sa.Connection) -> set[str]:
        return set(connection.scalars(sa.select(tasks.c.kind).where(self._all).distinct()))

    def named(self, connection: sa.Connection) -> Iterable[dict[str, Any]]:
        return connection.scalars(sa.select(tasks.c.source).where(self._all, ~tasks.c.discovered))

    def most_urgent(self, connection: sa.Connection) -> Row | None:
        """The id of a task whose metadata is owed, and its repository."""
        owed = sa.select(tasks.c.id, sources.c.repository).join(sources, sources.c.id == tasks.c.source_id)
        owed = owed.where(self._all, tasks.c.urgency > 0)
        return connection.execute(owed.order_by(tasks.c.urgency.desc()).limit(1)).first()

    def write_off_metadata(self, connection: sa.Connection) -> int:
        return connection.execute(sa.update(tasks).where(self._all, tasks.c.urgency > 0).values(urgency=0)).rowcount

    def outcomes(self, connection: sa.Connection) -> Iterable[Row]:
        about = sa.select(tasks.c.state, *sources.c["location", "error", "notes"])
        about = about.join_from(tasks, sources, sources.c.id == tasks.c.source_id)
        return connection.execute(about.where(self._all).order_by(tasks.c.id).execution_options(yield_per=1000))


def holders(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(tasks.c.holder).where(tasks.c.state == "working")))


def hand_back(connection: sa.Connection, holder: str, has_died: bool) -> None:
    """A source that has been the death of several processes is not handed to another."""
    held = (tasks.c.state == "working") & (tasks.c.holder == holder)
    if has_died:
        connection.execute(sa.update(tasks).where(held).values(losses=tasks.c.losses + 1))
        fatal = sa.update(tasks).where(held, tasks.c.losses >= MOST_LOSSES).values(state="failed")
        source_ids = connection.scalars(fatal.returning(tasks.c.source_id)).all()
        error = f"{MOST_LOSSES} processes died while they were on it, perhaps for lack of memory"
        connection.execute(sa.update(sources).where(sources.c.id.in_(source_ids)).values(state="failed", error=error))
    connection.execute(sa.update(tasks).where(held).values(state="waiting"))
