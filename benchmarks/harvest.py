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
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import UMLATLAS, run, timing
from benchmarks.repositories import make_repositories
from tests.github import API, GitHub
from tests.support import contents
from umlatlas import Atlas

REPOSITORIES = 1000


def measured(*arguments):
    """The report, and the seconds, processor seconds and peak megabytes of the whole command, without git's memory."""
    samples = [[0, 0]]

    def sample(process):
        pythons = (each for each in (process, *process.children(recursive=True)) if "git" not in each.name())
        samples.append([each.memory_info().rss / 1e6 for each in pythons])

    cost = run(*UMLATLAS, *arguments, "--no-text", "--json", meanwhile=sample)
    counts = {name: json.loads(cost.output)[name] for name in ("seen", "kept", "failed", "downloaded", "decoded")}
    memory = f"{max(sum(each[1:2]) for each in samples):.0f} MB crawling and {max(map(sum, samples)):.0f} MB in all"
    return f"{cost.seconds:.1f} s, {cost.cpu:.0f} s of CPU, {memory}, {counts}"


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

    with timing() as cost, ThreadPoolExecutor(8) as threads:  # as many as a crawl fetches at once
        list(threads.map(clone, names))
    print(f"cloning: {cost.seconds:.1f} s", traffic(github), sep="\n  ")
    print("then the folder:", measured("crawl", scratch / "clones", "--data", scratch / "cloned"))


def cluster(github, names, scratch):
    from tests.cluster import fresh_cluster

    if not (scratch / "listed").exists():
        measured("crawl", "org:bench", "--data", scratch / "listed")
    alone, github.hits = contents(Atlas(scratch / "listed")), []
    with fresh_cluster() as variables:
        os.environ.update(variables)
        with Atlas(scratch / "viewer") as atlas:
            commands = [[*UMLATLAS, "worker", "--workers", "1", "--data", scratch / name] for name in "ab"]
            workers = [subprocess.Popen(command, start_new_session=True) for command in commands]
            atlas.enqueue("org:bench", text=False)
            while atlas.runs(1)[0].visited < len(names) / 2:
                time.sleep(1)
            os.killpg(workers[0].pid, signal.SIGKILL)
            while (latest := atlas.runs(1)[0]).outcome == "queued":
                time.sleep(1)
            workers[1].terminate()
            print(latest, traffic(github), f"the same atlas as one process: {contents(atlas) == alone}", sep="\n  ")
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
