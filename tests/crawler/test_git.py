import base64
import random
import subprocess

import pytest

from tests.documents import pdf_with
from tests.servers import git
from tests.support import CHART, CLASSES, ROOT, SEQUENCE, USE_CASES, cli, counts, id_of
from umlatlas import Atlas

BULK = random.Random(0).randbytes(2_000_000)


@pytest.fixture(params=["spoken directly", "through the git program"])
def either_way(monkeypatch, request):
    if "program" in request.param:
        for name, value in {"COUNT": "1", "KEY_0": "http.sslVerify", "VALUE_0": "true"}.items():
            monkeypatch.setenv(f"GIT_CONFIG_{name}", value)


@pytest.fixture
def atlas(github, tmp_path):
    with Atlas(tmp_path / "atlas") as opened:
        yield opened


def test_only_images_travel_and_links_are_pinned(atlas, github, either_way):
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


def test_known_blobs_are_never_downloaded_again(atlas, github, either_way):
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


def test_tree_and_blob_urls(atlas, github, either_way):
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


def test_missing_and_empty_repositories_are_passed(github, either_way):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    git(github.root, "init", "--quiet", "ada/empty")

    outcome = cli("crawl", "ada/gone", "ada/empty", "ada/shop", "--json")
    assert (outcome.status, outcome.rows[0]["kept"]) == (1, 1)
    assert list(outcome.rows[0]["failed_sources"]) == [f"{github.url}/ada/gone"]
    assert "no such repository" in outcome.err
    assert "ada/empty is an empty repository" in outcome.err


def test_secrets_reach_their_own_host_and_nothing_else(github, serve, tmp_path, either_way):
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


def test_a_redirect_takes_neither_the_token_elsewhere_nor_git_to_a_private_address(github, serve):
    elsewhere = serve({})
    moved = 301, {"location": f"{elsewhere.url}/x.git/info/refs?service=git-upload-pack"}, ""
    github.next_git_answers = [moved] * 3
    assert "private address" in cli("crawl", "ada/shop", GITHUB_TOKEN=github.token).err
    assert elsewhere.hits == []

    github.next_git_answers = [moved] * 3
    cli("crawl", "ada/shop", f"{elsewhere.url}/named.png", GITHUB_TOKEN=github.token)
    assert sum(hit.path.startswith("/x.git") for hit in elsewhere.hits) == 2
    assert not any("Authorization" in hit.headers for hit in elsewhere.hits)


def test_markdown_leads_to_images_outside_the_tree(atlas, github):
    github.files["/user-attachments/assets/1a"] = SEQUENCE
    readme = f"""# Shop\n\n![build]({github.url}/ada/shop/workflows/ci/badge.svg)\n
## Refunds\n\n![Chargeback]({github.url}/user-attachments/assets/1a)\n\n*Who pays whom*\n
![Stock]({github.url}/ada/shop/blob/main/docs/a.png?raw=true)\n\nJust prose.\n\n![]({github.url}/later.png)"""
    files = {"README.md": readme.encode(), "docs/a.png": CLASSES, "LICENSE": (ROOT / "LICENSE").read_bytes()}
    commit = github.commit("ada/shop", files | {"node_modules/x/README.md": f"![]({github.url}/theirs.png)".encode()})

    assert counts(atlas.crawl("ada/shop")) == (3, 2, 0, 0, 1)
    (outside,), (inside,) = (atlas.show(id_of(each)).sightings for each in (SEQUENCE, CLASSES))
    assert (outside.words, outside.licence) == ("Chargeback\nWho pays whom\nRefunds", None)
    assert outside.page_url == f"{github.url}/ada/shop/blob/{commit}/README.md"
    assert (inside.words, inside.licence) == ("Stock\nRefunds", "MIT")

    github.files["/later.png"], github.hits = USE_CASES, []
    assert counts(atlas.crawl("ada/shop")) == (3, 3, 0, 0, 0)
    assert not any(hit.sent or "assets" in hit.path for hit in github.hits)


def test_wikis_and_lfs_are_taken_on_request(atlas, github):
    lost = github.lfs_pointer(USE_CASES).replace(id_of(USE_CASES).encode(), b"0" * 64)
    github.commit("ada/shop", {"a.png": github.lfs_pointer(SEQUENCE), "lost.png": lost})
    github.commit("ada/shop.wiki", {"b.png": CLASSES})
    github.commit("ada/plain", {"README.md": b"No wiki here"})
    assert {failure.error for failure in atlas.crawl("ada/shop").failures} == {
        "a Git LFS pointer; --lfs fetches the file"
    }
    github.hits.clear()
    atlas.crawl("ada/shop")
    assert not any(hit.sent or "lfs" in hit.path or "wiki" in hit.path for hit in github.hits)

    outcome = cli("crawl", "ada/shop", "ada/plain", "--lfs", "--wikis", "--json")
    assert (outcome.status, outcome.rows[0]["by_type"]) == (0, {"class": 1, "sequence": 1})
    assert [(failure.path, failure.error) for failure in atlas.failures()] == [("lost.png", "Git LFS: HTTP 404")]


def test_a_document_is_fetched_once(atlas, github):
    github.commit("ada/shop", {"design.pdf": (document := pdf_with([["Title"], [SEQUENCE]]))})
    atlas.crawl("ada/shop")
    github.commit("bob/copy", {"theirs.pdf": document})
    github.hits.clear()
    assert atlas.crawl("bob/copy").kept == 1
    assert github.bytes_sent() < 5000
    assert [(each.path, each.page) for each in atlas.search().hits[0].sightings] == [
        ("design.pdf", 2),
        ("theirs.pdf", 2),
    ]


def test_a_passing_fault_is_tried_again_and_a_lasting_one_is_listed_for_later(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    github.next_git_answers = [(502, {}, "")] * 5
    assert cli("crawl", "ada/shop").status == 1
    assert [(row["source"], row["state"]) for row in cli("sources", "--failed", "--json").rows] == [
        (f"{github.url}/ada/shop", "failed")
    ]
    assert (cli("crawl", "--retry-failed").status, atlas.stats().kept) == (0, 1)
    assert list(atlas.sources(failed=True)) == []
    assert cli("crawl", "--retry-failed").status == 0


def test_packs_with_deltas_and_large_fetches_give_the_same_files(atlas, github):
    def drawing(number):
        shapes = "".join(f'<rect x="{each}" width="{each % 7}" height="9"/>' for each in range(3000))
        return f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="{10 + number}">{shapes}</svg>'.encode()

    alike = {f"d/e {number}/f.svg": drawing(number) for number in range(6)}
    many = {f"{number}.png": b"%d" % number for number in range(210)}
    for name, files in {"ada/alike": alike, "ada/many": many}.items():
        github.commit(name, files)
        git(github.root / name, "gc", "--quiet", "--aggressive")
    report = atlas.crawl("ada/alike", "ada/many", text=False)
    assert (report.seen, report.downloaded, report.failed) == (216, 216, 210)
    for path, data in alike.items():
        assert (id_of(data), path) in {(each.image_id, each.path) for each in atlas.show(id_of(data)).sightings}


def test_a_tree_that_names_billions_of_files_is_refused(github):
    github.commit("ada/bomb", {"a.txt": b"x"})
    folder = github.root / "ada/bomb"
    tree = git(folder, "rev-parse", "HEAD^{tree}")
    for _ in range(10):
        entries = "".join(f"040000 tree {tree}\t{'d' * 200}{number}\n" for number in range(10))
        tree = subprocess.check_output(["git", "-C", folder, "mktree"], input=entries, text=True).strip()
    git(folder, "update-ref", "refs/heads/main", git(folder, "commit-tree", tree, "-m", "Nest"))
    assert "list of its files" in cli("crawl", "ada/bomb").err
