"""How often two class names find their diagram among the first three, and what reading costs.

Usage: python -m benchmarks.finding_classes TRUTH OTHERS ATLAS

TRUTH holds class diagrams, each with its model in a .json file. OTHERS is a folder of further pictures.
"""

import hashlib
import json
import random
import sys
from itertools import combinations
from pathlib import Path

from benchmarks.measuring import timing
from umlatlas import Atlas

PAIRS = 20


def main(truth, others, folder):
    with Atlas(folder) as atlas:
        atlas.crawl(truth, others, text=False)
        with timing() as cost:
            read = atlas.read().read
        if read:
            print(f"read {read} diagrams at {cost.seconds / read:.2f} s each")
        shares, kept_shares = [], []
        for answer in sorted(Path(truth).glob("*.json")):
            model = json.loads(answer.read_text())
            if model["hand"]:
                continue
            picture = next(file for file in answer.parent.glob(f"{answer.stem}.*") if file != answer)
            diagram = atlas.show(hashlib.sha256(picture.read_bytes()).hexdigest())
            pairs = list(combinations([each["name"] for each in model["classes"]], 2))
            pairs = random.Random(0).sample(pairs, min(PAIRS, len(pairs)))
            found = [diagram.id in [hit.id for hit in atlas.search(" ".join(pair), limit=3).hits] for pair in pairs]
            shares.append(sum(found) / len(found))
            kept_shares += shares[-1:] * diagram.kept
    for name, each in (("tool-drawn diagrams", shares), ("that the classifier kept", kept_shares)):
        print(f"{len(each)} {name}: {sum(each) / len(each):.3f} in the first three")


if __name__ == "__main__":
    main(*sys.argv[1:])
