"""How many pairs of each verdict share a family, before the text is read and after.

Usage: python -m benchmarks.families PAIRS.csv

The table has the columns path, pair and verdict, and lies in the folder of its pictures.
"""

import csv
import hashlib
import sys
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from umlatlas import Atlas
from umlatlas.labels import NOT_UML


def report(atlas, table, out):
    atlas.export(out, format="manifest", split="none")
    with (out / "manifest.csv").open(newline="") as manifest, table.open(newline="") as listed:
        families, pairs = {row["sha256"]: row["family"] for row in csv.DictReader(manifest)}, defaultdict(set)
        for row in csv.DictReader(listed):
            shown = atlas.show(hashlib.sha256((table.parent / row["path"]).read_bytes()).hexdigest())
            pairs[row["verdict"], row["pair"]].add(families.get(shown.id, shown.id))
    totals = Counter(verdict for verdict, _ in pairs)
    together = Counter(verdict for (verdict, _), found in pairs.items() if len(found) == 1)
    print(f"{out.name}:", *(f"{verdict} {together[verdict]} of {total};" for verdict, total in totals.items()), end=" ")
    print(f"the largest family has {max(Counter(families.values()).values())}")


def main(table):
    with TemporaryDirectory() as scratch, Atlas(Path(scratch, "atlas"), keep=NOT_UML) as atlas:
        atlas.crawl(Path(table).parent, text=False)
        report(atlas, Path(table), Path(scratch, "without text"))
        atlas.read()
        report(atlas, Path(table), Path(scratch, "with text"))


if __name__ == "__main__":
    main(*sys.argv[1:])
