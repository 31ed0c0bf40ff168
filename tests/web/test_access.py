import socket

import pytest

from tests.support import CLASSES, SEQUENCE, USE_CASES, id_of
from tests.web.served import TOKEN, Client, serving, through_a_proxy

BEARER = {"Authorization": f"Bearer {TOKEN}"}
VIEWS = ["/", "/api/search", "/overview", "/api/overview", "/health", "/docs", "/?q=checkout"]
VIEWS += [f"{start}{id_of(SEQUENCE)}" for start in ("/diagrams/", "/api/diagrams/", "/?like=")]


def label(client, **headers):
    """With a type that does not exist, so that 400 means "allowed"."""
    return client.put(f"/api/diagrams/{id_of(SEQUENCE)}/type", json={"type": "nonsense"}, headers=headers).status_code


def test_the_public_sees_no_private_name_or_server_path(owner, visitor):
    assert "hush" in owner.get(f"/diagrams/{id_of(SEQUENCE)}").text and "hush" in owner.get("/overview").text
    for path in VIEWS:
        answer = visitor.get(path)
        assert (path, answer.status_code, "hush" in answer.text) == (path, 200, False)
    assert (len(visitor.found()), visitor.found(q="hush"), visitor.found(source="acme/hush")) == (5, [], [])
    assert visitor.get("/api/overview").json()["diagrams"] == 5
    assert id_of(CLASSES) not in visitor.post("/api/search", files={"image": CLASSES}).text


@pytest.mark.parametrize("hidden", [CLASSES, USE_CASES], ids=["private repository", "folder"])
def test_a_hidden_diagram_is_answered_like_none(visitor, hidden):
    ends = ("", "/thumbnail.webp", "/picture.webp", "/original")
    for path in ("/api/diagrams/{}", "/api/search?like={}", *(f"/diagrams/{{}}{end}" for end in ends)):
        answer, unknown = (visitor.get(path.format(each)) for each in (id_of(hidden), "0" * 64))
        assert (answer.status_code, answer.text) == (404, unknown.text)


def test_only_the_token_lets_a_visitor_write(visitor):
    assert (label(visitor), label(visitor, Authorization="Bearer wrong"), label(visitor, **BEARER)) == (403, 401, 400)
    assert visitor.post(f"/diagrams/{id_of(SEQUENCE)}/type", data={"type": "class"}).status_code == 403
    assert visitor.get("/api/search", headers=BEARER).json()["total"] == 7


def test_a_cookie_is_worthless_after_signing_out(visitor, url):
    visitor.post("/sign-in", data={"token": TOKEN}, allow_redirects=False)
    with Client(url, through_a_proxy() | {"Cookie": f"umlatlas_session={visitor.cookies['umlatlas_session']}"}) as copy:
        assert label(copy) == 400
        visitor.post("/sign-out", allow_redirects=False)
        assert label(copy) == 403


def test_off_loopback_everyone_is_a_visitor(atlas):
    with serving(atlas.settings.data, "--host", "0.0.0.0") as url, Client(url) as client:
        assert (len(client.found()), label(client), label(client, Authorization="Bearer")) == (5, 403, 401)


@pytest.mark.parametrize("header", ["Forwarded", "Via", "X-Real-IP", "X-Forwarded-Host"])
def test_any_sign_of_a_proxy_makes_a_visitor(owner, header):
    assert label(owner, **{header: "proxy"}) == 403


def test_so_does_the_old_protocol_of_a_bare_nginx(url):
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2]))) as connection:
        connection.sendall(b"GET /api/search HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n")
        assert b'"total":5' in connection.makefile("rb").read()


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:80", 200), ("[::1]:80", 200), ("rebound.example", 403), ("127.0.0.1.example", 403), ("[", 403)],
)
def test_on_loopback_only_its_own_names_are_answered(owner, host, status):
    assert owner.get("/api/search", headers={"Host": host}).status_code == status


def test_writes_must_come_from_its_own_pages(owner):
    assert [label(owner, Origin=origin) for origin in (owner.url, "http://other.example", "null")] == [400, 403, 403]
    assert [label(owner, **{"Sec-Fetch-Site": site}) for site in ("same-origin", "same-site")] == [400, 403]


def test_each_visitor_has_a_rate_limit_and_the_owner_none(visitor, owner, url):
    answers = (visitor.get("/openapi.json") for _ in range(1000))
    allowed, refusal = next(each for each in enumerate(answers) if not each[1].ok)
    assert allowed >= 120 and refusal.json()["error"]["code"] == "too_many_requests"
    assert int(refusal.headers["Retry-After"]) > 0
    with Client(url, through_a_proxy()) as another:
        assert another.get("/health").ok
    assert all(visitor.get("/openapi.json", headers=BEARER).ok and owner.get("/openapi.json").ok for _ in range(130))


def test_a_guesser_cannot_tell_the_right_token_from_a_wrong_one(visitor):
    assert 429 in (label(visitor, Authorization=f"Bearer {guess}") for guess in range(100))
    assert label(visitor, **BEARER) == 429
