"""Makes letters.npz from the pictures whose files carry their text, as SVG or as an embedded source.

Usage: python -m umlatlas.reader.ocr.learn_letters OUTPUT.npz LABELS.csv...
"""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from umlatlas.classifier.training.examples import TEST, load_examples
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.formats import read_image_file
from umlatlas.reader.ocr.letters import CONTEXT, EDGE, UNSEEN, key_of
from umlatlas.reader.text import carried_text
from umlatlas.settings import load_settings

_FEWEST_AUTHORS = 2


def _texts(tables: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for example in load_examples(tables, load_settings()):
        with suppress(UnreadableImage):
            if example.split != TEST:
                yield example.author, carried_text(read_image_file(example.path))


def learn(texts: Iterable[tuple[str, str]], output: Path) -> None:
    """From (author, text). A run of characters counts once for each author, and is smoothed as by Witten and Bell."""
    by_author: dict[str, set[str]] = defaultdict(set)
    for author, text in texts:
        for line in {EDGE + line + EDGE for line in text.splitlines()}:
            sizes = range(1, CONTEXT + 2)
            by_author[author].update(line[at : at + size] for size in sizes for at in range(len(line) - size + 1))
    counts = Counter(gram for grams in by_author.values() for gram in grams)
    totals: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for gram, count in counts.items():
        totals[gram[:-1]] += count
        kinds[gram[:-1]] += 1
    spare = {context: kinds[context] / (totals[context] + kinds[context]) for context in totals}
    chances = {"": math.exp(UNSEEN)}
    for gram in sorted(counts, key=len):
        context = gram[:-1]
        chances[gram] = (1 - spare[context]) * counts[gram] / totals[context] + spare[context] * chances[gram[1:]]
    kept = sorted((gram for gram in counts if counts[gram] >= _FEWEST_AUTHORS), key=key_of)
    values = np.log([(chances[gram], spare.get(gram, 1)) for gram in kept]).astype(np.float16)
    np.savez_compressed(output, keys=np.array([key_of(gram) for gram in kept], np.uint32), values=values)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    learn(_texts([Path(each) for each in sys.argv[2:]]), Path(sys.argv[1]))
