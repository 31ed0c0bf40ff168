"""Seeded random samples, stratified by what the model said: each kept type, the near misses and the other rejects."""

import hashlib
import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import dropwhile

import sqlalchemy as sa

from umlatlas.catalog.images import NEAR_MISS, chance_of, is_sampled_reject
from umlatlas.catalog.labels import labels_by_group
from umlatlas.catalog.tables import Row, fingerprints, groups, images, labels, now, sampled, samples, stamp
from umlatlas.errors import NotFound, UsageError
from umlatlas.labels import UML
from umlatlas.records import Sample

NEAR_MISSES, OTHER_REJECTS = "near misses", "other rejects"
LARGEST_SAMPLE = 100_000
# Recall turns on a few diagrams among many rejects, so those strata get more of the sample.
_WEIGHTS = {NEAR_MISSES: 2, OTHER_REJECTS: 4}

_IS_WANTED = images.c.wanted | images.c.type.in_(UML)
_POPULATION = (
    sa.select(
        *images.c["id", "type", "stored"],
        _IS_WANTED.label("is_wanted"),
        sa.case((images.c.stored & ~_IS_WANTED, images.c.probabilities)).label("probabilities"),
    )
    .select_from(groups.join(images).join(fingerprints))  # icons have no fingerprint
    .execution_options(yield_per=5000)
)
_LABELLED = sa.select(images.c.group_id).join(labels)
_NEWEST_FIRST = sa.select(samples).order_by(samples.c.drawn.desc())
_IN_SAMPLE = sampled.join(images)
_COPY = images.alias()
# Given `is_vote = 1`, SQLite would index that, and try every vote against every picture.
_IS_ITS_VOTE = labels.c.is_vote.is_not(False) & (labels.c.recorded >= samples.c.drawn)
_VOTES = (
    sampled.join(samples)
    .join(images, images.c.id == sampled.c.image_id)
    .join(_COPY, _COPY.c.group_id == images.c.group_id)
    .join(labels, (labels.c.image_id == _COPY.c.id) & _IS_ITS_VOTE)
)


def draw(
    connection: sa.Connection,
    name: str,
    size: int,
    seed: int,
    suggests: bool,
    unlabelled: bool,
    will_fetch: bool,
    kept: Collection[str],
) -> None:
    """Without `will_fetch`, the other rejects are drawn from the one in a hundred whose pixels were kept."""
    if not 1 <= size <= LARGEST_SAMPLE or not 0 <= seed < 2**63:
        raise UsageError(f"A sample has 1 to {LARGEST_SAMPLE:,} pictures, and a seed of 0 or more.")
    if connection.scalar(sa.select(samples.c.name).where(samples.c.name == name)):
        raise UsageError(f"There is a sample called {name} already. Choose another name.")
    populations, frames = Counter[str](), defaultdict(list)
    passed_over = set(connection.scalars(_LABELLED)) if unlabelled else set()
    for row in connection.execute(_POPULATION):
        if row.id in passed_over:
            continue
        populations[stratum := _stratum(row, kept)] += 1
        if will_fetch or (row.stored and (stratum != OTHER_REJECTS or is_sampled_reject(row.id))):
            frames[stratum].append(row.id)
    if not frames:
        raise UsageError(f"The atlas has no {'unlabelled ' * unlabelled}pictures to draw from. Crawl some first.")
    chosen = {
        image_id: stratum
        for stratum, number in _allocation({each: len(ids) for each, ids in frames.items()}, size).items()
        for image_id in heapq.nsmallest(number, frames[stratum], lambda each: lot(seed, "draw", each))
    }
    about = {"name": name, "seed": seed, "suggests": suggests, "strata": dict(sorted(populations.items()))}
    connection.execute(sa.insert(samples).values(**about, unlabelled=unlabelled, drawn=now()))
    shuffled = enumerate(sorted(chosen, key=lambda each: lot(seed, "order", each)))  # or order would give strata away
    rows = [{"sample": name, "image_id": each, "position": at, "stratum": chosen[each]} for at, each in shuffled]
    connection.execute(sa.insert(sampled), rows)


def lot(seed: int, purpose: str, name: str) -> bytes:
    """A random rank that depends on nothing else, so it is the same in every atlas and release."""
    return hashlib.blake2b(f"{seed} {purpose} {name}".encode(), digest_size=8).digest()


def _stratum(image: Row, kept: Collection[str]) -> str:
    if image.is_wanted:
        return str(image.type)
    return NEAR_MISSES if chance_of(image.probabilities or {}, kept) >= NEAR_MISS else OTHER_REJECTS


def _allocation(available: Mapping[str, int], size: int) -> Counter[str]:
    """Evenly, since each type's precision is wanted. What a small stratum cannot fill goes to the others."""
    turns = (
        (number / _WEIGHTS.get(stratum, 1), -most, stratum)
        for stratum, most in available.items()
        for number in range(min(most, size))
    )
    return Counter(stratum for *_, stratum in heapq.nsmallest(size, turns))


def sample_named(connection: sa.Connection, name: str) -> Sample:
    if row := connection.execute(sa.select(samples).where(samples.c.name == name.replace("\0", ""))).first():
        return _described(connection, row)
    names = ", ".join(connection.scalars(_NEWEST_FIRST))
    others = f"The samples are: {names}" if names else "`umlatlas review sample` draws one"
    raise NotFound(f"There is no sample called {name}. {others}.")


def all_samples(connection: sa.Connection) -> list[Sample]:
    return [_described(connection, row) for row in connection.execute(_NEWEST_FIRST).all()]


def _described(connection: sa.Connection, row: Row) -> Sample:
    is_its = sampled.c.sample == row.name
    size = connection.execute(sa.select(sa.func.count()).where(is_its)).scalar_one()
    by_rater = sa.select(labels.c.rater, sa.func.count(sampled.c.image_id.distinct())).select_from(_VOTES)
    done = dict(sorted(connection.execute(by_rater.where(is_its).group_by(labels.c.rater)).all()))
    return Sample(row.name, size, row.seed, row.suggests, row.unlabelled, stamp(row.drawn), row.strata, done)


def members_of(connection: sa.Connection, name: str, not_by: str | None = None) -> list[Row]:
    """The group and stratum of each, in raters' order; with `not_by`, those that this rater can still label."""
    query = sa.select(images.c.group_id, sampled.c.stratum).select_from(_IN_SAMPLE).where(sampled.c.sample == name)
    if not_by:
        voted = (
            sa.select(sampled.c.image_id)
            .select_from(_VOTES)
            .where(labels.c.rater == not_by, sampled.c.sample == name)
            .correlate(None)
        )
        query = query.where(sampled.c.image_id.not_in(voted), images.c.stored)
    return list(connection.execute(query.order_by(sampled.c.position)))


def groups_in(members: Iterable[Row]) -> list[str]:
    """Two members may have turned out to be one picture."""
    return list(dict.fromkeys(member.group_id for member in members))


def labels_for(connection: sa.Connection, name: str, group_ids: Collection[str]) -> dict[str, list[Row]]:
    """Its pictures' votes since it was drawn, and the decisions after those. Others were not given blind, or for it."""
    drawn, found = connection.scalar(sa.select(samples.c.drawn).where(samples.c.name == name)), {}
    for group_id, labelled in sorted(labels_by_group(connection, group_ids).items()):
        since = (label for label in labelled if label.recorded >= drawn)
        if given := list(dropwhile(lambda label: not label.is_vote, since)):
            found[group_id] = given
    return found


def last_drawn(connection: sa.Connection) -> dict[str, datetime]:
    """When each sampled group was last drawn."""
    times = sa.select(images.c.group_id, sa.func.max(samples.c.drawn)).select_from(_IN_SAMPLE.join(samples))
    return dict(connection.execute(times.group_by(images.c.group_id)).all())


def delete_sample(connection: sa.Connection, name: str) -> None:
    sample_named(connection, name)
    connection.execute(sa.delete(sampled).where(sampled.c.sample == name))
    connection.execute(sa.delete(samples).where(samples.c.name == name))
