import random
from collections import Counter

import numpy as np

from tests.harvest import REVISED, VECTOR
from tests.made_up import MadeUp, fill, made_up_id
from tests.support import CLASSES, csv_rows, id_of
from umlatlas.families.gathering import LARGEST_FAMILY


def looking(angle, plane=0):
    vector = np.zeros(256)
    vector[2 * plane : 2 * plane + 2] = np.cos(angle), np.sin(angle)
    return np.rint(127 * vector).astype(np.int8).tobytes()


def words(number):
    chance = random.Random(number)
    return "".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=12))


def families(atlas):
    atlas.export("out", format="manifest", split="none")
    return {row["sha256"]: row["family"] for row in csv_rows("out/manifest.csv")}


def test_an_edit_by_another_owner_is_a_revision(harvest):
    found = [[each.id for each in harvest.atlas.revisions(id_of(picture))] for picture in (CLASSES, REVISED, VECTOR)]
    assert found == [[id_of(REVISED)], [id_of(CLASSES)], []]


def test_words_decide_among_diagrams_that_look_alike(atlas):
    shop, more, bank = (
        "Order Customer Invoice Payment",
        "Order Customer Invoice Payments Refund",
        "Account Ledger Teller",
    )
    diagrams = [(shop, 0), (more, 0.6), (bank, 0.1), (shop, 2.5)]
    fill(
        atlas,
        [MadeUp("class", [f"o{at}/r"], text=text, vector=looking(angle)) for at, (text, angle) in enumerate(diagrams)],
    )
    found = families(atlas)
    assert [found[made_up_id(at)] == found[made_up_id(0)] for at in range(4)] == [True, True, False, False]


def test_a_chain_of_likenesses_does_not_take_in_everything(atlas):
    texts = [" ".join(map(words, range(at, at + 8))) for at in range(3 * LARGEST_FAMILY)]
    fill(atlas, [MadeUp("class", [f"o{at}/r"], text=text, vector=looking(at / 25)) for at, text in enumerate(texts)])
    found = families(atlas)
    assert LARGEST_FAMILY / 2 < max(Counter(found.values()).values()) <= LARGEST_FAMILY
    own = made_up_id(150)
    assert {own, *(each.id for each in atlas.revisions(own))} == {each for each in found if found[each] == found[own]}


def test_shared_words_find_a_revision_behind_many_nearer_look_alikes(atlas):
    shop = "Order Customer Invoice Payment Shipment Basket"
    diagrams = [(shop, 0), (f"{shop} Tax", 0.75), *((words(at), 0.75 * (at % 2)) for at in range(200))]
    fill(
        atlas,
        [MadeUp("class", [f"o{at}/r"], text=text, vector=looking(angle)) for at, (text, angle) in enumerate(diagrams)],
    )
    found = families(atlas)
    assert {each for each in found if found[each] == found[made_up_id(0)]} == {made_up_id(0), made_up_id(1)}
