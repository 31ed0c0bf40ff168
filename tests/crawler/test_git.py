import base64
import random

import pytest

from tests.servers import git
from tests.support import CHART, CLASSES, SEQUENCE, USE_CASES, cli, counts, id_of
from umlatlas import Atlas

BULK = random.Random(0).randbytes(2_000_000)


@pytest.fixture
def atlas(github, tmp_path):
    with Atlas(tmp_path / "atlas") as opened:
        yield opened


def test_only_images_travel_and_links_are_pinned(atlas, github):
    github.commit("Ada/shop", {"old.png": BULK[::-1]})
    (github.root / "Ada/shop/old.png").unlink()
    (github.root / "Ada/shop/link.png").symlink_to("big.zip")
    files = {
        "docs/zamówienie #1.png": SEQUENCE,
        "big.zip": BULK,
        "README.md": b"![Refund](docs/zam%C3%B3wienie%20%231.png)",
    }
    commit = github.commit("Ada/shop", files)

    assert counts(atlas.crawl("Ada/shop")) == (1, 1, 0, 0, 0)
    assert len(github.hits) <= 6
    assert github.bytes_sent() < len(SEQUENCE) + 5000
    (sighting,) = atlas.search("refund zamowienie").hits[0].sightings
    assert (sighting.path, sighting.commit) == ("docs/zamówienie #1.png", commit)
    assert sighting.url == f"{github.url}/Ada/shop/blob/{commit}/docs/zam%C3%B3wienie%20%231.png"


def test_known_blobs_are_never_downloaded_again(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE, "b.png": CHART, "broken.png": b"?"})
    atlas.crawl("ada/shop")
    github.hits.clear()

    unchanged = atlas.crawl(f"{github.url}/ada/shop.git")
    assert (counts(unchanged), unchanged.downloaded, unchanged.decoded) == ((3, 1, 0, 1, 1), 0, 0)
    assert not any(b"PACK" in hit.sent for hit in github.hits)

    github.commit("ada/shop", {"c.png": CLASSES})
    github.commit("bob/fork", {"renamed.png": SEQUENCE})
    later = atlas.crawl("ada/shop", "bob/fork")
    assert (counts(later), later.downloaded) == ((5, 2, 1, 1, 1), 1)
    assert github.bytes_sent() < len(CLASSES) + 5000


def test_tree_and_blob_urls(atlas, github):
    first = github.commit("ada/shop", {"docs/a.png": SEQUENCE, "other/b.png": CLASSES})
    github.commit("ada/shop", {"docs/c.png": USE_CASES}, branch="feature/x")

    assert atlas.crawl(f"{github.url}/ada/shop/tree/main/docs").by_type == {"sequence": 1}
    assert atlas.crawl(f"{github.url}/ada/shop/blob/{first}/other/b.png").by_type == {"class": 1}
    assert atlas.crawl(f"{github.url}/ada/shop/tree/feature/x/docs/").by_type == {"sequence": 1, "use_case": 1}
    assert atlas.stats().seen == 3
    missing = atlas.crawl(f"{github.url}/ada/shop/tree/main/nowhere")
    assert list(missing.failed_sources.values()) == ["it has no path nowhere"]


def test_a_file_url_is_taken_at_its_commit(atlas, github):
    commit = github.commit("ada/my shop", {"a.png": SEQUENCE})
    (github.root / "ada/my shop/uncommitted.png").write_bytes(CLASSES)

    assert atlas.crawl((github.root / "ada/my shop").as_uri()).seen == 1
    assert atlas.show(id_of(SEQUENCE)).sightings[0].url.endswith(f"/ada/my%20shop@{commit}#a.png")


def test_a_bare_repository_whose_head_was_never_pushed(atlas, github, tmp_path):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=master", "bare.git")
    git(github.root / "ada/shop", "push", "--quiet", tmp_path / "bare.git", "main")
    assert atlas.crawl("bare.git").kept == 1


def test_missing_and_empty_repositories_are_passed(github):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    git(github.root, "init", "--quiet", "ada/empty")

    outcome = cli("crawl", "ada/gone", "ada/empty", "ada/shop", "--json")
    assert (outcome.status, outcome.rows[0]["kept"]) == (1, 1)
    assert list(outcome.rows[0]["failed_sources"]) == [f"{github.url}/ada/gone"]
    assert "no such repository" in outcome.err
    assert "ada/empty is an empty repository" in outcome.err


def test_secrets_reach_their_own_host_and_nothing_else(github, serve, tmp_path):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    elsewhere = serve({})
    with_password = elsewhere.url.replace("//", "//bob:hunter2@") + "/private.git"

    outcome = cli("crawl", "ada/shop", f"{elsewhere.url}/public.git", with_password, GITHUB_TOKEN="ghp_secret")

    def credentials(server, path):
        sent = {hit.headers.get("Authorization", "") for hit in server.hits if hit.path.startswith(path)}
        return {base64.b64decode(each.removeprefix("Basic ")) for each in sent}

    assert credentials(github, "/ada") == {b"x-access-token:ghp_secret"}
    assert credentials(elsewhere, "/public") == {b""}
    assert credentials(elsewhere, "/private") == {b"bob:hunter2"}
    written = b"".join(file.read_bytes() for file in (tmp_path / "atlas").glob("*.sqlite*"))
    for secret in ("ghp_secret", "hunter2"):
        assert secret not in outcome.out + outcome.err
        assert secret.encode() not in written
