import os
import pty
import re
import subprocess

import pytest

from tests.support import CHART, EXAMPLES, ROOT, SEQUENCE, UMLATLAS, cli, id_of, write_files


def test_the_main_job(tmp_path):
    crawled = cli("crawl", EXAMPLES, "--no-text")
    assert crawled.status == 0
    assert re.match(r"27 images seen: \d+ kept, 1 duplicate, \d+ rejected, 0 failed", crawled.out)

    (stats,) = cli("stats", "--json").rows
    assert stats["seen"] == stats["kept"] + stats["duplicates"] + stats["rejected"] + stats["failed"]
    assert sum(stats["by_type"].values()) == stats["kept"] >= 19

    hit = cli("search", "checkout", "--type", "sequence", "--json").rows[0]
    assert {"id", "type", "confidence", "score"} <= set(hit)
    assert [each["path"] for each in hit["sightings"]] == [
        "shop/checkout-sequence.png",
        "shop/checkout-sequence-small.png",
    ]
    assert re.search(
        rf"{hit['id'][:12]} +sequence .* shop/checkout-sequence.png \(\+1\)", cli("search", "checkout").out
    )
    assert hit["sightings"][1]["url"] in cli("show", hit["copies"][0][:8]).out

    assert cli("export", "out", "--format", "imagefolder", "--type", "sequence").status == 0
    assert next(tmp_path.glob(f"out/*/sequence/{hit['id']}.png")).read_bytes() == SEQUENCE


def test_a_partial_atlas_says_what_it_lacks(tmp_path):
    write_files(tmp_path, {"in/a.png": SEQUENCE, "in/bad.png": "?"})
    (tmp_path / "empty").mkdir()
    assert "No picture" in cli("crawl", "empty").err
    cli("crawl", "in", "--no-text")

    assert "No picture" not in cli("crawl", "in", "--no-text").err
    assert "1 diagram have not been read yet" in cli("search", "customer").err
    assert "stats --failed" in cli("stats").err


def test_classify_needs_no_atlas_and_goes_by_content(tmp_path):
    write_files(tmp_path, {"in/class-diagram.jpg": SEQUENCE, "in/sub/uml.png": CHART, "in/x.txt": "", "bad.png": "?"})
    outcome = cli("classify", "in", "bad.png", "--json")

    assert outcome.status == 0
    assert [(row["path"], row.get("type"), row.get("is_uml")) for row in outcome.rows] == [
        ("in/class-diagram.jpg", "sequence", True),
        ("in/sub/uml.png", "chart", False),
        ("bad.png", None, None),
    ]
    assert set(outcome.rows[2]) == {"path", "error"}
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["stats", "--data", "nowhere"], 2, "no atlas in"),
        (["search", "--type", "clas"], 2, "Did you mean class?"),
        (["search", "x" * 2000], 2, "at most 1,000"),
        (["show", "../etc"], 2, "not an id"),
        (["show", "0000000000"], 1, "No image"),
        (["crawl", "ftp://127.0.0.1/x"], 2, "must start with http"),
        (["crawl", ".", "--workers", "0"], 2, "workers"),
        (["crawl", ".", "--model", ROOT / "README.md"], 2, "not a model"),
        (["classify", "missing.png"], 1, "No such file"),
        (["classify", EXAMPLES, "--device", "tpu"], 2, "auto, cpu or cuda"),
    ],
)
def test_mistakes_are_named(examples_atlas, arguments, status, message):
    outcome = cli(*arguments, UMLATLAS_DATA=str(examples_atlas.settings.data))
    assert (outcome.status, message in outcome.err + outcome.out) == (status, True)


def test_crawled_names_cannot_drive_the_terminal(tmp_path):
    write_files(tmp_path / "in", {"[red]a\x1b[2Jb.png": SEQUENCE, "\x1b]0;x\x07.png": ""})
    outcomes = [cli("crawl", "in"), cli("search"), cli("show", id_of(SEQUENCE)), cli("stats", "--failed")]
    assert not any("\x1b" in outcome.out + outcome.err for outcome in outcomes)
    assert "[red]a" in outcomes[1].out


def test_progress_is_drawn_on_a_terminal():
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(
        [*UMLATLAS, "crawl", EXAMPLES], stdout=subprocess.DEVNULL, stderr=theirs, env=environment, check=True
    )
    assert b"Crawling" in os.read(ours, 2**16)


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    (tmp_path / "umlatlas.toml").write_text('\ufeffdata = "from-file"\r\n')
    assert "from-file" in cli("stats").err
    assert "from-variable" in cli("stats", UMLATLAS_DATA="from-variable").err
    assert "from-flag" in cli("stats", "--data", "from-flag", UMLATLAS_DATA="from-variable").err

    (tmp_path / "umlatlas.toml").write_text('dta = "typo"')
    assert "dta in umlatlas.toml: there is no such setting. Did you mean data?" in cli("stats").err
