"""Times every command, method of `Atlas` and HTTP route on a small and a large input, and prints Markdown.

A command is timed as a whole process. Python is timed in this one, on an atlas that is open already, and HTTP against
a running `umlatlas serve`. A figure is the median of up to five turns; most commands, and any slow job, have one.
"""

import argparse
import os
import re
import signal
import sys
import traceback
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.interfaces.coverage import UNTIMED, without_a_row
from benchmarks.interfaces.inputs import Inputs, Setup
from benchmarks.interfaces.rows import Row
from benchmarks.interfaces.tables import TABLES, markdown
from benchmarks.interfaces.turns import measure
from benchmarks.measuring import timing
from tests.github import API, GitHub
from umlatlas.settings import load_settings

SIZES = ("small", "large")
_SLOW_SECONDS = 12


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("corpus", type=Path, help="real pictures with a labels.csv, as from `umlatlas corpus`")
    parser.add_argument("folder", type=Path, help="where inputs are prepared, and kept for later runs")
    parser.add_argument("rows", nargs="*", help="patterns, one of which a row's name or its table's must match")
    parser.add_argument("--seed", type=int, default=0, help="chooses the pictures, words and examples")
    parser.add_argument("--diagrams", type=int, default=50_000, help="in the large atlas")
    parser.add_argument("--size", choices=SIZES, help="only this one")
    parser.add_argument("--way", choices=("CLI", "Python", "API", "page"), action="append", help="only this interface")
    parser.add_argument("--cpu", action="store_true", help="give processor time, for a machine that is busy")
    parser.add_argument(
        "--quick", action="store_true", help=f"time a large job of over {_SLOW_SECONDS} s as a command only"
    )
    parser.add_argument("--prepare", action="store_true", help="only make the inputs")
    return parser.parse_intermixed_args()


def isolate(github: GitHub) -> None:
    """From the user's own atlas, servers and token, and from the real GitHub."""
    for name in [name for name in os.environ if name.upper().startswith("UMLATLAS_")]:
        del os.environ[name]
    os.environ.update(UMLATLAS_GITHUB_API_URL=github.url + API, GITHUB_TOKEN=github.token, UMLATLAS_DELAY="0")
    os.environ.update(no_proxy="127.0.0.1", HF_HUB_OFFLINE="1")
    assert load_settings().github_url == github.url
    assert github.url.startswith("http://127.0.0.1:")


def timed(rows: list[Row], inputs: Inputs, asked: argparse.Namespace) -> dict[tuple[str, str], float | None]:
    """None for one that failed: the other figures are still worth having."""
    seconds = {}
    for row in rows:
        for way in row.ways:
            if asked.quick and inputs.is_large and (seconds.get((row.name, "CLI")) or 0) > _SLOW_SECONDS:
                break
            try:
                cost = measure(row, way, inputs)
            except Exception:
                traceback.print_exc()
                seconds[row.name, way] = None
            else:
                seconds[row.name, way] = cost.cpu if asked.cpu else cost.seconds
                print(f"{row.name}, {way}: {cost.seconds:.3f} s, {cost.cpu:.3f} s of CPU", file=sys.stderr)
    return seconds


def main() -> None:
    asked, has_failed = arguments(), False
    if lacking := without_a_row(row for table in TABLES for row in table.rows):
        sys.exit(f"These need a row, or a reason in coverage.py: {', '.join(lacking)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    corpus, folder = asked.corpus.resolve(), asked.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with timing() as total, TemporaryDirectory(dir=folder) as host, chdir(host), closing(GitHub(Path(host))) as github:
        isolate(github)
        for table in TABLES:
            rows = [row.only(asked.way) for row in table.rows if _is_asked_for(asked.rows, table.title, row.name)]
            if not (rows := [row for row in rows if row.ways]):
                continue
            seconds, sizes = {}, {}
            for size in [asked.size] if asked.size else SIZES:
                with table.inputs(Setup(corpus, folder, asked.seed, asked.diagrams, github), size == "large") as inputs:
                    seconds[size], sizes[size] = timed([] if asked.prepare else rows, inputs, asked), inputs.described()
                has_failed |= None in seconds[size].values()
            if not asked.prepare:
                print(*markdown(table, rows, seconds, sizes), sep="\n", flush=True)
    for reason, names in UNTIMED.items():
        print(f"{', '.join(f'`{name}`' for name in names)} {reason}.")
    print(f"It all took {total.seconds:.0f} s, and {total.cpu:.0f} s of CPU.", file=sys.stderr)
    sys.exit(has_failed)


def _is_asked_for(patterns: list[str], *names: str) -> bool:
    return not patterns or any(re.search(pattern, name) for pattern in patterns for name in names)


if __name__ == "__main__":
    main()
