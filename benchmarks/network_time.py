"""Milliseconds that the classifier takes for a decoded picture on one core, every look included.

Usage: python -m benchmarks.network_time FOLDER
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measuring import timing
from umlatlas.classifier.model import Classifier
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.formats import has_image_name
from umlatlas.imaging.picture import decode


def main(folder):
    cv2.setNumThreads(1)
    classifier, times = Classifier(device="cpu"), []
    for file in sorted(file for file in Path(folder).rglob("*") if has_image_name(file.name)):
        picture = decode(data := file.read_bytes())
        grey = np.asarray(picture.pixels)
        with timing() as cost:
            classifier.classify(grey, lambda data=data, picture=picture: embedded_source(data, picture.format))
        times.append(1000 * cost.seconds)
    print(f"{len(times)} pictures: mean {np.mean(times):.1f} ms, median {np.median(times):.1f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
