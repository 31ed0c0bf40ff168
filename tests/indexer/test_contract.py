"""What every search back end must do alike. The fixture `index` is each of them in turn, empty."""

import json
from dataclasses import replace

import numpy as np
import pytest

from umlatlas.indexer.interface import FACETS, FIELDS, MOST_FACET_VALUES, MOST_SIMILAR, START, Document, Query
from umlatlas.indexer.structure import structure_of
from umlatlas.indexer.words import forgiving, looser, parse_query, words_of

EVERYTHING = Query()


def vector(*numbers):
    return np.array([*numbers, *[0] * (64 - len(numbers))], np.int8).tobytes()


def document(id, text="", audience="all", confidence=0.5, first_seen=1000, vector=None, **others):
    texts = {"text": text, **others}
    words = {field: words_of(texts.get(field, "")) for field in FIELDS}
    facets = {facet: others.get(facet, "").split() for facet in FACETS}
    return Document(id, audience, confidence, first_seen, words, facets, vector)


def put(index, *documents, gone=()):
    old = index.position()
    index.advance(old, (old[0] + 1, "change"), {*gone, *(each.id for each in documents)}, documents)


def ranked(index, query=EVERYTHING):
    found = index.search(parse_query(query) if isinstance(query, str) else query, 100)
    assert found.total == len(found.hits)
    return "".join(id for id, _ in found.hits)


def matching(index, query=EVERYTHING):
    return "".join(sorted(ranked(index, query)))


def test_an_empty_index(index):
    assert index.position() == START
    for query in EVERYTHING, parse_query("order -item"), Query(like=vector(1)), Query(among={"type": ("class",)}):
        found = index.search(query, 10, with_facets=True)
        assert (found.hits, found.total, found.facets) == ([], 0, {facet: {} for facet in FACETS})
        assert list(index.scan(query)) == []


def modelled(id, classes, text="", **parents):
    relations = [{"kind": kind, "target": name} for kind, name in parents.items()]
    model = {"classes": [{"name": name} for name in classes.split(",")], "relations": relations}
    return replace(document(id, text), structure=structure_of(json.dumps(model)))


def test_structure(index):
    put(
        index,
        modelled("a", "Order,OrderItem,Observer", "shop", realization="Observer"),
        modelled("b", "order_items,Observable,Café,订单,Category", generalization="Observable", composition="Observer"),
        modelled("c", "Address", "shop"),
        document("d", "class Order extends Observer, in 3 classes"),
        replace(document("e"), structure=structure_of(None)),
    )
    expected = {
        "a": ["class:Order", "CLASS:orders", "extends:observer", "classes:3", "class:orderitem shop"],
        "b": ["class:cafe", "class:订单", "class:categories", "extends:Observable", "classes:>3", "classes:5.."],
        "ab": ['class:"order item"', "class:ORDER-ITEM", "classes:3..5", "classes:>=3", "classes:2-9"],
        "c": ["shop -class:Order", "class:addresses", "classes:<3", "classes:..2", "classes:<=1"],
        "de": ["-classes:>0"],
        "e": ["classes:0"],
        "d": ["class: Order", "class::Order", "class:", "class:**", "order observer", '"class:Order"'],
        "": ["class:Item", "class:order class:address", "classes:<1", "cafe", "extends:Order"],
    }
    assert {text: matching(index, text) for texts in expected.values() for text in texts} == {
        text: ids for ids, texts in expected.items() for text in texts
    }
    put(index, modelled("a", "Invoice"), gone=["b", "c"])
    assert [matching(index, text) for text in ("class:order", "class:invoice classes:1")] == ["", "a"]


def test_changes_replace_and_remove(index):
    put(index, document("a", "order", type="class"), document("b", "order", type="class"))
    assert matching(index, "order") == "ab"
    put(index, document("a", "invoice", type="state"), document("c", "order"), gone=["b", "unknown"])
    assert (matching(index), matching(index, "order"), matching(index, "invoice")) == ("ac", "c", "a")
    assert index.search(EVERYTHING, 0, with_facets=True).facets["type"] == {"state": 1}
    put(index)
    assert index.position() == (3, "change")


def test_a_change_that_another_has_made_is_passed_over(index):
    put(index, document("a"))
    index.advance(START, (7, "late"), ["a", "b"], [document("b")])
    assert (index.position(), matching(index)) == ((1, "change"), "a")


def test_rebuilding_leaves_no_gap(index):
    put(index, document("a", "order"))
    with index.rebuilding() as fresh:
        assert fresh.position() == START
        put(fresh, document("b", "order"))
        put(fresh, document("c", "order"))
        assert matching(index, "order") == "a"
    assert (index.position(), matching(index, "order")) == ((2, "change"), "bc")
    put(index, gone=["b"])
    assert matching(index, "order") == "c"


def test_a_failed_rebuilding_changes_nothing(index):
    put(index, document("a"))
    with pytest.raises(KeyboardInterrupt), index.rebuilding() as fresh:
        put(fresh, document("b"))
        raise KeyboardInterrupt
    assert matching(index) == "a"
    with index.rebuilding():
        pass
    assert (index.position(), matching(index)) == (START, "")


def test_words(index):
    put(
        index,
        document("a", "OrderItem"),
        document("b", names="order_item"),
        document("c", context="all the order items"),
        document("d", folders="ORDER-ITEM"),
        document("e", "Order\nItem\nRésumé"),
        document("f", "PurchaseOrder ItemList"),
        document("g", "订单流程\nНовый заказ"),
        document("h", "item", names="order"),
    )
    expected = {
        **dict.fromkeys(["OrderItem", "order_item", "ORDER-ITEM", '"order items"'], "abcd"),
        "order items": "abcdefh",
        "orderitems": "abd",
        '"item order"': "",
        "order -OrderItem -resume": "fh",
        '-"order item" -list': "egh",
        "RESUME": "e",
        "流程": "g",
        "程流": "",
        "новых заказов": "g",
        "order OR resume": "",
        "*": "",
        'order* (item:"': "abcdefh",
    }
    assert {text: matching(index, text) for text in expected} == expected


def test_slips(index):
    put(index, document("a", "Customer\nShoppingCartItem"), document("b", "customers pay"), document("c", "Платежи"))
    expected = {
        **dict.fromkeys(["custmer", "custoomer", "cusotmer", "kustomer"], "ab"),
        "custmer -pay": "a",
        "ShopingCartItem custmer": "a",
        "плтежи": "c",
        "cstmer": "",
        'custmer "shoping"': "",
        " ".join(f"custmer{letter}abcdefghijklmnopqrstuvwxyz" for letter in "abcdefghijklmnopqrst"): "",
    }
    assert {text: matching(index, forgiving(parse_query(text))) for text in expected} == expected


def test_at_the_loosest_half_of_the_bare_words_will_do(index):
    put(
        index,
        document("a", "Order\nCustomer\nInvoice"),
        document("b", "Order\nCustomer\ndraft"),
        document("c", "Order"),
        *(document(id, "Animal") for id in "defgh"),
    )
    expected = {
        "Order Custmer Invoice Zebra": "ab",
        "Order Zebra -draft": "ca",
        '"Invoice" Order Zebra': "a",
        '"Zebra" Order Customer': "",
        "Invoice Zebra Giraffe": "",
    }
    assert {text: ranked(index, [*looser(parse_query(text))][-1]) for text in expected} == expected


@pytest.mark.parametrize(
    "title",
    [
        "«interface» OrderItem",
        "OrderItem<K, V>",
        "OrderItem {abstract}",
        "shop::OrderItem",
        "日OrderItem",
        "C OrderItem",
        "OrderI tem",
    ],
)
def test_a_title_comes_before_a_member(index, title):
    members = "+ OrderItem", "OrderItem()", "item: OrderItem"
    put(index, *map(document, "abc", members), document("d", f"{title}\n+ total: int"))
    put(index, *(document(id, "Animal") for id in "efghijklmnop"))
    assert ranked(index, "OrderItem")[0] == "d"


def test_exact_names_come_first(index):
    put(
        index,
        document("a", "OrderLine\nCustomerService\n+ total: int"),
        document("b", "Shop\n+ find(order, customer)\n+ total: int"),
        document("c", "Order\n+ total: int\nCustomer\n+ name: str"),
        *(document(id, "Animal\n+ legs: int") for id in "defgh"),
    )
    assert ranked(index, "Order Customer") == "cba"


def test_file_names_and_short_texts_count_most(index):
    filler = "\n".join(f"other words {number}" for number in range(100))
    put(
        index,
        document("a", f"invoice\n{filler}", names="one"),
        document("b", "invoice\nother", names="two"),
        document("c", "some\nother", names="invoice"),
        *(document(id, "other", names="three") for id in "defgh"),
    )
    assert ranked(index, "invoice") == "cba"


def test_without_words_the_surest_come_first_and_ties_go_by_id(index):
    put(index, document("d", "order"), document("c", "order", confidence=0.9))
    put(index, document("b", "order"), document("a", "order", confidence=0.1))
    assert (ranked(index), ranked(index, "-item"), ranked(index, "order")) == ("cbda", "cbda", "abcd")
    assert index.search(EVERYTHING, 1).hits == [("c", pytest.approx(0.9))]


def test_filters(index):
    put(
        index,
        document("a", "order", confidence=0.7, first_seen=100, type="class", licence="MIT GPL-3.0"),
        document("b", "order", confidence=0.9, first_seen=4_000_000_000, type="state", licence="MIT"),
        document("c", confidence=0.3, first_seen=200, type="class"),
    )
    for filters, expected in [
        ({"among": {"type": ("class",)}}, "ac"),
        ({"among": {"type": ("class", "state"), "licence": ("MIT", "GPL-3.0")}}, "ab"),
        ({"among": {"licence": ("GPL-3.0",)}}, "a"),
        ({"among": {"licence": ("class",)}}, ""),
        ({"min_confidence": 0.7}, "ab"),
        ({"since": 200}, "bc"),
        ({"before": 200}, "a"),
        ({"since": 0, "before": 4_000_000_001}, "abc"),
    ]:
        assert matching(index, Query(**filters)) == expected
        assert matching(index, replace(parse_query("order"), **filters)) == expected.replace("c", "")


def test_facets_are_counted_without_their_own_filter(index):
    put(
        index,
        document("a", "order", type="class", licence="MIT GPL-3.0", year="2020"),
        document("b", "order", type="state", licence="MIT", year="2021"),
        document("c", "order", type="state", licence="MIT"),
        document("d", "order", type="class", licence="ISC"),
        document("e", "other", type="class", licence="MIT"),
    )
    query = replace(parse_query("order"), among={"type": ("class",), "licence": ("MIT",)})
    found = index.search(query, 10, with_facets=True)
    assert {facet: list(counts.items()) for facet, counts in found.facets.items() if counts} == {
        "type": [("state", 2), ("class", 1)],
        "licence": [("GPL-3.0", 1), ("ISC", 1), ("MIT", 1)],
        "year": [("2020", 1)],
    }
    assert found.total == 1
    assert index.search(query, 10).facets == {}


def test_only_the_commonest_values_are_given(index):
    put(index, *(document(f"{number:02}", source=f"s{number:02} z") for number in reversed(range(40))))
    counts = index.search(EVERYTHING, 0, with_facets=True).facets["source"]
    assert list(counts.items()) == [("z", 40), *((f"s{number:02}", 1) for number in range(MOST_FACET_VALUES - 1))]


def test_the_public_sees_only_what_is_public(index):
    put(
        index,
        document("a", "order", source="open"),
        document("b", "order secret", "owner", source="closed open", vector=vector(1)),
        document("b", "order", "public", source="open", vector=vector(1)),
        document("c", "order secret", "owner", source="closed", vector=vector(1)),
    )
    public = Query(public=True)
    assert (matching(index), matching(index, "secret"), matching(index, public)) == ("abc", "bc", "ab")
    assert matching(index, replace(parse_query("secret"), public=True)) == ""
    assert matching(index, replace(public, like=vector(1))) == "b"
    assert index.search(public, 0, with_facets=True).facets["source"] == {"open": 2}
    put(index, gone=["b"])
    assert (matching(index), matching(index, public)) == ("ac", "a")


def test_like(index):
    put(index, document("a", "order", type="class"))
    put(
        index,
        document("b", "order", type="class", vector=vector(-100, 0)),
        document("c", "order", type="state", vector=vector(30, 40)),
        document("d", "other", type="class", vector=vector(5, 0)),
    )
    like = Query(like=vector(127, 0))
    found = index.search(like, 10, with_facets=True)
    assert found.hits == [(id, pytest.approx(cosine, abs=1e-3)) for id, cosine in [("d", 1), ("c", 0.6), ("b", -1)]]
    assert found.facets["type"] == {"class": 2, "state": 1}
    assert ranked(index, replace(like, among={"type": ("class",)})) == "db"
    assert ranked(index, replace(parse_query("order"), like=like.like)) == "cb"


def test_like_gives_the_nearest_of_those_that_match(index):
    vectors = np.random.default_rng(0).integers(-127, 128, (MOST_SIMILAR + 100, 64), np.int8)
    put(index, *(document(f"{n:03}", type="class", vector=each.tobytes()) for n, each in enumerate(vectors)))
    put(index, document("far", type="state", vector=(-vectors[7]).tobytes()))
    like = Query(like=vectors[7].tobytes())
    found = index.search(like, 5, with_facets=True)
    assert (found.hits[0][0], found.total, found.facets["type"]) == ("007", MOST_SIMILAR, {"class": MOST_SIMILAR})
    assert len(list(index.scan(like))) == MOST_SIMILAR
    assert len(index.search(like, 10, MOST_SIMILAR - 3).hits) == 3
    assert ranked(index, replace(like, among={"type": ("state",)})) == "far"


def test_pages_and_scans_cover_everything_once(index):
    count = 10_050
    put(
        index,
        *(document(f"{n * 7919 % count:05}", "order " + "x " * (n % 3), confidence=n % 4 / 4) for n in range(count)),
    )
    for query in EVERYTHING, parse_query("order"):
        everything = list(index.scan(query))
        assert len({id for id, _ in everything}) == count
        assert everything == sorted(everything, key=lambda hit: (-hit[1], hit[0]))
        for limit, offset in (0, 0), (20, 0), (20, 3340), (100, 9990), (count + 1, 0), (5, count), (5, 2**62):
            found = index.search(query, limit, offset)
            assert (found.hits, found.total) == (everything[offset : offset + limit], count)
