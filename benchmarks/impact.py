"""Compares the methods of `impact` on several histories, or times the commands.

Usage: python -m benchmarks.impact compare HISTORY.csv...
       python -m benchmarks.impact time HISTORY.csv [METHOD...]

`time` also runs the default method on ten times the history, with the letters of each copy shuffled so that it brings
words of its own.
"""

import csv
import random
import string
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import UMLATLAS, run
from umlatlas import impact
from umlatlas.impact.learning import ENCODINGS


def compare(*files):
    for file in files:
        for result in impact.evaluate(impact.read_history(file), encodings=ENCODINGS):
            rates = f"{result.by_rank.missing_rate:.3f} by rank, {result.by_threshold.missing_rate:.3f} by threshold"
            print(f"{Path(file).stem:12}{result.name:17}missing {rates}", flush=True)


def cost(*arguments):
    used = run(*UMLATLAS, "impact", *arguments)
    return f"{arguments[0]} {used.seconds:.2f} s ({used.cpu:.2f} s of CPU, {used.megabytes:.0f} MB)"


def write_tenfold(changes, file):
    dice, letters = random.Random(0), string.ascii_lowercase
    with file.open("w", newline="", encoding="utf-8") as opened:
        writer = csv.writer(opened)
        writer.writerow(["text", "components"])
        for cipher in [*("".join(dice.sample(letters, len(letters))) for _ in range(9)), letters]:
            table = str.maketrans(letters, cipher)
            writer.writerows([change.text.translate(table), ";".join(change.components)] for change in changes)


def time_commands(file, *methods):
    changes = impact.read_history(file)
    with tempfile.TemporaryDirectory() as scratch:
        model, tenfold = Path(scratch, "model"), Path(scratch, "tenfold.csv")
        write_tenfold(changes, tenfold)
        for method, history, times in [
            ("blend", file, 1),
            ("blend", tenfold, 10),
            *((each, file, 1) for each in methods),
        ]:
            learning = cost("learn", history, "-o", model, "--method", method)
            predicting = cost("predict", model, changes[-1].text)
            size = f"{model.stat().st_size / 2**20:.1f} MB"
            print(f"{method}, {times * len(changes):,} changes: {learning}, {predicting}, model {size}", flush=True)


if __name__ == "__main__":
    {"compare": compare, "time": time_commands}[sys.argv[1]](*sys.argv[2:])
