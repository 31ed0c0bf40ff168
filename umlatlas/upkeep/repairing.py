"""`Atlas.check(repair=True)`: remaking what can be derived. Nothing else is deleted, but what a removal left."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from umlatlas import layout
from umlatlas.catalog.database import in_batches
from umlatlas.catalog.files import read_stored
from umlatlas.catalog.fingerprints import Fingerprint, aspect_of, record_fingerprints
from umlatlas.catalog.groups import regroup, work_out_groups
from umlatlas.catalog.lost import mark_found, mark_lost
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import changes, fingerprints, groups, images, matches, readings, sources, vectors
from umlatlas.crawler.recovery import clear_up_after
from umlatlas.errors import IndexUnavailable, UnreadableImage
from umlatlas.families.linking import link_owed
from umlatlas.indexer.embedded.index import clear_killed_rebuilding
from umlatlas.indexer.sync import Indexer
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import describe_lacking
from umlatlas.records import Checked, Finding, OnProgress
from umlatlas.settings import Settings
from umlatlas.upkeep.checking import check
from umlatlas.upkeep.database import delete_dangling_rows, remake_lookups
from umlatlas.upkeep.rows import IS_ONE_SIDED

_MOST_ROUNDS = 4
_REBUILT_FOR = {"damaged_index", "unbuilt_index", "missing_entry", "surplus_entry", "stale_entry"}


def check_and_repair(settings: Settings, on_progress: OnProgress) -> Checked:
    """One repair can uncover more to repair. A finding counts as repaired only when a later check lacks it."""
    tried: dict[tuple[str, str], Finding] = {}
    for _ in range(_MOST_ROUNDS):
        with closing(_Repairs(settings, on_progress, set(tried))) as repairs:
            checked = check(settings, on_progress, repairs.take)
            repairs.finish(checked)
        new = {_key(each): each for each in checked.findings if each.kind in repairs.kinds and _key(each) not in tried}
        if not new:
            break
        tried |= new
    else:
        checked = check(settings, on_progress)
    left = set(map(_key, checked.findings))
    repaired = [replace(each, status="repaired", remedy="") for key, each in tried.items() if key not in left]
    return replace(checked, findings=repaired + checked.findings)


def _key(finding: Finding) -> tuple[str, str]:
    return finding.kind, finding.subject


class _Repairs:
    def __init__(self, settings: Settings, on_progress: OnProgress, tried: set[tuple[str, str]]) -> None:
        self._settings, self._on_progress, self._tried = settings, on_progress, tried
        self._decoders = Decoders(settings)
        self._opened: Catalog | None = None
        self.kinds: set[str] = set()
        """Those that it has done something about."""

    @property
    def _catalog(self) -> Catalog:
        self._opened = self._opened or Catalog(self._settings)
        return self._opened

    def take(self, findings: list[Finding]) -> None:
        subjects = defaultdict(list)
        for each in findings:
            if _key(each) not in self._tried:
                subjects[each.kind].append(each.subject)
        others: dict[str, Callable[[list[str]], object]] = {
            "older_format": lambda _: self._catalog,  # opening it upgrades it
            "removed_file": lambda paths: self._catalog.files.delete(paths),
            "temporary": self._clear_up,
            "missing_fingerprint": self._fingerprint,
        }
        self.kinds |= subjects.keys() & {*_OF_ROWS, *others, *_REBUILT_FOR, "unindexed"}
        for kind, all_of_them in subjects.items():
            for batch in in_batches(all_of_them):
                if kind in others:
                    others[kind](batch)
                elif kind in _OF_ROWS:
                    with self._catalog.writing() as connection:
                        _OF_ROWS[kind](connection, batch)

    def finish(self, checked: Checked) -> None:
        if "wrong_vector" in self.kinds:
            describe_lacking(self._catalog, self._decoders, self._on_progress)
        if "wrong_kinship" in self.kinds:
            link_owed(self._catalog, self._on_progress)
        if self.kinds - {"damaged_lookup"} and not any(each.kind == "unreadable_rows" for each in checked.faults):
            with closing(Indexer(self._settings, self._catalog)) as indexer, suppress(IndexUnavailable):
                indexer.rebuild(self._on_progress) if self.kinds & _REBUILT_FOR else indexer.catch_up()

    def close(self) -> None:
        self._decoders.close()
        if self._opened:
            self._opened.close()

    def _clear_up(self, paths: list[str]) -> None:
        catalog, data, names = self._catalog, self._settings.data, {Path(path).name.lstrip(".") for path in paths}
        if layout.NEW_INDEX in names:
            clear_killed_rebuilding(data)
        holders = names - {layout.NEW_INDEX}
        catalog.locks.for_each_dead(holders, lambda holder: clear_up_after(holder, catalog, data, has_died=True))

    def _fingerprint(self, ids: list[str]) -> None:
        with self._catalog.reading() as connection:
            rows = connection.execute(sa.select(*images.c["id", "format"]).where(images.c.id.in_(ids))).all()
        for row in rows:
            with suppress(OSError, UnreadableImage):  # a lost file has a finding of its own
                seen = self._decoders.examine(read_stored(self._catalog.files.path(*row))).result()
                if seen.phash is not None:
                    fingerprint = Fingerprint(seen.phash, aspect_of(seen.width, seen.height), seen.miniature)
                    with self._catalog.writing() as connection:
                        record_fingerprints(connection, {row.id: fingerprint})


def _regroup(connection: sa.Connection, ids: list[str]) -> None:
    """From nothing, since `regroup` trusts what it finds."""
    asked = images.c.id.in_(ids)
    connection.execute(sa.update(images).where(asked, images.c.type.is_(None)).values(group_id=None))
    judged = connection.scalars(sa.select(images.c.id).where(asked, images.c.type.is_not(None))).all()
    members = {each.id for _, group in work_out_groups(connection, judged) for each in group}
    for batch in in_batches(members.union(ids)):
        connection.execute(sa.delete(groups).where(groups.c.id.in_(batch)))
        connection.execute(sa.update(images).where(images.c.id.in_(batch)).values(group_id=None))
        connection.execute(sa.insert(changes), [{"group_id": each} for each in batch])
    regroup(connection, members)


def _match_both_ways(connection: sa.Connection, ids: list[str]) -> None:
    reversed_ = sa.select(*matches.c["other_id", "image_id"]).where(matches.c.image_id.in_(ids), IS_ONE_SIDED)
    connection.execute(sa.insert(matches).from_select(["image_id", "other_id"], reversed_))
    _regroup(connection, ids)


def _refile(connection: sa.Connection, ids: list[str]) -> None:
    query = sa.select(fingerprints, *images.c["width", "height"]).join(images).where(images.c.id.in_(ids))
    for row in connection.execute(query).all():
        fingerprint = Fingerprint(int(row.phash, 16), aspect_of(row.width, row.height), row.miniature)
        record_fingerprints(connection, {row.image_id: fingerprint})


def _forget_commits(connection: sa.Connection, _: list[str]) -> None:
    """An unchanged repository would otherwise not be read again."""
    connection.execute(sa.update(sources).values(revision=None))


_OF_ROWS: dict[str, Callable[[sa.Connection, list[str]], object]] = {
    "damaged_lookup": lambda connection, _: remake_lookups(connection),
    "dangling_rows": lambda connection, _: delete_dangling_rows(connection),
    "lost_rows": _forget_commits,
    "unseen_image": _forget_commits,
    "wrong_group": _regroup,
    "missing_reading": _regroup,
    "one_sided_match": _match_both_ways,
    "wrong_fingerprint": _refile,
    "wrong_vector": lambda connection, ids: connection.execute(sa.delete(vectors).where(vectors.c.image_id.in_(ids))),
    "wrong_kinship": lambda connection, ids: connection.execute(
        sa.update(readings).where(readings.c.image_id.in_(ids)).values(related=None)
    ),
    "lost_file": mark_lost,
    "corrupt_file": mark_lost,
    "returned_file": mark_found,
}
