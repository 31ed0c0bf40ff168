import random
from collections import Counter, defaultdict

import pytest

from tests.made_up import MadeUp, fill, made_up_id
from tests.support import csv_rows
from umlatlas import Atlas

TYPES = ["class"] * 10 + ["sequence"] * 5 + ["activity"] * 4 + ["timing"]
OWNERS = 300


@pytest.fixture(scope="module")
def crowd(tmp_path_factory, no_outside_settings):
    """Every owner has the picture of a tutorial, and one in five has edited another. Two are a team."""
    chance = random.Random(0)
    diagrams = [MadeUp("class", [f"o{number}/copy" for number in range(OWNERS)]), MadeUp("class", ["o7/a", "o8/a"])]
    diagrams += [MadeUp("class", [f"o{number}/edit"]) for number in range(0, OWNERS, 2)]
    revisions = [(2, number) for number in range(3, 100)]
    for number in range(OWNERS):
        for _ in range(min(int(3 * chance.paretovariate(1.5)), 80)):
            diagrams.append(MadeUp(chance.choice(TYPES), [f"o{number}/r{chance.randrange(2)}"]))
    revisions += [(number, number + 40) for number in range(300, 1500, 120)]
    with Atlas(tmp_path_factory.mktemp("crowd")) as atlas:
        fill(atlas, diagrams, revisions)
        yield atlas


def rows_of(atlas, folder="out", **options):
    done = atlas.export(folder, format="manifest", **options)
    return csv_rows(f"{folder}/manifest.csv"), done


def splits_by(rows, column):
    found = defaultdict(set)
    for row in rows:
        found[row[column]].add(row["split"])
    return found


@pytest.mark.parametrize("seed", [0, 1])
def test_no_owner_or_family_is_parted_and_a_tutorial_chains_nobody(crowd, seed):
    rows, done = rows_of(crowd, split=(70, 10, 20), seed=seed)
    by_owner = splits_by(rows, "owner")

    assert all(len(each) == 1 for each in (*by_owner.values(), *splits_by(rows, "family").values()))
    assert by_owner["o7"] == by_owner["o8"]
    assert made_up_id(0) in {row["sha256"] for row in rows}
    assert (done.steps[-1].reason, 0 < done.steps[-1].lost < 60) == ("a revision of one in another split", True)
    sizes = Counter(row["label"] for row in rows)
    for split, share in {"train": 0.7, "validation": 0.1, "test": 0.2}.items():
        assert done.splits[split] == Counter(row["label"] for row in rows if row["split"] == split)
        assert all(done.splits[split][label] / size == pytest.approx(share, abs=0.03) for label, size in sizes.items())


def test_the_seed_decides(crowd):
    first, again, other = (rows_of(crowd, name, seed=seed)[0] for name, seed in (("a", 1), ("b", 1), ("c", 2)))
    held_out = [{row["sha256"] for row in rows if row["split"] == "test"} for rows in (first, other)]
    assert first == again and len(held_out[0] & held_out[1]) < len(held_out[0]) / 2


def test_caps_and_balance(crowd):
    rows, _ = rows_of(crowd, "a", max_per_repository=2, max_per_type=150, split="none")
    assert max(Counter(row["source"] for row in rows).values()) == 2
    assert max(Counter(row["label"] for row in rows).values()) == 150
    rows, done = rows_of(crowd, "b", balance=True)
    assert set(Counter(row["label"] for row in rows).values()) == {crowd.search(type="timing").total}
    assert done.steps[0].left - sum(step.lost for step in done.steps) == done.exported == len(rows)
    assert {row["sha256"] for row in rows_of(crowd, "c", limit=5)[0]} == {hit.id for hit in crowd.search(limit=5).hits}


def test_shares_that_cannot_be_reached_are_reported(crowd):
    _, done = rows_of(crowd, owner="o1", type="sequence,activity,timing")
    assert list(done.splits) == ["train"]
    assert "no validation or test split: all the diagrams have one owner" in done.notes[0]


def test_a_group_with_its_subgroups_is_one_owner(atlas):
    fill(atlas, [MadeUp("class", [name]) for name in ("acme/a/shop", "acme/b/shop", "acme/site", "other/a/shop")], [])
    assert Counter(row["owner"] for row in rows_of(atlas)[0]) == {"acme": 3, "other": 1}
    assert (atlas.search(owner="acme").total, atlas.search(source="acme/a/shop").total) == (3, 1)
