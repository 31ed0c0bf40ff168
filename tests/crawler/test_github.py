import time

import pytest

from tests.github import API
from tests.support import CLASSES, SEQUENCE, USE_CASES, cli, contents, id_of, kill, started, wait_for
from umlatlas import Atlas
from umlatlas.errors import UsageError

SECONDARY = "You have exceeded a secondary rate limit"


@pytest.fixture
def atlas(github, tmp_path):
    with Atlas(tmp_path / "atlas") as opened:
        yield opened


def states(atlas):
    return {"/".join(each.source.split("/")[-2:]): each.state for each in atlas.sources() if each.kind == "git"}


def api_calls(github):
    return [hit.path.removeprefix(API) for hit in github.hits if hit.path.startswith(API)]


def test_every_repository_of_an_organisation_is_on_record(atlas, github):
    github.organisations.add("acme")
    github.commit("acme/shop", {"a.png": SEQUENCE})
    github.add("acme/shop", license="Apache-2.0", stargazers_count=7, language="Java", topics=["uml"])
    github.commit("acme/secret", {"b.png": CLASSES})
    github.add("acme/secret", private=True)
    github.commit("acme/code", {"main.c": b"int main;"})
    github.commit("acme/fork", {"c.png": USE_CASES})
    github.add("acme/fork", fork=True)
    github.add("acme/empty")
    github.block("acme/pirated", "dmca")

    outcome = cli("crawl", "org:acme", GITHUB_TOKEN=github.token)
    assert (outcome.status, "forks (1)" in outcome.err, "pirated is blocked" in outcome.err) == (0, True, True)
    crawled = dict.fromkeys(("acme/shop", "acme/secret", "acme/code"), "crawled")
    assert states(atlas) == crawled | {"acme/empty": "empty", "acme/pirated": "blocked"}
    assert len(api_calls(github)) == 1
    (seen,) = atlas.show(id_of(SEQUENCE)).sightings
    assert (seen.licence, seen.stars, seen.language, seen.topics) == ("Apache-2.0", 7, "Java", ["uml"])
    assert (seen.fork, seen.private, atlas.show(id_of(CLASSES)).sightings[0].private) == (False, False, True)

    cli("crawl", f"{github.url}/acme", "--forks")
    assert atlas.show(id_of(USE_CASES)).sightings[0].fork


def test_users_and_all_repositories_from_a_cursor(atlas, github):
    for number in range(1, 251):
        github.add(
            f"{'ada' if number < 3 else 'bob'}/r{number}", id=number, fork=number not in (1, 2, 5, 120, 230, 240)
        )
    assert atlas.crawl("org:ada").failed_sources == {}
    assert list(atlas.crawl("user:nobody").failed_sources) == ["user:nobody"]
    atlas.crawl("all:5..230")
    assert set(states(atlas)) == {"ada/r1", "ada/r2", "bob/r120", "bob/r230"}
    assert [each.stars for each in atlas.sources() if each.kind == "git"] == [0] * 4
    atlas.crawl("all:230")
    assert "bob/r240" in states(atlas)
    with pytest.raises(UsageError, match="range of ids"):
        atlas.crawl("all:", sample=10)


def listed(atlas, query):
    """Which repositories a search finds. Visiting a sample of one keeps this quick."""
    report = atlas.crawl(query, sample=1)
    with atlas.catalog.reading() as connection:
        return report, connection.exec_driver_sql("SELECT count(*) FROM tasks WHERE kind = 'git'").scalar()


@pytest.mark.parametrize("ranges_exclude_ends", [False, True])
def test_a_search_is_sliced_past_the_cap_and_its_gaps_are_retried(atlas, github, ranges_exclude_ends):
    for number in range(2200):
        github.add(f"ada/r{number}", topics=["uml"], language="Java" if number % 11 else "C")
    github.incomplete, github.ranges_exclude_ends = 8, ranges_exclude_ends
    report, number = listed(atlas, "search:topic:uml language:java")
    assert (report.failed_sources, number) == ({}, 2000)


def test_a_search_keeps_its_own_dates_and_slices_one_second_by_size(atlas, github):
    for number in range(1300):
        created_at = "2021-03-31T23:59:59Z" if number < 1200 else "2021-04-01T00:00:00Z"
        github.add(f"ada/r{number}", topics=["uml"], created_at=created_at, size=number * 1000)
    report, number = listed(atlas, "search:topic:uml created:2021-03-01..2021-03-31")
    assert (report.failed_sources, number) == ({}, 1200)


def test_a_search_that_stays_incomplete_says_so(atlas, github):
    github.commit("ada/a", {"a.png": SEQUENCE})
    github.commit("ada/b", {"b.png": CLASSES})
    for name in ("ada/a", "ada/b"):
        github.add(name, topics=["uml"])
    github.incomplete = 1000
    outcome = cli("crawl", "search:topic:uml")
    assert (outcome.status, "incomplete: GitHub held back at least 1" in outcome.err) == (1, True)
    assert atlas.stats().kept == 1

    github.incomplete = 0
    assert atlas.crawl(retry_failed=True).kept == 2
    assert "Validation Failed" in atlas.crawl("search:nonsense:1").failed_sources["search:nonsense:1"]


def test_limits_are_waited_out(atlas, github):
    names = [f"ada/r{number}" for number in range(4)]
    for name in names:
        github.add(name, stargazers_count=3)
    github.quota, github.window = {"core": 3, "search": 3}, 2
    github.next_api_answers = [(403, {"retry-after": 1}, {"message": SECONDARY}), (502, {}, "")]
    atlas.crawl(*names)
    assert [each.stars for each in atlas.sources()] == [3] * 4
    assert (github.violations, len(api_calls(github))) == ([], 6)


def test_a_spent_quota_never_stalls_the_images(atlas, github):
    for name, picture in {"ada/a": SEQUENCE, "ada/b": CLASSES, "ada/c": USE_CASES}.items():
        github.commit(name, {"a.png": picture})
    github.quota = {"core": 1}
    report = atlas.crawl("ada/a", "ada/b", "ada/c")
    assert (report.kept, report.outcome, len(api_calls(github))) == (3, "done", 1)
    assert "2 of the repositories have no metadata yet" in report.notes[0]

    github.quota = {"core": 100}
    cli("crawl", "ada/a", "ada/b", "ada/c", GITHUB_TOKEN=github.token)
    assert [each.private for each in atlas.sources()] == [False] * 3


@pytest.mark.parametrize("limited", ["next_api_answers", "next_git_answers"])
def test_a_limit_that_names_no_time_holds_for_a_minute_even_across_runs(atlas, github, limited):
    github.add("ada/shop")
    setattr(github, limited, [(403, {}, {"message": SECONDARY}) if "api" in limited else (429, {}, "")])
    waits = []

    def stop_once_it_waits(progress):
        if progress.step.startswith("Waiting for 127.0.0.1") and not waits:
            waits.append(progress.step)
            raise KeyboardInterrupt

    assert atlas.crawl("user:ada", on_progress=stop_once_it_waits).outcome == "interrupted"
    asked = len(github.hits)
    assert atlas.crawl("user:ada", max_time="2s").outcome == "out of time"
    assert len(github.hits) == asked
    with atlas.catalog.reading() as connection:
        assert connection.exec_driver_sql("SELECT max(until) FROM pauses").scalar() > time.time() + 30


def test_a_bad_token_is_tried_once(github):
    outcome = cli("crawl", "org:a", "org:b", GITHUB_TOKEN="ghp_expired")
    assert (outcome.status, len(github.hits), "refuses the token" in outcome.err) == (1, 1, True)
    assert "ghp_expired" not in outcome.err


def test_a_link_to_another_host_gets_no_token(github, serve):
    elsewhere = serve({"/next": (200, {}, b"[]")})
    github.next_api_answers = [(200, {"link": f'<{elsewhere.url}/next>; rel="next"'}, [])]
    cli("crawl", "org:a", f"{elsewhere.url}/named.png", GITHUB_TOKEN=github.token)
    assert [hit.headers.get("Authorization") for hit in elsewhere.hits if hit.path == "/next"] == [None]


@pytest.mark.parametrize("later", [["user:bob"], ["ada/shop", "bob/store"]])
def test_a_renamed_repository_counts_once(atlas, github, later):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    atlas.crawl("ada/shop")
    github.rename("ada/shop", "bob/store")
    assert atlas.crawl(*later).failed_sources == {}
    assert atlas.crawl("ada/shop").kept == 1

    assert states(atlas) == {"ada/shop": "renamed", "bob/store": "crawled"}
    (seen,) = atlas.search("store").hits[0].sightings
    assert (seen.source, "/bob/store/blob/" in seen.url, seen.gone) == (f"{github.url}/bob/store", True, False)


def test_a_private_repository_is_found_under_its_former_name(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE})
    github.add("ada/shop", private=True)
    github.rename("ada/shop", "bob/store")
    assert cli("crawl", "ada/shop", "--json", GITHUB_TOKEN=github.token).rows[0]["kept"] == 1
    assert states(atlas) == {"ada/shop": "renamed", "bob/store": "crawled"}


def test_what_a_repository_loses_stays_and_is_marked(atlas, github):
    github.commit("ada/shop", {"a.png": SEQUENCE, "b.png": CLASSES})
    atlas.crawl("ada/shop")
    github.commit("ada/shop", {"b.png": None})
    atlas.crawl("ada/shop")
    assert [atlas.show(id_of(each)).sightings[0].gone for each in (SEQUENCE, CLASSES)] == [False, True]
    github.delete("ada/shop")
    atlas.crawl("ada/shop")
    assert (states(atlas), atlas.search().total) == ({"ada/shop": "missing"}, 2)
    assert [(run.new, run.gone, run.failed) for run in atlas.runs()] == [(0, 1, 1), (0, 1, 0), (2, 0, 0)]


def test_a_sample_depends_only_on_the_seed(github, tmp_path):
    names = [f"ada/r{number}" for number in range(40)]
    for name in names:
        github.add(name)

    def sample(folder, *sources, **plan):
        with Atlas(tmp_path / folder) as atlas:
            atlas.crawl(*sources, **plan)
            return set(states(atlas))

    five = sample("a", "user:ada", sample=5, seed=1)
    assert len(five) == 5
    assert five < sample("b", *reversed(names), sample=8, seed=1)
    assert five != sample("c", "user:ada", sample=5, seed=2)


def test_until_stops_at_a_count_and_a_larger_one_goes_on(atlas, github):
    github.commit("ada/a", {"a.png": SEQUENCE})
    for number in range(150):
        github.add(f"ada/r{number}")
    github.commit("ada/z", {"z.png": CLASSES})
    github.latency = 0.2
    assert atlas.crawl("user:ada", until="sequence=1").outcome == "count reached"
    assert "ada/z" not in states(atlas)
    github.latency = 0
    assert atlas.crawl("user:ada", until=2).kept == 2
    assert sum(hit.path.startswith("/ada/a/") for hit in github.hits) == 3


def test_a_killed_harvest_redoes_little_and_ends_as_an_undisturbed_one(atlas, github, tmp_path):
    for number in range(120):
        github.add(f"ada/r{number:03}")
    for number, picture in {5: SEQUENCE, 50: CLASSES, 110: USE_CASES}.items():
        github.commit(f"ada/r{number:03}", {"a.png": picture})
    with Atlas(tmp_path / "undisturbed") as undisturbed:
        undisturbed.crawl("user:ada")
        wanted, needed = contents(undisturbed), len(github.hits)
    github.hits.clear()

    for share in (0.3, 0.7):
        with started("crawl", "user:ada") as process:
            wait_for(lambda share=share: len(github.hits) > share * needed)
            assert atlas.search().total <= 3
            kill(process)
    assert atlas.crawl("user:ada").kept == 3
    assert len(github.hits) <= needed + 2 * 20 * 3  # each kill wastes at most the repositories that were in hand
    assert contents(atlas) == wanted
    assert list(tmp_path.glob("atlas/scratch/*")) == []
