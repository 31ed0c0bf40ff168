"""OCR's accuracy and CPU time on one thread, beside stock RapidOCR's.

Usage: python -m benchmarks.reading FILE_OR_FOLDER...

The truth is a file's own SVG text or embedded source, which OCR does not see. Other files count for time only.
"""

import re
import sys
from pathlib import Path

import cv2
import numpy as np
from rapidocr import RapidOCR

from benchmarks.measuring import timing
from umlatlas.imaging.formats import has_image_name
from umlatlas.imaging.picture import decode
from umlatlas.reader.ocr.lines import read_lines
from umlatlas.reader.text import read_text

WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]{3,}")
NAME = re.compile(r"^[A-Z][a-z]\w{2,}$", re.MULTILINE)


def ours(data):
    return "\n".join(line.text for line in read_lines(np.asarray(decode(data).pixels)))


def stock():
    engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    return lambda data: "\n".join(engine(decode(data, "RGB").pixels).txts or ())


def measure(read, pictures):
    seconds, words, names, pairs = [], [], [], []
    for data, truth in pictures:
        with timing() as cost:
            found = set(WORD.findall(read(data)))
        seconds.append(cost.cpu)
        if wanted := set(WORD.findall(truth)):
            words.append(len(wanted & found) / len(wanted))
        if (count := len(wanted := set(NAME.findall(truth)))) > 1:
            hits = len(wanted & found)
            names.append(hits / count)
            pairs.append(hits * (hits - 1) / (count * (count - 1)))
    report = f"CPU mean {np.mean(seconds):.2f} s, median {np.median(seconds):.2f} s, most {max(seconds):.1f} s"
    shares = {"words": words, "names": names, "both of two names": pairs}
    return report + "".join(f"; {name} {np.mean(each):.1%} (n={len(each)})" for name, each in shares.items() if each)


def main(paths):
    cv2.setNumThreads(1)
    files = [file for path in map(Path, paths) for file in (path, *path.rglob("*")) if has_image_name(file.name)]
    texts = [(data, read_text(data)) for data in map(Path.read_bytes, files)]
    pictures = [(data, "" if text.method == "ocr" else text.text) for data, text in texts]
    print(f"{len(pictures)} pictures")
    for name, read in (("umlatlas", ours), ("RapidOCR", stock())):
        read(pictures[0][0])
        print(f"{name}: {measure(read, pictures)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
