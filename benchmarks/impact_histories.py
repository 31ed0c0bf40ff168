"""Cuts a history for the impact benchmarks from a clone: the newest changes to the busiest parts of one package.

Usage: python -m benchmarks.impact_histories REPO OUT.csv FOLDER...

Give each folder that the package has lain in, or `.` for the whole repository. Unlike `impact learn REPO`, this follows
no renames and keeps the components that were deleted, so that nothing from later is known.
"""

import csv
import re
import sys
from collections import Counter
from pathlib import Path

from umlatlas.impact.commits import Repository

CHANGES, COMPONENTS, WIDEST = 3000, 32, 8
SHORTEST, LONGEST = 20, 400
CODE = re.compile(r"(?!(.*/)?tests?/|__init__\.).*\.(py|cpp|h|java|go)")


def components(paths, folders):
    prefixes = ["" if folder == "." else f"{folder}/" for folder in folders]
    inside = (path.removeprefix(prefix) for path in paths for prefix in prefixes if path.startswith(prefix))
    return {re.split("[/.]", path)[0] for path in inside if CODE.fullmatch(path)} - {""}


def main(repository, output, *folders):
    changes = [
        (commit, touched)
        for commit in Repository(Path(repository)).commits(30_000)
        if 0 < len(touched := components(commit.paths, folders)) <= WIDEST and len(commit.message) >= SHORTEST
    ][:CHANGES]
    busiest = set(dict(Counter(name for _, touched in changes for name in sorted(touched)).most_common(COMPONENTS)))
    with Path(output).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["date", "text", "components"])
        for commit, touched in reversed(changes):
            if touched & busiest:
                writer.writerow([commit.date, commit.message[:LONGEST], ";".join(sorted(touched & busiest))])


if __name__ == "__main__":
    main(*sys.argv[1:])
