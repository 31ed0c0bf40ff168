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
        {name: data for name, data in files_in(tmp_path / each).items() if "/" in name and "." not in name[-6:-5]}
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
