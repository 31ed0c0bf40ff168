"""Narrowing an atlas down to a data set, with a count of what falls away at each step."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from umlatlas.catalog.counts import count
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row, images, members, readings, sightings
from umlatlas.curation.collections import Collections
from umlatlas.curation.searches import Search, Searcher
from umlatlas.datasets.entries import (
    PRIVATE,
    REFUTED,
    WRONG_LICENCE,
    Candidate,
    Policy,
    candidates,
    is_licensed,
    salt_of,
)
from umlatlas.datasets.options import Recipe
from umlatlas.datasets.pool import Numbers, Pool
from umlatlas.families.gathering import all_families
from umlatlas.records import OnProgress, Progress, Step

Ids = NDArray[np.bytes_]

_BATCH = 500
_COUNTED_APART = ("licence", "min_confidence", "reviewed")
_UNMATCHED, _NOT_FETCHED, _OVER_LIMIT = "not found by the search", "not fetched, removed or excluded", "over the limit"
_UNSURE, _UNREVIEWED, _REVIEWED = "below the least confidence", "not labelled by a person", "labelled by a person"


class Funnel:
    def __init__(self) -> None:
        self.steps: list[Step] = []

    def start(self, what: str, number: int) -> None:
        self.steps = [Step(what, 0, number)]

    def lose(self, reason: str, number: int) -> None:
        if number > 0:
            self.steps.append(Step(reason, number, self.steps[-1].left - number))

    def narrow(self, reason: str, left: int) -> None:
        self.lose(reason, self.steps[-1].left - left)


class Selection:
    def __init__(self, catalog: Catalog, searcher: Searcher, search: Search, recipe: Recipe) -> None:
        self._catalog, self._searcher, self._search, self._recipe = catalog, searcher, search, recipe
        licences = searcher.query(search).among.get("licence", ())
        with catalog.reading() as connection:
            self._policy = Policy(licences, recipe.private, salt_of(connection))
        self._lost = Counter[str]()
        self.funnel = Funnel()

    def fill_from_atlas(self, pool: Pool, on_progress: OnProgress) -> None:
        with self._catalog.reading() as connection:
            stats, families = count(connection), all_families(connection)
        self.funnel.start("images seen", stats.seen)
        self.funnel.lose("could not be read", stats.failed)
        self.funnel.lose("copies of another", stats.duplicates)
        self.funnel.lose("of no kept type", stats.rejected)
        ids = self._within_limit(self._wanted())
        order, progress = ids.argsort(), Progress(found=len(ids), step="Choosing")
        for start in range(0, len(ids), _BATCH):
            ranks = order[start : start + _BATCH]
            rank_of = dict(zip(ids[ranks].astype(str).tolist(), ranks.tolist(), strict=True))
            found = self._passing(self._candidates(list(rank_of)), self._lost)
            for each in found:
                each.entry["family"] = families.get(each.group_id, "")
            pool.add(found, [rank_of[each.group_id] for each in found])
            progress.done += len(ranks)
            on_progress(progress)
        self._finish(pool)

    def _wanted(self) -> Ids:
        """Best first."""
        if name := self._recipe.collection:
            ids = _array(Collections(self._catalog, self._searcher).ids(name))
            self.funnel.narrow("not in the collection", len(ids))
            if self._search:
                ids = (hits := self._hits())[np.isin(hits, ids)]
        else:
            ids = self._hits()
        self.funnel.narrow(_UNMATCHED, len(ids))
        return ids

    def _within_limit(self, ids: Ids) -> Ids:
        """As few as fill the limit, so that the rest need not be loaded. A cap is drawn from all."""
        recipe, end = self._recipe, 0
        if not recipe.limit or recipe.limit >= len(ids) or recipe.max_per_repository or recipe.max_per_type:
            return ids
        lacking = recipe.limit
        while lacking and end < len(ids):
            batch = ids[end : end + _BATCH].astype(str).tolist()
            passing = {each.group_id for each in self._passing(self._candidates(batch), Counter())}
            places = [at for at, group_id in enumerate(batch, 1) if group_id in passing][:lacking]
            lacking -= len(places)
            end += len(batch) if lacking else places[-1]
        self.funnel.narrow(_OVER_LIMIT, end)
        return ids[:end]

    def _candidates(self, group_ids: list[str]) -> list[Candidate | str]:
        with self._catalog.reading() as connection:
            return list(candidates(connection, group_ids, self._policy))

    def fill_from_manifest(self, pool: Pool) -> None:
        """The entries stay as they were published, whatever this atlas makes of the pictures."""
        hits = set(self._hits().astype(str)) if self._search else None
        is_listed = members.c.collection == self._recipe.collection
        with self._catalog.reading() as connection:
            listed = connection.execute(sa.select(sa.func.count()).where(is_listed)).scalar_one()
            caption = sa.select(sa.func.max(sightings.c.words)).where(sightings.c.image_id == images.c.id)
            query = (
                sa.select(members.c.entry, *images.c["group_id", "format", "width", "height"], readings.c.text)
                .add_columns(caption.scalar_subquery().label("caption"))
                .join_from(members, images, images.c.id == members.c.image_id)
                .outerjoin(readings, readings.c.image_id == images.c.group_id)
                .where(is_listed, members.c.included, members.c.entry.is_not(None), images.c.stored)
                .order_by(members.c.image_id)
            )
            present = 0
            for rows in connection.execute(query.execution_options(yield_per=_BATCH)).partitions():
                judged = (_listed(row) if hits is None or row.group_id in hits else _UNMATCHED for row in rows)
                found = self._passing(judged, self._lost)
                pool.add(found, range(len(pool), len(pool) + len(found)))
                present += len(rows)
        self.funnel.start("pictures in the manifest", listed)
        self.funnel.narrow(_NOT_FETCHED, present)
        self._finish(pool)

    def _hits(self) -> Ids:
        """Some filters are left to later steps, to be counted apart. The nearest to an example depend on all."""
        rest = {name: value for name, value in self._search.filters.items() if name not in _COUNTED_APART}
        return _array(self._searcher.ids(self._search if self._search.vector else replace(self._search, filters=rest)))

    def _passing(self, found: Iterable[Candidate | str], lost: Counter[str]) -> list[Candidate]:
        least, reviewed = self._search.filters.get("min_confidence", 0), self._search.filters.get("reviewed")
        passing = []
        for each in found:
            if isinstance(each, str):
                lost[each] += 1
            elif not is_licensed(each.entry["licence"], self._policy):
                lost[WRONG_LICENCE] += 1
            elif each.entry["confidence"] < least:
                lost[_UNSURE] += 1
            elif reviewed is not None and reviewed != (each.entry["labelled_by"] == "person"):
                lost[_UNREVIEWED if reviewed else _REVIEWED] += 1
            else:
                passing.append(each)
        return passing

    def _finish(self, pool: Pool) -> None:
        pool.finish()
        for reason in (_UNMATCHED, PRIVATE, WRONG_LICENCE, REFUTED, _UNSURE, _UNREVIEWED, _REVIEWED):
            self.funnel.lose(reason, self._lost[reason])
        self.funnel.narrow("changed while the export ran", len(pool))

    def capped(self, pool: Pool) -> Numbers:
        """The places in the pool of those that the caps leave."""
        recipe, chosen = self._recipe, np.arange(len(pool))
        caps = (
            ("over the cap for a repository", recipe.max_per_repository, pool.repository, pool.lot),
            ("over the cap for a type", recipe.max_per_type, pool.label, pool.lot),
            (_OVER_LIMIT, recipe.limit, np.zeros(len(pool), np.int64), pool.rank),
        )
        for reason, cap, kinds, order in caps:
            if cap:
                chosen = _first_of_each(chosen, kinds, order, cap)
                self.funnel.narrow(reason, len(chosen))
        return self.balanced(pool, chosen)

    def balanced(self, pool: Pool, chosen: Numbers) -> Numbers:
        if self._recipe.balance and len(chosen):
            rarest = np.unique(pool.label[chosen], return_counts=True)[1].min()
            chosen = _first_of_each(chosen, pool.label, pool.lot, rarest)
            self.funnel.narrow("more than the rarest type has", len(chosen))
        return chosen


def _array(ids: Iterator[str]) -> Ids:
    return np.fromiter(ids, "S64")


def _listed(row: Row) -> Candidate:
    entry = row.entry | {"format": row.format, "width": row.width, "height": row.height}
    unlisted = {"text": row.text or "", "caption": row.caption}
    return Candidate(entry, entry["id"], entry["source"] or entry["owner"], (entry["owner"],), unlisted)


def _first_of_each(chosen: Numbers, kinds: Numbers, order: Numbers, cap: int) -> Numbers:
    by_kind = chosen[np.lexsort((order[chosen], kinds[chosen]))]
    place_in_kind = np.arange(len(by_kind)) - np.searchsorted(kinds[by_kind], kinds[by_kind])
    return np.sort(by_kind[place_in_kind < min(cap, len(chosen))])
