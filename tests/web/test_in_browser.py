import re

import pytest
from playwright.sync_api import expect

from tests.support import CLASSES, SEQUENCE, USE_CASES, id_of, scaled
from tests.web.served import NEWER_STATES, PAYMENTS, SCRIPT, SCRIPTED_SVG, STATES, TOKEN, through_a_proxy

expect.set_options(timeout=30_000)

PAGES = ["/", f"/diagrams/{id_of(NEWER_STATES)}", f"/diagrams/{id_of(SCRIPTED_SVG)}", "/overview", "/docs", "/nothing"]
PAGES += [f"/diagrams/{id_of(PAYMENTS)}/correction"]
CONTROLS = {"link", "button", "searchbox", "textbox", "combobox", "image", "region", "navigation", "Date"}
HAND_OVER = """([how, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "picture.png", {type: "image/png"}));
    const options = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
    document.body.dispatchEvent(new (how === "paste" ? ClipboardEvent : DragEvent)(how, options));
}"""


def heading(page):
    return page.get_by_role("heading", level=1)


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail("the keyboard cannot reach it")


def test_search_filter_open_and_zoom_by_keyboard_alone(page):
    page.goto("/")
    page.keyboard.press("/")
    page.keyboard.type("vouchers\n")
    expect(heading(page)).to_have_text("2 diagrams for vouchers")
    expect(page.locator(".card mark")).to_have_text([re.compile("voucher", re.IGNORECASE)] * 2)

    facet = page.get_by_role("group", name="Licence").get_by_role("link", name="MIT 1")
    tab_to(page, facet)
    page.keyboard.press("Enter")
    expect(facet).to_have_attribute("aria-current", "true")
    expect(facet).to_be_focused()
    assert page.url.endswith("/?q=vouchers&licence=mit")

    tab_to(page, page.get_by_role("link", name="kinds.svg"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="Text").locator("mark").first).to_have_text("Voucher")
    expect(page.get_by_role("button", name="Zoom in")).to_be_visible()
    picture = page.locator("#stage").get_by_role("img", name="class diagram")
    fitted = picture.bounding_box()["width"]
    tab_to(page, page.get_by_role("region", name="Picture"))
    page.keyboard.press("+")
    assert picture.bounding_box()["width"] == pytest.approx(1.5 * fitted, abs=2)
    page.keyboard.press("0")
    assert picture.bounding_box()["width"] == fitted


def test_paging_and_dropping_a_filter_keep_the_rest_of_the_search(page):
    page.goto("/?q=shop&licence=mit&limit=3")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("navigation", name="Pages")).to_have_text("Previous 4–4 of 4")
    assert page.request.get(page.get_by_role("link", name="JSON").get_attribute("href")).json()["total"] == 4
    page.get_by_role("link", name="Remove MIT").click()
    page.wait_for_url("**/?q=shop&limit=3")
    page.get_by_label("Before").fill("2001-01-01")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="No diagram matches")).to_be_visible()


@pytest.mark.parametrize("how", ["paste", "drop", "choose"])
def test_search_by_picture(page, how):
    page.goto("/overview")
    picture = scaled(USE_CASES, 0.6)
    if how == "choose":
        page.get_by_label("Search by picture").set_input_files({"name": "a.png", "mimeType": "", "buffer": picture})
    else:
        page.evaluate(HAND_OVER, [how, list(picture)])
    expect(page.locator(".card a").first).to_have_text("hush-cases.png")
    page.get_by_role("group", name="Licence").get_by_role("link", name="MIT").click()
    expect(heading(page)).to_have_text("4 diagrams by likeness")
    expect(page.get_by_role("link", name="like your picture").locator("img")).to_be_visible()


def test_a_diagram_shows_its_sightings_and_revisions(page, atlas):
    page.goto(f"/diagrams/{id_of(NEWER_STATES)}")
    seen = page.get_by_role("region", name="Seen in 1 place")
    expect(seen.get_by_role("link")).to_have_attribute("href", atlas.show(id_of(NEWER_STATES)).sightings[0].url)
    expect(seen).to_contain_text("MIT")
    expect(page.get_by_role("region", name="Similar diagrams").get_by_role("link")).to_have_count(5)
    page.get_by_role("region", name="Revisions").get_by_role("link").click()
    expect(seen).to_contain_text("gone")
    assert page.url.endswith(id_of(STATES))


def test_crawled_text_and_svg_never_run(page):
    shown = {"/?q=booby": "<script>", "/?q=checkout+onerror": "onerror", f"/diagrams/{id_of(SEQUENCE)}": "onerror"}
    for path, text in (shown | {f"/diagrams/{id_of(SCRIPTED_SVG)}?q=window": SCRIPT}).items():
        page.goto(path)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert (page.evaluate("window.ran"), page.locator("main script, [onerror]").count()) == (None, 0)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert (download.value.path().read_bytes(), page.evaluate("window.ran")) == (SCRIPTED_SVG, None)


def test_another_site_cannot_change_the_atlas(page, serve, url, atlas):
    action = f"{url}/diagrams/{id_of(PAYMENTS)}/type"
    site = serve({"/": f'<form method="post" action="{action}"><button name="type" value="photo">Win</button></form>'})
    page.goto(site.url)
    page.evaluate(
        "to => fetch(to, {method: 'POST', mode: 'no-cors', body: new URLSearchParams('type=photo')}).catch(() => {})",
        action,
    )
    page.get_by_role("button").click()
    expect(heading(page)).to_have_text("That is not allowed")
    assert not atlas.show(id_of(PAYMENTS)).reviewed


def test_a_visitor_signs_in_and_corrects_a_type(page, atlas, owner):
    page.set_extra_http_headers(through_a_proxy())
    page.goto(f"/diagrams/{id_of(SEQUENCE)}")
    expect(page.get_by_role("button", name="Set type")).to_have_count(0)
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("That is not the token.")
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(heading(page)).to_have_text("7 diagrams")
    assert page.evaluate("document.cookie") == ""

    page.goto(f"/diagrams/{id_of(CLASSES)}")
    page.get_by_label("The right type").select_option("object")
    page.get_by_role("button", name="Set type").click()
    expect(page.get_by_text("Saved.")).to_be_focused()
    assert atlas.show(id_of(CLASSES)).type == "object"
    assert owner.found(review="reviewed") == [id_of(CLASSES)]

    page.get_by_role("button", name="Sign out").click()
    expect(heading(page)).to_have_text("5 diagrams")


def test_everything_has_a_name_for_a_screen_reader(page):
    for path in PAGES:
        page.goto(path)
        nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
        controls = [node for node in nodes if not node["ignored"] and node["role"]["value"] in CONTROLS]
        assert controls and [node["role"] for node in controls if not node["name"]["value"]] == [], path
        assert (heading(page).count(), page.get_by_role("main").count()) == (1, 1)


def test_on_a_small_phone_in_the_dark(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")
    for path in PAGES:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, path
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50

    page.goto("/")
    page.get_by_role("button", name="Filters").click()
    page.get_by_role("link", name="state machine 2").click()
    page.get_by_role("button", name="Show 2 diagrams").click()
    expect(page.get_by_role("complementary")).to_be_hidden()
