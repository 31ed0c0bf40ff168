import io
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.harvest import KEPT, REFUND, STATES
from tests.support import CLASSES, SEQUENCE, csv_rows, files_in, id_of, wait_for
from tests.web.served import Client, through_a_proxy
from tests.web.stage import Copies

expect.set_options(timeout=30_000)

ONE = id_of(SEQUENCE)
READS = ["/review", "/review/report", "/collections", "/collections/mine", "/export", "/api/collections"]
READS += ["/api/collections/mine", *(f"/api/review/{end}" for end in ("queue", "samples", "report", "labels.csv"))]
WRITES = [
    ("POST", f"{start}/review/{end}") for start in ("", "/api") for end in ("samples", "labels" if start else "report")
]
WRITES += [("POST", path) for path in ("/export", "/api/export", "/collections", "/collections/-/members")]
WRITES += [("POST", path) for path in ("/collections/mine/delete", f"/diagrams/{ONE}/remove", "/api/review/labels.csv")]
WRITES += [("DELETE", path) for path in ("/api/review/labels/0", "/api/collections/mine", f"/api/diagrams/{ONE}")]
WRITES += [("PUT", "/api/collections/mine"), ("PUT", f"/api/collections/mine/{ONE}")]


@pytest.fixture(scope="module")
def copies(harvest, tmp_path_factory):
    with closing(Copies(harvest.atlas, tmp_path_factory.mktemp("served"))) as made:
        yield made


@pytest.fixture
def atlas(copies):
    return copies.unchanged()


def shown(page):
    return [tile.get_attribute("data-id") for tile in page.locator("#tiles .card").all()]


def reviewed(atlas):
    return {hit.id: hit.type for hit in atlas.search(reviewed=True).hits}


def test_none_of_it_is_for_visitors_or_other_sites(atlas, url):
    atlas.collections.add("mine", ONE)
    for method, path in [*(("GET", path) for path in READS), *WRITES]:
        with Client(url, through_a_proxy()) as visitor, Client(url) as owner:
            foreign = owner.request(method, path, headers={"Origin": "http://other.example"}).status_code
            assert (path, visitor.request(method, path).status_code, foreign) == (
                path,
                403,
                200 if method == "GET" else 403,
            )
    with Client(url, through_a_proxy()) as visitor:
        assert not any(
            word in visitor.get(path).text
            for word in ('mine"', "/export", "/review")
            for path in ("/", f"/diagrams/{ONE}")
        )


def test_keys_accept_change_reject_and_undo(page, atlas):
    first, second, third, fourth = atlas.review.queue(4).pictures
    page.goto("/review")
    expect(page.locator("#tiles .card")).to_have_attribute("data-id", first.id)
    for key in ("Enter", "f", "x", "z", ".", "v"):
        page.keyboard.press(key)
    expect(page.locator("#done")).to_have_text("3 done")
    wait_for(lambda: atlas.show(fourth.id).type == "interaction_overview")
    assert [(each.type, each.reviewed) for each in map(atlas.show, (first.id, second.id, third.id))] == [
        (first.suggestion, True),
        ("profile", True),
        (third.suggestion, False),
    ]

    page.route("**/api/review/labels", lambda route: route.abort())
    (unsaved,) = shown(page)
    page.keyboard.press("c")
    expect(page.locator("#said")).to_contain_text("Not saved")
    expect(page.locator("#tiles .card")).to_have_attribute("data-id", unsaved)


def test_a_screenful_is_confirmed_and_taken_back_at_once(page, atlas):
    page.goto("/review?type=class")
    expect(page.locator("#left")).to_have_text("3")
    for key in ("g", "ArrowRight", "o"):
        page.keyboard.press(key)
    ids = shown(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing more to review")).to_be_visible()
    assert reviewed(atlas) == dict(zip(ids, ("class", "object", "class"), strict=True))
    page.keyboard.press("z")
    wait_for(lambda: not reviewed(atlas))
    assert shown(page) == ids


def test_two_raters_label_a_sample_blind_and_settle(page, atlas, tmp_path):
    page.goto("/review/report")
    page.get_by_label("sample’s name").fill("first round")
    page.get_by_label("Size").fill("3")
    page.get_by_role("button", name="Draw the sample").click()
    page.get_by_label("Rater").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator("#left")).to_have_text("3")
    expect(page.get_by_role("button", name="Accept")).to_be_disabled()
    expect(page.locator(".desk .stereotype")).to_have_count(0)
    page.keyboard.type("csx")
    page.get_by_role("link", name="See the report").click()

    with page.expect_download() as download:
        page.get_by_role("link", name="A blank sheet").click()
    ids = [row["id"] for row in csv_rows(download.value.path())]
    (tmp_path / "ben.csv").write_text(f"id,label\n{ids[0]},class\n{ids[1]},timing\n{ids[2]},chart\n")
    page.get_by_label("CSV with the columns").set_input_files("ben.csv")
    page.get_by_label("Rater, for rows").fill("Ben")
    page.get_by_role("button", name="Import").click()
    expect(page.locator(".figures")).to_contain_text("Kappa (Cohen) 0.57")

    page.get_by_role("link", name="Settle them").click()
    expect(page.locator("#evidence")).to_contain_text("adasequencebentiming")
    page.keyboard.press("s")
    expect(page.get_by_role("heading", name="Nothing more to review")).to_be_visible()
    assert [(each.id, each.standing, each.settled) for each in atlas.review.report().disagreements] == [
        (ids[1], "sequence", True)
    ]


def test_a_search_is_saved_trimmed_and_downloaded(page, atlas, tmp_path):
    page.goto("/?type=sequence")
    page.get_by_text("Save", exact=True).click()
    page.get_by_label("Save this search").fill("Gespräche 1")
    page.keyboard.press("Enter")
    page.locator(".card", has=page.locator(f"[href*='{id_of(REFUND)}']")).get_by_role("button", name="Exclude").click()
    expect(page.get_by_role("heading", name="1 excluded")).to_be_visible()
    page.goto(f"/diagrams/{id_of(STATES)}")
    page.get_by_text("Collect", exact=True).click()
    page.get_by_label("A collection, old or new").fill("Gespräche 1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Export").click()
    page.get_by_label("Parquet").check()
    page.get_by_label("Seed").fill("3")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download ZIP").click()

    zipfile.ZipFile(download.value.path()).extractall("unzipped")
    assert atlas.export("direct", collection="Gespräche 1", format="parquet", seed=3).exported == 2
    assert files_in(tmp_path / "unzipped/Gespräche 1") == files_in(tmp_path / "direct")
    wait_for(lambda: not list(atlas.settings.data.glob("scratch/export-*")))


def test_the_api_exports_and_removes(atlas, url):
    with Client(url) as owner:
        answer = owner.post("/api/export?type=class", data={"format": "manifest", "licence": "permissive"})
        assert zipfile.ZipFile(io.BytesIO(answer.content)).read("uml-diagrams/manifest.csv").count(b"\n") == 2
        refusals = [
            owner.post(f"/api/export?{query}", data={"format": "manifest"}) for query in ("tpye=class", "q=zeppelin")
        ]
        assert [each.json()["error"]["code"] for each in refusals] == ["bad_request", "bad_request"]
        assert owner.delete(f"/api/diagrams/{id_of(CLASSES)[:8]}").json()["sightings"] == 2
        assert (len(owner.found()), owner.get(f"/diagrams/{id_of(CLASSES)}/thumbnail.webp").status_code) == (
            KEPT - 1,
            404,
        )
