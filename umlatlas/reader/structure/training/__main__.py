"""Trains the detector on generated drawings, and writes FOLDER/detector.onnx. A killed run goes on where it was.

Usage: python -m umlatlas.reader.structure.training FOLDER STEPS
"""

import sys
from pathlib import Path

import torch

from umlatlas.classifier.training.loop import Loop
from umlatlas.classifier.training.saving import write_onnx
from umlatlas.reader.structure.training.lessons import Lessons
from umlatlas.reader.structure.training.module import DetectorModule
from umlatlas.reader.structure.vocabulary import DEEPEST_STRIDE
from umlatlas.settings import load_settings


def main(folder: Path, steps: int) -> None:
    loop = Loop(load_settings(), seed=0)
    module = DetectorModule(steps)
    loop.fit(module, Lessons(), steps, folder, lambda step: print(f"\rStep {step:,}", end="", file=sys.stderr))
    probe = torch.zeros(1, 1, 8 * DEEPEST_STRIDE, 9 * DEEPEST_STRIDE)
    write_onnx(module.network, probe, {}, folder / "detector.onnx", is_any_size=True)


if __name__ == "__main__":
    if len(sys.argv) != 3 or not sys.argv[2].isdecimal():
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]))
