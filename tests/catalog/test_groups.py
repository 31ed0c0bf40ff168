"""Grouping, from made-up verdicts on pairs."""

import random
from collections import defaultdict
from contextlib import closing

import pytest
import sqlalchemy as sa

from tests.made_up import made_up_id
from umlatlas.catalog.fingerprints import Fingerprint, record_comparisons, record_fingerprints, with_candidates
from umlatlas.catalog.groups import regroup
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import groups, images


@pytest.fixture
def connection(atlas):
    with closing(Catalog(atlas.settings, create=True)) as catalog, catalog.writing() as connection:
        yield connection


def add(connection, width, phash=0):
    """The wider is the better copy. Returns its id, and whether it resembles an earlier one."""
    image_id = made_up_id(width)
    file = {"id": image_id, "git_blob": "", "size": 1, "format": "png", "width": width, "height": width}
    connection.execute(sa.insert(images), file | {"type": "class", "confidence": 1, "wanted": True, "stored": True})
    regroup(connection, [image_id])
    return image_id, bool(record_fingerprints(connection, {image_id: Fingerprint(phash, 0, b"")}))


def shown_for_each(connection):
    shown = dict(connection.execute(sa.select(images.c.id, images.c.group_id)).all())
    assert set(connection.scalars(sa.select(groups.c.id))) == set(shown.values())
    return shown


def test_groups_kept_up_one_change_at_a_time_are_those_of_all_the_matches(connection):
    chance, matched = random.Random(0), defaultdict(set)
    best_first = [add(connection, width)[0] for width in range(16, 0, -1)]
    for _ in range(300):
        own, other = chance.sample(best_first, 2)
        is_same = chance.random() < 0.2
        record_comparisons(connection, own, {other: is_same})
        for one, another in ((own, other), (other, own)):
            (matched[one].add if is_same else matched[one].discard)(another)
        expected = {}
        for each in best_first:
            expected[each] = next((first for first in expected.values() if first in matched[each]), each)
        assert shown_for_each(connection) == expected


def test_a_much_copied_picture_stays_one_group_at_a_few_comparisons_each(connection):
    widths = random.Random(0).sample(range(1, 231), 230)
    for width in [*widths, 999]:
        image_id, _ = add(connection, width)
        _, *others = with_candidates(connection, image_id)
        assert len(others) < 10
        record_comparisons(connection, image_id, {other.image_id: True for other in others})
    assert set(shown_for_each(connection).values()) == {made_up_id(999)}


def test_every_hash_within_five_bits_is_proposed(connection):
    chance = random.Random(0)
    for width in range(1, 200, 2):
        phash = chance.getrandbits(64)
        first, resembles = add(connection, width, phash)
        second, is_queued = add(connection, width + 1, phash ^ sum(1 << bit for bit in chance.sample(range(64), 5)))
        assert (resembles, is_queued) == (False, True)
        assert [row.image_id for row in with_candidates(connection, second)] == [second, first]
