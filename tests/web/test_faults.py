"""What pages and programs are told when the atlas is out of order."""

import errno
import shutil
import socket
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import SEQUENCE, id_of
from tests.web.served import Client
from umlatlas import Atlas, layout

DIAGRAM = f"/diagrams/{id_of(SEQUENCE)}"


def test_while_the_index_is_down_all_but_search_still_answers(atlas, stage, serve):
    pytest.importorskip("elasticsearch")
    no_index = serve({})
    with (
        Atlas(atlas.settings.data, elasticsearch_url=no_index.url) as cut_off,
        stage.showing(cut_off) as url,
        Client(url) as owner,
    ):
        answer = owner.get("/api/search", headers={"Via": "1.1 proxy"})
        assert (answer.json()["error"]["code"], "127.0.0.1" in answer.text) == ("unavailable", False)
        assert owner.get("/health").json()["unindexed"] is None
        assert owner.get(f"/api{DIAGRAM}").json()["similar"] is None
        assert owner.get("/api/overview").json()["diagrams"] is None
        assert [owner.get(path).status_code for path in ("/", DIAGRAM, "/overview")] == [503, 200, 200]


def test_a_database_that_is_down_is_named_to_the_owner_alone(stage):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"postgresql://ada:hush@127.0.0.1:{deaf.getsockname()[1]}/atlas"
        with Atlas(database_url=address) as cut_off, stage.showing(cut_off) as url, Client(url) as client:
            answers = [client.get(path) for path in ("/", "/health")] + [client.get("/", headers={"Via": "1.1 proxy"})]
    told = [(each.status_code, "UMLATLAS_DATABASE_URL" in each.text, "hush" in each.text) for each in answers]
    assert told == [(503, True, False), (503, True, False), (503, False, False)]


def test_a_catalog_that_takes_no_writes_says_what_to_do(atlas, stage):
    with Atlas(atlas.settings.data) as locked, stage.showing(locked) as url, Client(url) as owner:
        sa.event.listen(locked.catalog.engine, "begin", lambda each: each.exec_driver_sql("PRAGMA query_only = ON"))
        label = {"type": "class"}
        answers = owner.put(f"/api{DIAGRAM}/type", json=label), owner.post(f"{DIAGRAM}/type", label)
        assert [(each.status_code, "Get permission" in each.text) for each in answers] == [(503, True)] * 2
        assert owner.get(DIAGRAM).ok


def test_a_full_disk_says_what_to_do(owner, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "mkdir", full)
    monkeypatch.setattr(Path, "write_bytes", full)
    answers = owner.post("/api/export", {"seed": 1}), owner.post("/review/report", files={"sheet": b"id,label"})
    assert [(each.status_code, "Free some space" in each.text) for each in answers] == [(503, True)] * 2


def test_a_lost_file_says_what_to_do(atlas, page):
    Path(atlas.show(id_of(SEQUENCE)).file).unlink()
    shutil.rmtree(atlas.settings.data / layout.COPIES / id_of(SEQUENCE)[:2], ignore_errors=True)
    page.goto(DIAGRAM)
    page.get_by_role("link", name="See why").click()
    page.get_by_text("umlatlas check").wait_for()
