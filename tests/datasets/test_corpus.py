import csv

from tests.servers import git
from tests.support import CLASSES, SEQUENCE, cli
from umlatlas.datasets.corpus import SHIPPED_MANIFEST
from umlatlas.labels import LABELS


def test_a_manifest_is_rebuilt_and_what_has_gone_is_listed(github, tmp_path):
    github.commit("ada/shop", {"a.png": SEQUENCE, "b.PNG": CLASSES})
    blobs = [git(github.root / "ada/shop", "rev-parse", f"HEAD:{name}") for name in ("a.png", "b.PNG")]
    github.commit("ada/shop", {"a.png": b"replaced since"})
    (tmp_path / "manifest.csv").write_text(
        f"repo,repo_path,blob,label\nada/shop,a.png,{blobs[0]},sequence\nada/shop,../../b.PNG,{blobs[1]},class\n"
        f"ada/shop,lost.png,{'1' * 40},class\nada/deleted,c.png,{'2' * 40},class\n"
    )
    outcome = cli("corpus", "corpus", "--manifest", "manifest.csv", "--json")

    assert (outcome.status, outcome.rows[0]["pictures"]) == (1, 2)
    assert [gone["path"] for gone in outcome.rows[0]["gone"]] == ["c.png", "lost.png"]
    assert (tmp_path / f"corpus/images/{blobs[0]}.png").read_bytes() == SEQUENCE
    assert cli("evaluate", "corpus", "--json").rows[0]["figures"]["accuracy"]["value"] == 1

    table = tmp_path / "corpus/labels.csv"
    table.write_text(corrected := table.read_text().replace(",sequence", ",timing"))
    cli("corpus", "corpus", "--manifest", "manifest.csv")
    assert table.read_text() == corrected


def test_the_shipped_manifest_keeps_each_author_on_one_side():
    with SHIPPED_MANIFEST.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len({row["blob"] for row in rows}) == len(rows)
    for split in ("train", "validation"):
        assert {row["label"] for row in rows if row["split"] == split} == set(LABELS)
    for who in (lambda row: row["author"], lambda row: row["repo"].partition("/")[0].lower()):
        assert len({(who(row), row["split"]) for row in rows}) == len(set(map(who, rows)))
