"""The smallest cases of what `python -m faults servers` has found."""

import threading
import time
from email.utils import formatdate

import psutil
import pytest

from tests.support import SEQUENCE, kill, started, wait_for
from umlatlas import Atlas
from umlatlas.catalog.tables import pauses


@pytest.fixture
def atlas(github, tmp_path):
    with Atlas(tmp_path / "atlas", workers=1) as opened:
        assert opened.settings.github_api_url.startswith(github.url)
        yield opened


def test_git_does_not_outlive_a_killed_crawl(serve):
    host, asked, may_answer = serve({}), threading.Event(), threading.Event()
    host.answer = lambda _: (asked.set(), may_answer.wait())
    with started("crawl", f"git+{host.url}/plain", "--workers", "1") as process:
        assert asked.wait(120)
        family = psutil.Process(process.pid).children(recursive=True)
        assert "git" in [each.name() for each in family]
        kill(process)
    try:
        wait_for(lambda: not any(map(is_alive, family)), 30)  # git itself would give up after 60 s
    finally:
        may_answer.set()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_site_that_fails_midway_is_not_taken_as_crawled(atlas, serve):
    cut = 200, {"Content-Length": 99}, b"<html>"
    site = serve({"/": '<a href="cut.html">on</a> <a href="absent.html">on</a>', "/cut.html": cut})
    assert "cut.html: the answer was cut short" in atlas.crawl(site.url).failed_sources.popitem()[1]
    assert [each.state for each in atlas.sources(failed=True)] == ["incomplete"]
    site.routes["/cut.html"] = "<html>"
    assert atlas.crawl(retry_failed=True).failed_sources == {}


@pytest.mark.parametrize(
    ("source", "body", "cause"),
    [
        ("user:ada", [{"id": 1, "full_name": "ada/shop"}], "same page"),
        ("user:ada", {"status": "up"}, "not what GitHub's API gives"),
        ("search:shop", {"items": [{"id": 1}], "total_count": 1, "incomplete_results": False}, "not what GitHub's"),
    ],
)
def test_a_list_that_loops_or_is_nonsense_ends(atlas, github, source, body, cause):
    github.next_api_answers = [(200, {"link": f'<{github.url}/api/v3/again>; rel="next"'}, body)] * 2
    assert cause in atlas.crawl(source).failed_sources[source]


def test_a_wait_given_as_a_date_is_heeded_but_not_for_years(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    github.next_git_answers = [(429, {"retry-after": formatdate(time.time() + 10**8, usegmt=True)}, "")]
    with started("crawl", "ada/shop", "--data", atlas.settings.data, "--workers", "1"):
        wait_for(lambda: github.hits)
        until = wait_for(lambda: latest_pause(atlas))
    assert 1800 < until - time.time() < 4000


def latest_pause(atlas):
    with atlas.catalog.reading() as connection:
        return max((row.until for row in connection.execute(pauses.select())), default=None)
