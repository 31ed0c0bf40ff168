"""Times `umlatlas crawl` and its alternatives on one folder, as whole processes, in turn.

Usage: python -m benchmarks.crawl_speed FOLDER [--rounds N] [--img2dataset PROGRAM]

img2dataset pins old libraries, so install it in an environment of its own.
"""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread

from benchmarks.measuring import UMLATLAS, Cost, peak_megabytes, run
from umlatlas.imaging.formats import has_image_name

# Without these, torch loses up to half its time to page faults, which would flatter us.
TORCH_MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000"}
BARE_DECODING = """
import multiprocessing, sys
from PIL import Image
def decode(file):
    Image.open(file).load()
multiprocessing.get_context("fork").Pool().map(decode, sys.argv[1:], 8)
"""
RATIOS = (
    ("stock recipe", "crawl"),
    ("bare decoding", "crawl"),
    ("bare decoding", "crawl over HTTP"),
    ("img2dataset", "crawl over HTTP"),
)


class Files(SimpleHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024


@contextmanager
def served(files: list[Path], site: Path) -> Iterator[list[str]]:
    """The address of a page that shows them all, and then theirs."""
    site.mkdir()
    names = [f"{number}{file.suffix}" for number, file in enumerate(files)]
    for name, file in zip(names, files, strict=True):
        (site / name).symlink_to(file.resolve())
    (site / "index.html").write_text("".join(f'<img src="{name}">' for name in names), "utf-8")
    with Server(("127.0.0.1", 0), partial(Files, directory=site)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield [f"http://127.0.0.1:{server.server_port}/{name}" for name in ("", *names)]
        server.shutdown()


def crawl(source: object, atlas: Path, expected: int) -> Cost:
    cost = run(*UMLATLAS, "crawl", source, "--no-text", "--json", "--data", atlas)
    assert json.loads(cost.output.splitlines()[-1])["seen"] == expected, cost.output
    return cost


def img2dataset(program: str, urls: Path, folder: Path, expected: int) -> Cost:
    options = ["--processes_count", os.cpu_count(), "--thread_count", 16, "--number_sample_per_shard", 100]
    cost = run(program, urls, "--output_folder", folder, *options, environment={"NO_ALBUMENTATIONS_UPDATE": "1"})
    assert len(list(folder.rglob("*.jpg"))) > 0.95 * expected, cost.output
    return cost


def main(folder: Path, rounds: int, img2dataset_program: str | None) -> None:
    files = sorted(file for file in folder.rglob("*") if has_image_name(file.name))
    rasters = [file for file in files if file.suffix.lower() != ".svg"]  # no alternative opens the others
    with TemporaryDirectory() as name, served(rasters, (scratch := Path(name)) / "site") as (page, *urls):
        (listed := scratch / "urls.txt").write_text("\n".join(urls), "utf-8")
        stock_recipe = [sys.executable, Path(__file__).with_name("stock_recipe.py"), folder]
        contenders: dict[str, Callable[[Path], Cost]] = {
            "crawl": lambda at: crawl(folder, at / "atlas", len(files)),
            "the same again": lambda at: crawl(folder, at / "atlas", len(files)),
            "stock recipe": lambda at: run(*stock_recipe, at / "stock", environment=TORCH_MALLOC),
            "bare decoding": lambda _: run(sys.executable, "-c", BARE_DECODING, *rasters),
            "crawl over HTTP": lambda at: crawl(page, at / "site-atlas", len(rasters)),
        }
        if img2dataset_program:
            contenders["img2dataset"] = lambda at: img2dataset(img2dataset_program, listed, at / "shards", len(rasters))
        memory = peak_megabytes(*UMLATLAS, "crawl", folder, "--no-text", "--data", scratch / "atlas")  # warms the cache
        costs = defaultdict(list)
        for number in range(rounds):
            for contender, timed in contenders.items():
                costs[contender].append(timed(scratch / str(number)))
    seconds = {contender: median(each.seconds for each in runs) for contender, runs in costs.items()}
    for contender, runs in costs.items():
        clock, cores = [each.seconds for each in runs], median(each.cpu / each.seconds for each in runs)
        print(
            f"{contender:16}{seconds[contender]:7.2f} s ({min(clock):.2f} to {max(clock):.2f}), {cores:.2f} cores busy"
        )
    for other, ours in RATIOS:
        if other in seconds:
            print(f"{other} / {ours}: {seconds[other] / seconds[ours]:.2f}")
    print(f"The crawl's processes together peak at {memory:.0f} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--img2dataset", metavar="PROGRAM")
    given = parser.parse_args()
    main(given.folder, given.rounds, given.img2dataset)
