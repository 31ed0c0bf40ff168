"""What only the embedded index has to cope with: its file, and other processes that use it."""

import multiprocessing
import os
import random
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from tests.indexer.test_contract import EVERYTHING, document, matching, put, vector
from umlatlas import layout
from umlatlas.indexer.embedded import EmbeddedIndex, tables
from umlatlas.indexer.interface import START, Query
from umlatlas.indexer.words import parse_query

PROCESSES = multiprocessing.get_context("fork")


@pytest.fixture
def index(tmp_path):
    with closing(EmbeddedIndex(tmp_path)) as index:
        yield index


@pytest.fixture
def other(tmp_path):
    with closing(EmbeddedIndex(tmp_path)) as index:
        yield index


def change_file(folder, sql):
    with closing(sqlite3.connect(folder / layout.INDEX)) as connection:
        connection.executescript(sql)


def test_a_reader_of_many_changes_agrees_with_a_fresh_index(index, other, tmp_path):
    chance, documents = random.Random(0), {}
    words = parse_query('order -"cart item"')
    queries = EVERYTHING, words, replace(words, among={"source": ("s1", "s2")}), Query(like=vector(3, 4))
    for _ in range(15):
        gone = [str(chance.randrange(900)) for _ in range(30)]
        batch = {
            id: document(
                id,
                " ".join(chance.choices(["order", "item", "cart", "OrderLine"], k=chance.randrange(6))),
                source=" ".join(f"s{chance.randrange(40)}" for _ in range(chance.randrange(4))),
                vector=chance.choice([None, vector(chance.randrange(99), 9), b"shorter"]),
            )
            for id in map(str, chance.sample(range(900), chance.choice([1, 300])))
        }
        put(other, *batch.values(), gone=gone)
        documents = {id: each for id, each in documents.items() if id not in gone} | batch
        with closing(EmbeddedIndex(tmp_path / "fresh")) as elsewhere, elsewhere.rebuilding() as fresh:
            put(fresh, *documents.values())
            for query in queries:
                assert index.search(query, 50, with_facets=True) == fresh.search(query, 50, with_facets=True)


def test_replaced_documents_give_their_room_back(index, tmp_path):
    sizes = []
    for _ in range(12):
        put(index, *(document(str(number), "order", vector=bytes(256)) for number in range(1000)))
        index.close()
        sizes.append((tmp_path / layout.INDEX).stat().st_size)
    assert sizes[-1] < 1.5 * sizes[2]


def test_others_see_a_rebuilding_only_when_it_is_done(index, other):
    put(index, document("a", "order"))
    with index.rebuilding() as fresh:
        put(fresh, document("b", "order"))
        assert matching(other, "order") == "a"
    assert matching(other, "order") == "b"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda folder: (folder / layout.INDEX).unlink(),
        lambda folder: (folder / layout.INDEX).write_text("damaged beyond reading"),
        lambda folder: os.truncate(folder / layout.INDEX, 5000),
        lambda folder: os.truncate(folder / layout.INDEX, 0),
        lambda folder: change_file(folder, "PRAGMA user_version = 1"),
    ],
)
def test_a_lost_damaged_or_outdated_file_starts_again(index, tmp_path, spoil):
    put(index, document("a"))
    index.close()
    spoil(tmp_path)
    assert index.position() == START
    put(index, document("b"))
    assert matching(index) == "b"


def test_damage_that_a_search_finds_is_mended_for_everyone(index, other, tmp_path):
    put(other, document("a"))
    assert matching(other) == "a"
    change_file(tmp_path, "UPDATE chunks SET data = zeroblob(length(data))")
    with closing(EmbeddedIndex(tmp_path, refill=lambda: put(other, document("b")))) as mending:
        assert matching(mending) == matching(index) == matching(other) == "b"


def count_up(folder, last):
    with closing(EmbeddedIndex(folder)) as index:
        while (old := index.position())[0] < last:
            new = old[0] + 1
            index.advance(old, (new, ""), ["a", "b"], [document(id, "order", year=str(new)) for id in "ab"])
            found = index.search(parse_query("order"), 10, with_facets=True)
            assert (found.total, list(found.facets["year"].values())) == (2, [2])


def count_up_in_threads(folder):
    with ThreadPoolExecutor() as pool:
        list(pool.map(count_up, [folder] * 2, [40] * 2))


def test_processes_and_threads_share_a_file(index, tmp_path):
    processes = [PROCESSES.Process(target=count_up_in_threads, args=[tmp_path]) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0, 0]
    with ThreadPoolExecutor() as pool:
        years = list(pool.map(lambda _: index.search(EVERYTHING, 1, with_facets=True).facets["year"], range(20)))
    assert years == [{"40": 2}] * 20


def die_while_writing(index):
    tables.write_state = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    put(index, document("b", "order"), gone=["a"])


def die_while_rebuilding(index):
    with index.rebuilding() as fresh:
        put(fresh, document("b", "order"))
        die_while_writing(fresh)


@pytest.mark.parametrize("die", [die_while_writing, die_while_rebuilding])
def test_a_killed_writer_changes_nothing(index, die):
    put(index, document("a", "order"))
    index.close()
    process = PROCESSES.Process(target=die, args=[index])
    process.start()
    process.join()
    assert (process.exitcode, matching(index, "order")) == (-signal.SIGKILL, "a")
    with index.rebuilding() as fresh:
        put(fresh, document("c", "order"))
    assert matching(index, "order") == "c"


def test_a_purge_leaves_nothing_of_removed_documents_on_disk(index, other, tmp_path):
    def crowd(start):
        return [
            document(str(at), f"order w{at}x", source=f"s{at}", vector=vector(at % 99, 9))
            for at in range(start, start + 700)
        ]

    put(index, *crowd(0), document("xyzzyid", "order plughold", source="s1 frobozzold"))
    put(index, document("xyzzyid", "order plughnew", source="frobozznew", vector=b"zorkmidvector"), *crowd(700))
    put(index, gone=["xyzzyid"])
    queries = EVERYTHING, parse_query("w5x"), Query(among={"source": ("s1", "s1399")}), Query(like=vector(3, 4))
    before = [other.search(query, 50, with_facets=True) for query in queries]

    def traces():
        held = b"".join(file.read_bytes() for file in tmp_path.glob(f"{layout.INDEX}*"))
        return [word for word in (b"xyzzy", b"lugh", b"robozz", b"zorkmid") if word in held]

    assert len(traces()) == 4
    index.purge()
    assert traces() == []
    assert [other.search(query, 50, with_facets=True) for query in queries] == before
    put(index, document("back", "plughnew", source="frobozznew elsewhere"))
    assert other.search(parse_query("plughnew"), 1, with_facets=True).facets["source"] == {
        "elsewhere": 1,
        "frobozznew": 1,
    }


def test_a_long_query_does_not_hold_up_a_short_one(tmp_path):
    def meanwhile():
        put(index, document("a", "order"))
        found.append(ThreadPoolExecutor().submit(matching, index, "order").result(timeout=60))

    found = []
    (tmp_path / layout.INDEX).write_text("damaged, so that the long query calls `refill` in its turn")
    with closing(EmbeddedIndex(tmp_path, refill=meanwhile)) as index:
        matching(index, " ".join(f"word{number}" for number in range(50)))
    assert found == ["a"]
