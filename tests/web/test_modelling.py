"""A diagram's model on its page and in the API."""

import re

import pytest
from playwright.sync_api import expect

from tests.notation.models import awkward, shop, travel
from tests.support import CLASSES, SEQUENCE, id_of
from tests.web.served import PAYMENTS, SCRIPT
from umlatlas.notation.correcting import vouched_for
from umlatlas.notation.json_form import as_json

expect.set_options(timeout=30_000)

PRIVATE, PUBLIC, CHECKOUT = id_of(CLASSES), id_of(PAYMENTS), id_of(SEQUENCE)


def save(page, what="the model"):
    with page.expect_navigation():
        page.get_by_role("button", name=f"Save {what}").click()


def test_visitors_can_read_and_change_nothing(atlas, owner, visitor):
    assert "Machine-read, without its structure" in visitor.get(f"/diagrams/{PUBLIC}").text
    assert [visitor.get(f"/diagrams/{PUBLIC}/{end}").status_code for end in ("overlay.png", "model/xmi")] == [404, 404]
    writes = [("POST", f"/diagrams/{PUBLIC}/correction{end}") for end in ("", "/file", "/description", "/withdraw")]
    writes += [("POST", f"{start}/diagrams/{PUBLIC}/model") for start in ("", "/api")]
    writes += [(method, f"/api/diagrams/{PUBLIC}/correction") for method in ("PUT", "DELETE")]
    for client, headers in ((visitor, {}), (owner, {"Sec-Fetch-Site": "cross-site"})):
        assert {client.request(*write, headers=headers).status_code for write in writes} == {403}
    assert visitor.get(f"/diagrams/{PUBLIC}/correction").status_code == 403
    assert not atlas.models.get(PUBLIC).is_read


def test_visitors_see_no_private_model_and_no_name(atlas, owner, visitor):
    for id in (PRIVATE, PUBLIC):
        answer = owner.put(f"/api/diagrams/{id}/correction", json={"model": as_json(shop()), "rater": "Hush"})
        assert answer.json()["correction"]["rater"] == "hush"
    for path in ("/api/diagrams/{}/model", "/diagrams/{}/model/json", "/diagrams/{}/overlay.png", "/diagrams/{}"):
        hidden, unknown, shown = (visitor.get(path.format(id)) for id in (PRIVATE, "0" * 64, PUBLIC))
        assert (hidden.status_code, hidden.text, shown.ok, b"hush" in shown.content) == (404, unknown.text, True, False)
    assert (atlas.search("class:order").total, visitor.found(q="class:order")) == (2, [PUBLIC])


@pytest.mark.parametrize(
    ("model", "formats"), [(shop, "json plantuml xmi text"), (travel, "json istarml pistar text")], ids=["uml", "istar"]
)
def test_downloads(atlas, owner, model, formats):
    stored = atlas.models.correct(PUBLIC, model())
    assert owner.get(f"/api/diagrams/{PUBLIC}").json()["model"]["formats"] == formats.split()
    for format in formats.split():
        answer = owner.get(f"/diagrams/{PUBLIC}/model/{format}")
        assert (answer.content.decode(), answer.headers["Content-Disposition"][:10]) == (
            stored.to(format),
            "attachment",
        )
    assert owner.get(f"/diagrams/{PUBLIC}/model/{'pistar' if model is shop else 'xmi'}").status_code == 400


def test_a_model_is_read_corrected_and_withdrawn(atlas, page):
    assert atlas.search("class:Customer").unmodelled
    page.goto("/?q=class:Customer")
    expect(page.get_by_text("umlatlas read --models")).to_be_visible()
    page.goto(f"/diagrams/{PRIVATE}")
    page.get_by_role("button", name="Read it now").click()
    expect(page.get_by_role("heading", name="Class OrderLine")).to_be_visible()
    page.get_by_role("link", name="Correct the model").click()
    customer = page.get_by_role("group", name=": Customer")
    customer.get_by_label("Name", exact=True).fill("Buyer")
    customer.get_by_label("Attributes").fill("- age : int")
    page.get_by_role("group", name=": Address").get_by_label("Remove").check()
    page.get_by_role("group", name="Class 7, new").get_by_label("Name").fill(SCRIPT)
    page.get_by_role("button", name="Another class").click()
    expect(page.get_by_role("group", name="Class 8, new").get_by_label("Name")).to_be_focused()
    added = page.get_by_role("group", name="Relation 6, new")
    added.get_by_label("From", exact=True).fill(SCRIPT)
    added.get_by_label("Kind").select_option("generalization")
    added.get_by_label("To", exact=True).fill("Bayer")
    page.get_by_label("Your name").first.fill("Ada")
    save(page)
    expect(page.get_by_role("alert")).to_contain_text("Relation 6, To: nothing in the model is called “Bayer”")
    added.get_by_label("To", exact=True).fill("Buyer")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Corrected by ada")).to_be_visible()
    prose = atlas.models.get(PRIVATE).to("text")
    assert "exactly one Buyer" in prose and "Private attribute age, of type int" in prose and "Address" not in prose
    page.goto("/?q=extends:buyer")
    expect(page.get_by_alt_text("Class diagram of Order, Buyer")).to_be_visible()
    assert page.evaluate("window.ran") is None
    page.goto(f"/diagrams/{PRIVATE}/correction")
    page.get_by_text("Withdraw", exact=True).click()
    page.get_by_role("button", name="Withdraw the correction").click()
    expect(page.locator("#stage").get_by_alt_text("Machine-read from its source")).to_be_visible()


@pytest.mark.parametrize("model", [shop, awkward, travel])
def test_a_form_left_as_it_is_changes_nothing(atlas, page, model):
    atlas.models.correct(PUBLIC, model())
    page.goto(f"/diagrams/{PUBLIC}/correction")
    page.get_by_label("Your name").first.fill("Bob")
    save(page)
    stored = atlas.models.get(PUBLIC)
    assert (stored.correction.rater, stored.model) == ("bob", vouched_for(model(), None))


def test_an_element_is_added_to_an_actor(atlas, page):
    actor = atlas.models.correct(PUBLIC, travel()).model.actors[0]
    page.goto(f"/diagrams/{PUBLIC}/correction")
    added = page.locator("fieldset.elements").last
    added.get_by_label("Name").fill("Pack")
    added.get_by_label("Inside the actor").fill(actor.name)
    save(page)
    element = atlas.models.get(PUBLIC).model.elements[-1]
    assert (element.name, element.kind, element.actor) == ("Pack", "goal", actor.id)


def test_a_description_is_corrected(atlas, page):
    page.goto(f"/diagrams/{CHECKOUT}")
    page.get_by_role("link", name="Correct the description").click()
    assert page.locator("textarea").input_value().startswith("UML sequence diagram")
    page.locator("textarea").fill(f"A customer pays.\nSteps:\n{SCRIPT}")
    page.keyboard.type(" and/or")
    expect(page.locator("textarea")).to_have_value(re.compile("and/or"))
    save(page, "the description")
    expect(page.get_by_role("heading", name="Steps")).to_be_visible()
    expect(page.locator("#stage").get_by_alt_text("A customer pays. Written by a person.")).to_be_visible()
    assert page.evaluate("window.ran") is None


def test_a_file_is_handed_in(atlas, owner):
    path = f"/diagrams/{PUBLIC}/correction/file"
    assert "Nothing was saved" in owner.post(path, files={"file": b"{"}).text
    assert "Class diagram of Zebra" in owner.post(path, files={"file": b'{"classes": [{"name": "Zebra"}]}'}).text
