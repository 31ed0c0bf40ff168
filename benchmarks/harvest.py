"""Crawls 1,000 repositories from the stand-in for GitHub, with 50 ms of latency, in several ways.

Usage: python -m benchmarks.harvest PICTURES FOLDER [PART...]

PICTURES holds at least 1,500 images. The repositories are made in FOLDER, once. The parts are named, listed, small,
cloned and cluster; the last needs `make services`.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.repositories import make_repositories
from tests.github import API, GitHub
from tests.support import contents
from umlatlas import Atlas

REPOSITORIES = 1000


def measured(*arguments):
    """The report, and the seconds, processor seconds and peak megabytes of the whole command."""
    started, used = time.perf_counter(), {}
    process = psutil.Popen(["umlatlas", *map(str, arguments), "--no-text", "--json"], stdout=subprocess.PIPE)
    crawler = everything = 0
    with ThreadPoolExecutor() as reader:
        output = reader.submit(process.stdout.read)
        while not output.done():
            with suppress(psutil.Error):
                pythons = [each for each in (process, *process.children(True)) if "git" not in each.name()]
                sizes = [each.memory_info().rss / 1e6 for each in pythons]
                crawler, everything = max([crawler, *sizes[1:2]]), max(everything, sum(sizes))
                used |= {each.pid: sum(each.cpu_times()[:4]) for each in pythons[1:]}
            time.sleep(0.25)
    assert process.wait() == 0
    report, seconds = json.loads(output.result()), time.perf_counter() - started
    counts = {name: report[name] for name in ("seen", "kept", "failed", "downloaded", "decoded")}
    memory = f"{crawler:.0f} MB crawling and {everything:.0f} MB in all"
    return f"{seconds:.1f} s, {sum(used.values()):.0f} s of CPU, {memory}, {counts}"


def traffic(github):
    """Of the requests since the last call."""
    hits, github.hits = github.hits, []
    each = Counter(hit.path.removeprefix(f"{API}/repos").split("/")[2] for hit in hits if "/repository-" in hit.path)
    api, packs = sum(hit.path.startswith(API) for hit in hits), sum(hit.sent == b"PACK" for hit in hits)
    megabytes = sum(hit.size for hit in hits) / 1e6
    requests = f"{len(hits)} requests, at most {max(each.values())} for one, {api} to the API"
    return f"{requests}; {packs} packs; {megabytes:.0f} MB"


def named(github, names, scratch):
    (scratch / "list.txt").write_text("\n".join(names))
    for turn in ("first", "unchanged"):
        print(
            turn,
            measured("crawl", "--from", scratch / "list.txt", "--data", scratch / "named"),
            traffic(github),
            sep="\n  ",
        )
    sizes = [
        sum(file.stat().st_size for file in (scratch / "named").glob(pattern)) / 1e6
        for pattern in ("*.sqlite*", "files/*/*")
    ]
    print("  {:.1f} MB of catalog and index, {:.0f} MB of files".format(*sizes))


def listed(github, names, scratch):
    for turn in ("first", "unchanged"):
        print(turn, measured("crawl", "org:bench", "--data", scratch / "listed"), traffic(github), sep="\n  ")


def small(github, names, scratch):
    print(measured("crawl", *names[:100], "--data", scratch / "small"), traffic(github), sep="\n  ")


def cloned(github, names, scratch):
    def clone(name):
        subprocess.run(["git", "clone", "--quiet", f"{github.url}/{name}", scratch / "clones" / name], check=True)

    started = time.perf_counter()
    with ThreadPoolExecutor(8) as threads:  # as many as a crawl fetches at once
        list(threads.map(clone, names))
    print(f"cloning: {time.perf_counter() - started:.1f} s", traffic(github), sep="\n  ")
    print("then the folder:", measured("crawl", scratch / "clones", "--data", scratch / "cloned"))


def cluster(github, names, scratch):
    from tests.cluster import fresh_cluster

    if not (scratch / "listed").exists():
        measured("crawl", "org:bench", "--data", scratch / "listed")
    alone, github.hits = contents(Atlas(scratch / "listed")), []
    with fresh_cluster() as variables:
        os.environ.update(variables)
        with Atlas(scratch / "viewer") as atlas:
            commands = [["umlatlas", "worker", "--workers", "1", "--data", scratch / name] for name in "ab"]
            workers = [subprocess.Popen(command, start_new_session=True) for command in commands]
            atlas.enqueue("org:bench", text=False)
            while atlas.runs(1)[0].visited < len(names) / 2:
                time.sleep(1)
            os.killpg(workers[0].pid, signal.SIGKILL)
            while (run := atlas.runs(1)[0]).outcome == "queued":
                time.sleep(1)
            workers[1].terminate()
            print(run, traffic(github), f"the same atlas as one process: {contents(atlas) == alone}", sep="\n  ")
            [worker.wait() for worker in workers]
        for name in variables:
            del os.environ[name]


def main(pictures, folder, *parts):
    github = GitHub(Path(folder), latency=0.05)
    names = [f"bench/repository-{each}" for each in range(REPOSITORIES)]
    if not (github.root / "bench").exists():
        make_repositories(github, names, pictures)
    for name in names:
        github.add(name, license="MIT")
    os.environ.update(UMLATLAS_GITHUB_API_URL=github.url + API, GITHUB_TOKEN=github.token, no_proxy="127.0.0.1")
    with TemporaryDirectory(dir=folder) as scratch:
        for part in (small, named, listed, cloned, cluster):
            if not parts or part.__name__ in parts:
                print(f"== {part.__name__}", flush=True)
                github.hits = []
                part(github, names, Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
