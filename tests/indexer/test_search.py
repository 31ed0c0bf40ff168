import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import CLASSES, SEQUENCE, USE_CASES, id_of, write_files
from umlatlas import Atlas
from umlatlas.errors import UsageError

FILES = {"billing/OrderItem.png": CLASSES, "docs/订单流程.png": SEQUENCE, "item order/Résumé Заказ.png": USE_CASES}


@pytest.fixture(scope="module")
def small_atlas(tmp_path_factory):
    with Atlas(tmp_path_factory.mktemp("atlas")) as atlas:
        atlas.crawl(write_files(tmp_path_factory.mktemp("in"), FILES), text=False)
        yield atlas


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("OrderItem", [CLASSES]),
        ("orderitems", [CLASSES]),
        ("BillIng", [CLASSES]),
        ("order_item", [CLASSES]),
        ("ORDER-ITEM", [CLASSES]),
        ("order items", [CLASSES, USE_CASES]),
        ('"item order"', [USE_CASES]),
        ("order -billing", [USE_CASES]),
        ("-order", [SEQUENCE]),
        ("resume заказ", [USE_CASES]),
        ("流程", [SEQUENCE]),
        ("sequence diagrams", [SEQUENCE]),
        ("order OR docs", []),
        ("png", []),
        ("*", []),
    ],
)
def test_words(small_atlas, text, found):
    results = small_atlas.search(text)
    assert [hit.id for hit in results.hits] == list(map(id_of, found))
    assert results.total == len(found)


@given(st.text(max_size=30) | st.text("\"'-*^:(){}+ \0aNEAR", max_size=12))
def test_whatever_is_typed_is_only_text(small_atlas, text):
    results = small_atlas.search(text)
    assert results.total == len(results.hits) <= len(FILES)


def test_types(small_atlas):
    assert [hit.id for hit in small_atlas.search("order", type="Use Case").hits] == [id_of(USE_CASES)]
    assert small_atlas.search(type=["class", "sequence"]).total == small_atlas.search(type="class,sequence").total == 2
    with pytest.raises(UsageError, match="Did you mean sequence"):
        small_atlas.search(type="sequnce")


def test_pages_cover_everything_once(examples_atlas):
    everything = examples_atlas.search(limit=1000)
    pages = [examples_atlas.search(limit=7, offset=offset) for offset in range(0, everything.total, 7)]
    assert [hit for page in pages for hit in page.hits] == everything.hits
    assert everything.total == examples_atlas.stats().kept


def test_a_lost_or_damaged_index_is_made_again(examples_atlas, atlas):
    wanted = [hit.id for hit in examples_atlas.search("payment").hits]
    shutil.copytree(examples_atlas.settings.data, atlas.settings.data, ignore=shutil.ignore_patterns("index.*"))
    assert [hit.id for hit in atlas.search("payment").hits] == wanted != []

    atlas.close()
    (atlas.settings.data / "index.sqlite").write_text("damaged beyond reading")
    atlas.reindex()
    assert [hit.id for hit in atlas.search("payment").hits] == wanted
