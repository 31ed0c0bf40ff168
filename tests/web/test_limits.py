"""Requests that are too large, too slow, too costly, or hold what is no text."""

import json
import socket
import threading
from contextlib import ExitStack

import pytest

from tests.support import CLASSES, id_of, wait_for
from umlatlas.errors import UsageError
from umlatlas.web import limits

MB = bytes(2**20)
AS_JSON, AS_FILES = {"Content-Type": "application/json"}, {"Content-Type": "multipart/form-data; boundary=x"}
FILE_START = b'--x\r\nContent-Disposition: form-data; name="image"; filename="a"\r\n\r\n'
DIAGRAM = f"/api/diagrams/{id_of(CLASSES)}"
UPLOAD_HEAD = b"POST /api/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: 900\r\n\r\n"


def connected(url, sent):
    connection = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=60)
    connection.sendall(sent)
    return connection


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("method", "path", "headers", "pieces", "words"),
    [
        ("POST", "/api/search", AS_FILES, [FILE_START, *[MB] * 11], "10 MB"),
        ("PUT", f"{DIAGRAM}/correction", AS_JSON, [MB] * 11, "10 MB"),
        ("POST", "/api/review/labels", AS_JSON, [MB], "256 KB"),
        ("GET", "/api/search", AS_FILES, [FILE_START, MB], "256 KB"),
    ],
    ids=["picture", "model", "json", "get"],
)
def test_a_body_is_bounded_whether_or_not_it_says_its_size(owner, method, path, headers, pieces, words, chunked):
    answer = owner.request(method, path, data=iter(pieces) if chunked else b"".join(pieces), headers=headers)
    assert (answer.status_code, words in answer.json()["error"]["message"]) == (413, True)


def test_a_long_address_is_refused_and_the_longest_query_is_not(owner):
    assert owner.get("/api/search", params={"owner": ["x" * 200] * 100}).status_code == 414
    assert owner.get("/", params={"q": "订" * 1000}, headers={"Referer": "%E8%AE%A2" * 1000}).ok


@pytest.mark.parametrize(
    "asked", [{"text": "a" * 1001}, {"text": "caf\udce9"}, {"owner": "\0"}, {"owner": "\udce9"}, {"owner": "a" * 5000}]
)
def test_the_same_holds_in_python(atlas, asked):
    with pytest.raises(UsageError):
        atlas.search(**asked)


@pytest.mark.parametrize(
    ("method", "path", "options"),
    [
        ("GET", "/api/review/queue?sample=%00", {}),
        ("DELETE", "/api/review/labels/%00", {}),
        ("DELETE", "/api/review/labels/a", {"data": {"a": "\0"}}),
        ("POST", "/api/review/labels.csv", {"files": {"sheet": b"id,label"}, "data": {"rater": "\0"}}),
        ("PUT", f"{DIAGRAM}/correction", {"json": {"description": "a\0"}}),
        ("PUT", f"{DIAGRAM}/correction", {"json": {"description": "a\ud800"}}),
        ("PUT", f"{DIAGRAM}/type", {"data": '{"type": "class", "a": NaN}', "headers": AS_JSON}),
    ],
)
def test_what_is_no_text_is_refused_everywhere(owner, method, path, options):
    assert owner.request(method, path, **options).json()["error"]["code"] == "bad_request"


def test_text_about_such_characters_is_taken(owner):
    assert owner.put(f"{DIAGRAM}/correction", json={"description": "\\u0000 😀"}).ok


@pytest.mark.parametrize(
    ("sent", "answer"),
    [(b"", b""), (b"GET / HTTP/1.1\r\nHo", b""), (UPLOAD_HEAD + b"a", b"too_slow")],
    ids=["silent", "head", "body"],
)
def test_a_slow_client_is_sent_away(url, monkeypatch, sent, answer):
    monkeypatch.setattr(limits, "SECONDS_OF_PATIENCE", 0.2)
    with connected(url, sent) as connection:
        assert answer in connection.makefile("rb").read()


def test_uploads_share_a_bound_that_frees_when_they_leave(url, owner, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES_ARRIVING", 1000)

    def status():
        return owner.post("/api/review/labels", data=json.dumps({}).ljust(500), headers=AS_JSON).status_code

    with connected(url, UPLOAD_HEAD + bytes(800)):
        wait_for(lambda: status() == 429)
    wait_for(lambda: status() == 400)


def test_a_crowd_of_costly_requests_keeps_no_other_waiting(url, owner, atlas, monkeypatch):
    search, started, ended = atlas.search, threading.Event(), threading.Event()

    def costly(*text, like=None, **options):
        if isinstance(like, bytes):
            started.set()
            ended.wait(120)
        return search(*text, **options)

    monkeypatch.setattr(atlas, "search", costly)
    form = FILE_START + b"a\r\n--x--\r\n"
    head = UPLOAD_HEAD.replace(b"900", b"%d\r\nContent-Type: %s" % (len(form), AS_FILES["Content-Type"].encode()))
    with ExitStack() as crowd:
        crowd.callback(ended.set)
        for _ in range(45):
            crowd.enter_context(connected(url, head + form))
        started.wait(60)
        assert all(owner.get(path).ok for path in ("/health", "/api/search", DIAGRAM))
