import csv
from pathlib import Path

import pytest

from tests.harvest import FLOWCHART, KEPT, ON_A_SITE, REFUND, STATES
from tests.support import CLASSES, SEQUENCE, USE_CASES, cli, csv_rows, files_in, id_of, write_files
from umlatlas import Atlas
from umlatlas.errors import UsageError


def test_a_manifest_gives_the_same_data_set_and_nothing_else(curated, harvest, tmp_path):
    curated.label(id_of(STATES), "activity")
    curated.collections.save("all")
    curated.collections.exclude("all", id_of(REFUND))
    curated.export("first", collection="all", split="40/30/30", seed=5)
    rows = csv_rows("first/manifest.csv")
    with Path("as saved.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Our data"], [], [*map(str.title, rows[0])], *map(dict.values, rows)]
        )

    with harvest.another("second") as second:
        verified = second.crawl(harvest.folder, lists="as saved.csv", text=False).manifest
        assert (verified.collection, verified.listed, verified.verified, verified.gone) == ("as-saved", 9, 9, [])
        assert (second.stats().seen, second.stats().kept) == (KEPT - 2, KEPT - 2)
        assert (second.show(id_of(STATES)).type, second.show(id_of(STATES)).reviewed) == ("activity", True)
        assert "identical" in second.export("again", collection="as-saved").notes[-1]
        assert second.crawl(lists="first", text=False).downloaded == 0

    first, again = (
        {
            name: data
            for name, data in files_in(tmp_path / each).items()
            if "/" in name and "." not in name[-6:-5] and data
        }
        for each in ("first", "again")
    )
    assert first == again and len(first) == 9 + 2


def test_what_has_gone_or_changed_is_listed_and_a_mirror_stands_in(atlas, github, serve, tmp_path):
    github.commit("ada/first", {"a.png": SEQUENCE, "b.png": USE_CASES})
    github.commit("ben/copy", {"a.png": SEQUENCE})
    github.commit("cy/moved-on", {"a.png": CLASSES, "flow.png": FLOWCHART})
    site = serve({"/a.png": ON_A_SITE, "/b.png": STATES})
    plain = f"git+{github.url}/cy/moved-on.git".replace("127.0.0.1", "localhost")
    with Atlas("atlas", keep="flowchart", workers=1) as first:
        first.crawl("ada/first", "ben/copy", plain, f"{site.url}/a.png", f"{site.url}/b.png", text=False)
        first.export("published", format="manifest")
    github.delete("ada/first")
    github.commit("cy/moved-on", {"a.png": REFUND})
    site.routes = {"/a.png": REFUND}

    outcome = cli(
        "crawl", "--from", "published/manifest.csv", "--data", "second", "--no-text", "--json", "--workers", 1
    )
    gone = {each["path"]: each["error"] for each in outcome.rows[0]["manifest"]["gone"]}
    assert (outcome.status, outcome.err.count("Gone: ")) == (1, 3)
    assert "no such repository" in gone[id_of(USE_CASES)]
    assert (gone[id_of(STATES)], "with this hash" in gone[id_of(ON_A_SITE)]) == ("HTTP 404", True)
    with Atlas("second") as second:
        assert {hit.id for hit in second.search().hits} == {id_of(SEQUENCE), id_of(CLASSES), id_of(FLOWCHART)}
        done = second.export("rest", collection="published", format="manifest")
    assert (done.exported, done.steps[-1].lost, "differs" in done.notes[-1]) == (3, 3, True)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.2E+63,,class,train", "line 2: the column sha256 takes 64 hex digits"),
        (f"{'a' * 64},,../../etc,train", "the column label takes a type"),
        (f"{'a' * 64},,class,..", "the column split takes train"),
        (f"{'a' * 64},,class,train\n{'a' * 64},,class,test", "line 3: an earlier line"),
        ("", "lists no pictures"),
    ],
)
def test_a_faulty_manifest_is_refused_before_anything_is_done(atlas, tmp_path, row, message):
    write_files(tmp_path, {"list.csv": f"sha256,url,label,split\n{row}\n"})
    with pytest.raises(UsageError, match=message):
        atlas.crawl(lists="list.csv")
    assert not atlas.settings.data.exists()


def test_a_rewritten_history_costs_only_the_files_that_it_lost(atlas, github, tmp_path):
    commit, lost = github.commit("ada/shop", {"a.png": SEQUENCE, "b.png": CLASSES}), "1" * 40
    github.commit("ada/shop", {"a.png": None})
    places = ((STATES, lost, "c.png"), (CLASSES, lost, "b.png"), (SEQUENCE, commit, "a.png"))
    rows = [f"{id_of(data)},{github.url}/ada/shop/blob/{at}/{path},class,test\n" for data, at, path in places]
    write_files(tmp_path, {"list.csv": "".join(["sha256,url,label,split\n", *rows])})
    verified = atlas.crawl(lists="list.csv", text=False).manifest
    assert (verified.verified, [each.path for each in verified.gone]) == (2, [id_of(STATES)])


def test_a_local_clone_is_one_owner_even_when_a_rebuilt_set_is_dealt_afresh(atlas, tmp_path):
    pictures = {"one/a.png": SEQUENCE, "one/b/b.png": CLASSES, "loose.png": REFUND}
    write_files(tmp_path / "repos", pictures | {"one/.git/HEAD": ""})
    write_files(tmp_path, {"two/docs/a.png": STATES, "two/docs/b.png": USE_CASES, "two/.git": "", ".git/HEAD": ""})
    atlas.crawl("repos", "two/docs", text=False)
    atlas.export("paper", format="manifest", split="34/33/33")
    with Atlas("second", workers=1) as second:
        second.crawl("repos", "two", lists="paper", text=False)
        second.export("again", collection="paper", format="manifest", split="34/33/33", seed=1)

    for folder in ("paper", "again"):
        places = {row["sha256"]: (row["owner"], row["split"]) for row in csv_rows(f"{folder}/manifest.csv")}
        one, also_one, two, also_two, loose = (
            places[id_of(each)] for each in (SEQUENCE, CLASSES, STATES, USE_CASES, REFUND)
        )
        assert (one, two, loose[0], len({one[0], two[0], ""})) == (also_one, also_two, "", 3)
        assert not any(b"repos/" in data for data in files_in(tmp_path / folder).values())


def test_a_removed_picture_leaves_no_word_in_a_rebuilt_atlas(atlas, github):
    files = {
        "zanzibar.png": SEQUENCE,
        **{f"{number}.png": each for number, each in enumerate((CLASSES, STATES, REFUND))},
    }
    commit = github.commit("ada/shop", files)
    rows = [f"{id_of(data)},{github.url}/ada/shop/blob/{commit}/{path},class,test\n" for path, data in files.items()]
    Path("list.csv").write_text("".join(["sha256,url,label,split\n", *rows]))
    atlas.crawl(lists="list.csv", text=False)
    assert atlas.search("zanzibar").total == 1
    atlas.remove(id_of(SEQUENCE))
    assert "removed" in atlas.crawl(lists="list.csv", text=False).manifest.gone[0].error
    assert [step.left for step in atlas.export("out", collection="list").steps] == [4, 3]
    atlas.close()
    assert [name for name, data in files_in(atlas.settings.data).items() if b"zanzibar" in data] == []

    with Atlas(workers=1) as again:
        again.removals.lift(id_of(SEQUENCE))
        again.crawl(lists="list.csv", text=False)
        assert again.export("all", collection="list").exported == 4
