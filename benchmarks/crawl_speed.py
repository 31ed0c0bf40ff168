"""Times `umlatlas crawl` and the stock recipe on one folder, as whole processes, in turn.

Usage: python benchmarks/crawl_speed.py FOLDER [ROUNDS]
"""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil

# Without these, torch loses up to half its time to page faults, which would flatter us.
TORCH_MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "8000000000"}


def timed(command: list[str], environment: dict[str, str]) -> tuple[float, float]:
    """Seconds on the clock and on the processors."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - started, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def peak_megabytes(command: list[str]) -> float:
    """The resident memory of the whole process tree. Sampling takes time, so this is a run of its own."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.02)
    return peak / 1e6


def main(folder: str, rounds: int) -> None:
    with TemporaryDirectory() as scratch:

        def crawl(name: object) -> list[str]:
            return ["umlatlas", "crawl", folder, "--no-text", "--data", f"{scratch}/atlas-{name}"]

        memory = peak_megabytes(crawl("memory"))  # also warms the file cache for both
        stock_recipe = [sys.executable, str(Path(__file__).with_name("stock_recipe.py")), folder]
        ours, stock = [], []
        for number in range(rounds):
            ours.append(timed(crawl(number), {}))
            stock.append(timed([*stock_recipe, f"{scratch}/stock-{number}"], TORCH_MALLOC))
        again = timed(crawl(0), {})
    for name, runs in (("umlatlas", ours), ("stock recipe", stock), ("second crawl", [again])):
        clock, cores = [seconds for seconds, _ in runs], median(busy / seconds for seconds, busy in runs)
        print(f"{name:13}{median(clock):7.2f} s ({min(clock):.2f} to {max(clock):.2f}), {cores:.2f} cores busy")
    ratio = median(seconds for seconds, _ in stock) / median(seconds for seconds, _ in ours)
    print(f"{ratio:.2f} times as fast, in {memory:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 3)
