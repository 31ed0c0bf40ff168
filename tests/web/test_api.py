import io
from dataclasses import asdict

import pytest
from PIL import Image

from tests.support import CLASSES, SEQUENCE, USE_CASES, cli, id_of, scaled, wait_for, write_files
from tests.web.served import NEWER_STATES, PAYMENTS, STATES, Client, serving
from umlatlas import Atlas


def test_a_search_gives_what_the_atlas_does(owner, atlas):
    expected = atlas.search("shop", type=["class", "behaviour"], limit=2, offset=1, facets=True)
    assert len(expected.hits) == 2
    assert owner.get("/api/search?q=shop&type=class&type=behaviour&limit=2&offset=1").json() == asdict(expected)


def test_blank_parameters_are_no_filters(owner):
    assert owner.get("/api/search?q=&type=&limit=&since=&review=&min_confidence=").json()["total"] == 7


def test_every_facet_value_is_a_filter_that_gives_its_count(owner):
    facets = owner.get("/api/search").json()["facets"]
    assert set(facets) == {"type", "licence", "source", "owner", "language", "size", "year", "review"}
    for facet, counts in facets.items():
        assert {value: len(owner.found(**{facet: value})) for value in counts} == counts
    assert (owner.found(before="2001-01-01"), len(owner.found(since="2001-01-01"))) == ([], 7)


def test_search_by_an_id_or_a_picture_but_never_a_path(owner, tmp_path):
    assert owner.found(like=id_of(CLASSES)[:12])[0] == id_of(CLASSES)
    answer = owner.post("/api/search?limit=1", files={"image": scaled(USE_CASES, 0.8)}).json()
    assert [hit["id"] for hit in answer["hits"]] == [id_of(USE_CASES)]

    write_files(tmp_path, {"a.png": CLASSES})
    assert owner.get("/api/search", params={"like": tmp_path / "a.png"}).status_code == 400
    assert owner.post("/api/search", files={"image": b"no picture"}).json()["error"]["code"] == "bad_request"


def test_a_diagram_with_its_revisions_and_similar_ones(owner, atlas):
    details = owner.get(f"/api/diagrams/{id_of(NEWER_STATES)[:12]}").json()
    assert details["diagram"] == asdict(atlas.show(id_of(NEWER_STATES)))
    assert [each["id"] for each in details["revisions"]] == [id_of(STATES)]
    assert len({each["id"] for each in details["similar"]} - {id_of(STATES), id_of(NEWER_STATES)}) == 5


def test_pictures_are_drawn_again_and_originals_are_downloads(owner):
    thumbnail = Image.open(io.BytesIO(owner.get(f"/diagrams/{id_of(PAYMENTS)}/thumbnail.webp").content))
    assert (thumbnail.format, max(thumbnail.size)) == ("WEBP", 480)
    original = owner.get(f"/diagrams/{id_of(PAYMENTS)}/original")
    assert (original.content, original.headers["Content-Disposition"][:10]) == (PAYMENTS, "attachment")


def test_overview_and_health(owner, atlas):
    overview, health = owner.get("/api/overview").json(), owner.get("/health").json()
    assert (overview["diagrams"], overview["runs"]) == (7, [asdict(run) for run in atlas.runs()])
    assert health["last_good_crawl"] and health["unread"] == atlas.health().unread
    assert owner.head("/health").status_code == 200


def test_openapi_describes_every_view(owner):
    paths = owner.get("/openapi.json").json()["paths"]
    assert {"/api/search", "/api/diagrams/{id}", "/api/diagrams/{id}/type", "/api/overview", "/health"} <= set(paths)


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/api/search?type=clas", 400, "Did you mean class?"),
        ("/api/search?limit=501", 400, "limit"),
        ("/api/search?offset=-1", 400, "offset"),
        ("/api/search?license=mit", 400, "license"),
        ("/api/search?since=soon", 400, "since"),
        ("/api/search?min_confidence=nan", 400, "min_confidence"),
        pytest.param(f"/api/search?q={'a' * 1001}", 400, "1,000", id="long"),
        ("/api/search?upload=forgotten", 410, "again"),
        ("/api/diagrams/xyz", 400, "not an id"),
        ("/api/diagrams/00000000", 404, "00000000"),
        ("/api/nothing", 404, "no such page"),
        ("/api/diagrams/00000000/type", 405, "method"),
        ("/api/search?source=http://[", 400, "no address"),
    ],
)
def test_errors_have_one_shape(owner, path, status, words):
    answer = owner.get(path)
    error = answer.json()["error"]
    assert (answer.status_code, error["status"], set(error)) == (status, status, {"status", "code", "message"})
    assert words in error["message"]


@pytest.mark.parametrize("text", ['"', "a AND (", "\x01", "-", "%", "заказ 订单", "<b>"])
def test_any_text_is_a_query(owner, text):
    assert [owner.get(path, params={"q": text}).status_code for path in ("/", "/api/search")] == [200, 200]


def test_a_wrong_query_stays_in_the_box_and_a_removal_is_confirmed(owner):
    assert 'value="classes:many"' in owner.get("/?q=classes:many").text
    assert "The diagram was removed" in owner.post(f"/diagrams/{id_of(CLASSES)}/remove").text


def test_without_an_atlas_it_says_what_to_do_and_works_once_that_is_done(tmp_path):
    with Atlas("atlas", workers=1) as atlas, serving("atlas") as url, Client(url) as owner:
        for path in ("/", "/overview", "/?q=order"):
            assert "umlatlas crawl" in owner.get(path).text
        assert str(tmp_path) not in owner.get("/", headers={"Via": "1.1 proxy"}).text
        assert owner.get("/api/search").json()["error"]["code"] == "no_atlas"
        assert owner.get("/health").json() == {"last_good_crawl": None, "unread": 0, "unindexed": 0}
        assert not atlas.settings.data.exists()

        atlas.crawl(write_files(tmp_path / "folder", {"checkout.png": SEQUENCE}), text=False)
        assert wait_for(lambda: owner.found(q="checkout")) == [id_of(SEQUENCE)]

        assert owner.put(f"/api/diagrams/{id_of(SEQUENCE)}/type", json={"type": "photo"}).json()["kept"] is False
        wait_for(lambda: "umlatlas crawl" in owner.get("/").text)
        assert "does not keep this type" in owner.get(f"/diagrams/{id_of(SEQUENCE)}").text


def test_a_port_in_use_is_explained(url):
    outcome = cli("serve", "--port", url.rpartition(":")[2])
    assert (outcome.status, "Try another --host or --port" in outcome.err) == (1, True)
