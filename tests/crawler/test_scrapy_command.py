import json
import subprocess
import sys

from tests.support import ROOT, SEQUENCE, id_of, write_files


def scrapy(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "scrapy", *map(str, arguments)], cwd=ROOT, capture_output=True, text=True
    )


def test_list():
    assert scrapy("list").stdout.split() == ["folder", "git", "github", "web"]


def test_each_spider_fills_the_atlas_and_a_feed(atlas, tmp_path, serve, github):
    github.commit("ada/shop", {"b.png": SEQUENCE})
    site = serve({"/": '<img src="c.png">', "/c.png": SEQUENCE})
    sources = {"folder": write_files(tmp_path / "in", {"a.png": SEQUENCE}), "git": "ada/shop", "web": site.url}
    sources["github"] = "user:bob"
    github.commit("bob/shop", {"d.png": SEQUENCE})
    feed = tmp_path / "items.jsonl"
    for spider, source in sources.items():
        done = scrapy(
            "crawl", spider, "-a", f"source={source}", "-s", f"UMLATLAS_DATA={atlas.settings.data}", "-o", feed
        )
        assert done.returncode == 0
        assert not any(word in done.stderr for word in ("ERROR", "TelnetConsole", "RemoteControl")), done.stderr

    assert [json.loads(line)["image_id"] for line in feed.read_text().splitlines()] == [id_of(SEQUENCE)] * 4
    assert [len(hit.sightings) for hit in atlas.search().hits] == [4]


def test_a_missing_argument_is_named():
    done = scrapy("crawl", "folder")
    assert done.returncode != 0
    assert "-a source=" in done.stderr
