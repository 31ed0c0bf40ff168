"""What only Elasticsearch can get wrong. test_contract.py has the rest."""

import json
import os
import socket
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from threading import Event

import pytest
import trustme

from tests.services.elasticsearch import Node
from tests.services.proxy import Proxy
from umlatlas.errors import IndexUnavailable, UsageError
from umlatlas.indexer.elasticsearch import ElasticsearchIndex, bulk, generations
from umlatlas.indexer.interface import START, Document, Query
from umlatlas.indexer.words import forgiving, parse_query
from umlatlas.settings import load_settings

PASSWORD = "s3cret/p@ss"
ESCAPED = "s3cret%2Fp%40ss"


def document(id):
    return Document(id, "all", 0.5, 1000, {"text": ["order"]}, {"type": ["class"]}, None)


def put(index, ids):
    old = index.position()
    index.advance(old, (old[0] + 1, "change"), list(ids), [document(id) for id in ids])


def held(index):
    return "".join(id for id, _ in index.search(Query(), 100).hits)


def told(failure):
    return "".join(traceback.format_exception(failure.value))


@pytest.fixture
def opened():
    with ExitStack() as stack:

        def open_with(**settings):
            named = {f"elasticsearch_{name}": value for name, value in settings.items()}
            return stack.enter_context(closing(ElasticsearchIndex(load_settings(**named))))

        yield open_with


@pytest.fixture
def index(elasticsearch_settings, opened):
    return opened()


@pytest.fixture
def alias(elasticsearch_settings):
    return elasticsearch_settings.elasticsearch_index


@pytest.fixture
def indices(elasticsearch_client):
    return elasticsearch_client.indices


@pytest.fixture
def proxy(elasticsearch_settings, elasticsearch_url, monkeypatch):
    monkeypatch.setattr(bulk, "PAUSES", (0, 0, 0))
    with closing(Proxy(elasticsearch_url)) as started:
        yield started


@pytest.fixture(scope="module")
def secure(elasticsearch_url):
    """A server with TLS, whose one user has only the privileges that the documentation asks for."""
    node, authority = Node(f"elasticsearch-tls-{os.getpid()}"), trustme.CA()
    node.prepare()
    try:
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_pem.write_to_path(node.config / "http.key")
        certificate.cert_chain_pems[0].write_to_path(node.config / "http.crt")
        authority.cert_pem.write_to_path(node.config / "ca.crt")
        rights = [{"names": ["umlatlas", "umlatlas-*"], "privileges": ["manage", "read", "write"]}]
        (node.config / "roles.yml").write_text(f"umlatlas:\n  indices: {json.dumps(rights)}\n")
        node.run("elasticsearch-users", "useradd", "atlas", "-p", PASSWORD, "-r", "umlatlas")
        tls = {"enabled": True, "key": "http.key", "certificate": "http.crt"}
        node.start("256m", {f"xpack.security.http.ssl.{name}": value for name, value in tls.items()})
        yield node
    finally:
        node.remove()


def test_tls_and_a_password(secure, opened):
    index = opened(url=secure.url().replace("//", f"//atlas:{ESCAPED}@"), ca=secure.config / "ca.crt")
    put(index, "a")
    with index.rebuilding() as fresh:
        put(fresh, "b")
    put(index, "c")
    assert held(index) == "".join(id for id, _ in index.scan(Query())) == "bc"


@pytest.mark.parametrize(
    ("login", "settings", "cause"),
    [
        (f"atlas:{ESCAPED}@", {"ca": None}, "TLS check.*elasticsearch_ca"),
        (f"atlas:{ESCAPED}x@", {}, "valid password"),
        ("", {}, "valid password"),
        ("", {"api_key": "s3cretAA"}, "valid password or API key"),
        (f"atlas:{ESCAPED}@", {"index": "other"}, "refused.*unauthorized"),
    ],
)
def test_a_refusal_names_its_cause_and_no_secret(secure, opened, login, settings, cause):
    index = opened(url=secure.url().replace("//", f"//{login}"), **{"ca": secure.config / "ca.crt"} | settings)
    with pytest.raises(IndexUnavailable, match=cause) as failure:
        put(index, "a")
    assert "s3cret" not in told(failure)


def test_every_request_bears_the_api_key(proxy, opened):
    index = opened(url=proxy.url, api_key="aWQ6a2V5\n")
    put(index, "a")
    assert held(index) == "a"
    assert len(list(index.scan(Query()))) == 1
    assert set(proxy.authorizations) == {"ApiKey aWQ6a2V5"}


@pytest.mark.parametrize(
    "settings",
    [
        {"url": "atlas:s3cret@127.0.0.1:1"},
        {"url": "http://atlas:s3cret/x@127.0.0.1:1"},
        {"url": "http://atlas:1/s3cret@127.0.0.1:1"},
        {"url": "http://atlas:s3cret@127.0.0.1:1", "api_key": "s3cret"},
        {"url": "http://127.0.0.1:1", "api_key": "id:s3cret"},
        {"url": "http://127.0.0.1:1", "ca": __file__},
        {"url": "https://127.0.0.1:1", "ca": __file__},
        {"url": "https://127.0.0.1:1", "ca": "missing.crt"},
        *({"url": "http://127.0.0.1:1", "index": name} for name in ("*", "_all", "a,b", "Atlas")),
    ],
)
def test_bad_settings(opened, settings):
    with pytest.raises(UsageError) as failure:
        opened(**settings)
    assert "s3cret" not in told(failure)


@pytest.mark.parametrize(("listening", "cause"), [(False, "cannot be reached.*refused"), (True, "did not answer")])
def test_a_server_that_is_down(opened, monkeypatch, listening, cause):
    monkeypatch.setattr(generations, "SECONDS_TO_LOOK", 0.05)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        index = opened(url=f"http://atlas:{ESCAPED}@127.0.0.1:{silent.getsockname()[1]}")
        for attempt in (
            index.position,
            lambda: index.advance(START, (1, ""), [], []),
            lambda: index.rebuilding().__enter__(),
            lambda: index.search(Query(), 1),
            lambda: list(index.scan(Query())),
        ):
            with pytest.raises(IndexUnavailable, match=cause) as failure:
                attempt()
            assert "s3cret" not in told(failure)


@pytest.mark.parametrize("route", ["<html>", (404, {}, b""), (200, {"Content-Type": "application/json"}, b"{}")])
def test_a_server_of_another_kind(opened, serve, route):
    site = serve({"/umlatlas/_mapping?expand_wildcards=all&ignore_unavailable=true": route})
    with pytest.raises(IndexUnavailable, match=r"as Elasticsearch does|status 404"):
        opened(url=site.url).position()


def test_only_the_items_that_failed_are_sent_again(proxy, opened):
    index = opened(url=proxy.url)
    proxy.rejections = {"b": [429, 503], "c": [429]}
    put(index, "abc")
    assert proxy.bulks == [["a", "b", "c"], ["b", "c"], ["b"]]
    assert (index.position(), held(index)) == ((1, "change"), "abc")


def test_a_busy_server_is_asked_again(proxy, opened):
    index = opened(url=proxy.url)
    proxy.busy_for = 2
    put(index, "ab")
    assert held(index) == "ab"


@pytest.mark.parametrize(("statuses", "tries"), [([429] * 4, 4), ([400], 1)])
def test_the_position_waits_for_every_item(proxy, opened, statuses, tries):
    index = opened(url=proxy.url)
    put(index, "a")
    proxy.rejections = {"c": list(statuses)}
    with pytest.raises(IndexUnavailable, match="did not take c: rejected"):
        put(index, "bc")
    assert (index.position(), len(proxy.bulks)) == ((1, "change"), 1 + tries)
    put(index, "bc")
    assert held(index) == "abc"


@pytest.mark.parametrize("block", ["read_only", "write"])
def test_a_read_only_index_is_still_searched(index, indices, alias, block):
    put(index, "a")
    indices.put_settings(index=alias, settings={f"index.blocks.{block}": True})
    try:
        with pytest.raises(IndexUnavailable, match="blocked"):
            put(index, "b")
        assert (index.position(), held(index)) == ((1, "change"), "a")
    finally:
        indices.put_settings(index=alias, settings={f"index.blocks.{block}": False})


def test_the_mapping_is_strict(index):
    with pytest.raises(IndexUnavailable, match="strict"):
        index.advance(START, (1, ""), ["a"], [replace(document("a"), facets={"colour": ["red"]})])


def test_a_vector_of_zeros_is_like_nothing(index):
    index.advance(START, (1, ""), ["a"], [replace(document("a"), vector=bytes(8))])
    assert (held(index), index.search(Query(like=bytes(8)), 1).total) == ("a", 0)


def test_the_longest_queries_are_answered(index):
    put(index, "a")
    for text in (f"{'x' * 64} {'y' * 930}", " ".join(f"word{number}" for number in range(130))):
        assert index.search(forgiving(parse_query(text)), 1).total == 0


def test_rebuilds_leave_one_index(index, indices, alias, elasticsearch_client):
    put(index, "a")
    generations.create(elasticsearch_client, alias)  # as a killed rebuild leaves it
    with index.rebuilding() as fresh:
        put(fresh, "b")
    with pytest.raises(KeyboardInterrupt), index.rebuilding():
        raise KeyboardInterrupt
    [left] = indices.get(index=f"{alias}*").values()
    assert list(left["aliases"]) == [alias]
    assert "refresh_interval" not in left["settings"]["index"]
    assert held(index) == "b"


def test_searches_go_on_through_rebuilds(index):
    put(index, "a")
    done = Event()

    def watch():
        seen = {held(index)}
        while not done.is_set():
            seen.add(held(index))
        return seen

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        try:
            for _ in range(5):
                with index.rebuilding() as fresh:
                    put(fresh, "a")
        finally:
            done.set()
        assert watching.result() == {"a"}


def test_a_rebuild_whose_index_is_deleted_changes_nothing(index, indices, alias, elasticsearch_client):
    put(index, "a")
    with pytest.raises(IndexUnavailable, match="deleted"), index.rebuilding() as fresh:
        generations.remove_drafts(elasticsearch_client, alias)
        put(fresh, "b")
    assert (held(index), len(indices.get(index=f"{alias}*"))) == ("a", 1)


def test_an_outdated_layout_counts_as_empty_and_is_replaced(index, indices, alias, elasticsearch_client):
    put(index, "a")
    old = generations.behind(elasticsearch_client, alias)
    generations.record(elasticsearch_client, replace(old, layout="0"), old.position)
    assert (index.position(), held(index), list(index.scan(Query()))) == (START, "", [])
    put(index, "b")
    assert held(index) == "b"
    assert not indices.exists(index=old.name)


def test_a_newer_layout_is_left_alone(index, indices, alias, elasticsearch_client):
    put(index, "a")
    theirs = generations.behind(elasticsearch_client, alias)
    generations.record(elasticsearch_client, replace(theirs, layout="99/1"), theirs.position)
    with pytest.raises(IndexUnavailable, match="newer"), index.rebuilding():
        pass
    assert list(indices.get(index=f"{alias}*")) == [theirs.name]


@pytest.mark.parametrize("by_alias", [False, True])
def test_a_name_that_is_taken_is_left_alone(index, indices, alias, by_alias):
    indices.create(index=f"{alias}-theirs" if by_alias else alias, aliases={alias: {}} if by_alias else {})
    before = indices.get(index=f"{alias}*").body
    for attempt in (lambda: index.advance(START, (1, ""), ["a"], [document("a")]), index.rebuilding().__enter__):
        with pytest.raises(IndexUnavailable, match="leaves alone"):
            attempt()
    assert indices.get(index=f"{alias}*").body == before


def test_neighbours_and_copies_outlive_a_rebuild(index, opened, indices, alias):
    put(index, "a")
    put(neighbour := opened(index=f"{alias}-two"), "n")
    [original] = indices.get_mapping(index=alias).values()
    indices.create(index=f"{alias}-backup", mappings=original["mappings"])
    indices.create(index=f"{alias}-0123456789ab")
    with index.rebuilding():
        pass
    assert held(neighbour) == "n"
    assert len(indices.get(index=f"{alias}*")) == 4
