"""Usage: python -m umlatlas.classifier.training.quantizing MODEL.onnx OUTPUT.onnx LABELS.csv..."""

import random
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from umlatlas.atomic import write_whole
from umlatlas.classifier.training.examples import TEST, VALIDATION, load_examples
from umlatlas.classifier.training.pages import prepare_pages, read_page
from umlatlas.classifier.training.quantizing.layers import quantized
from umlatlas.classifier.view import view
from umlatlas.records import unwatched
from umlatlas.settings import load_settings

_PICTURES, _SIDE = 128, 288


def main(model: Path, output: Path, tables: Sequence[Path]) -> None:
    examples = [each for each in load_examples(tables, load_settings()) if each.split not in (VALIDATION, TEST)]
    pages, _ = prepare_pages(random.Random(0).sample(examples, min(_PICTURES, len(examples))), 1, unwatched)
    views = np.stack([view(read_page(page), _SIDE, "ink", aspect=1)[None] for page in pages.values()])
    write_whole(output, quantized(model, views).SerializeToString())


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), [Path(each) for each in sys.argv[3:]])
