import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.harvest import REFUND, STATES, VECTOR
from tests.support import CLASSES, SEQUENCE, USE_CASES, files_in, id_of
from tests.web.served import serving
from umlatlas import Atlas

expect.set_options(timeout=30_000)


@pytest.fixture
def url(github):
    github.commit("ada/shop", {"a.png": SEQUENCE, "kinds.svg": VECTOR})
    github.commit("ben/shop", {"a.png": CLASSES, "b.jpg": REFUND})
    github.commit("cy/shop", {"a.png": STATES, "b.png": USE_CASES})
    with Atlas("atlas", workers=1) as atlas:
        atlas.crawl("ada/shop", "ben/shop", "cy/shop", text=False)
    with serving("atlas", UMLATLAS_WORKERS="1") as address:
        yield address


def test_crawl_review_export_load_and_rebuild(page, github, offline_hub):
    page.goto("/review")
    expect(page.locator("#left")).to_have_text("6")
    page.keyboard.press("g")
    page.locator(f"[data-id='{id_of(CLASSES)}']").click()
    page.keyboard.press("o")
    page.locator(f"[data-id='{id_of(REFUND)}']").click()
    page.keyboard.press("x")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Nothing more to review")).to_be_visible()

    page.goto("/export?review=reviewed")
    page.get_by_label("Train/validation/test").fill("60/40")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download ZIP").click()
    zipfile.ZipFile(download.value.path()).extractall()
    splits = offline_hub.load_dataset("uml-diagrams")
    rows = {row["id"]: row for split in splits.values() for row in split}
    assert (set(splits), len(rows), rows[id_of(CLASSES)]["label"]) == ({"train", "test"}, 5, "object")
    assert {row["labelled_by"] for row in rows.values()} == {"person"}

    github.commit("ben/shop", {"a.png": None})  # a pinned link outlives the file
    with Atlas("reader", workers=1) as reader:
        assert reader.crawl(lists="uml-diagrams/manifest.csv", text=False).manifest.verified == 5
        reader.export("rebuilt", collection="uml-diagrams")
    first, second = files_in(Path("uml-diagrams")), files_in(Path("rebuilt"))
    # Only the account of how it was chosen differs.
    assert {name for name in first | second if first[name] != second[name]} == {"README.md"}
