"""Training pictures, decoded once and kept as small grey files, so that memory does not grow with the corpus."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from umlatlas.atomic import write_whole
from umlatlas.classifier.training.examples import Example
from umlatlas.classifier.view import WORKING_SIDE, page_of
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.formats import read_image_file
from umlatlas.imaging.picture import Grey, decode, fitted
from umlatlas.records import Failure, OnProgress, Progress
from umlatlas.settings import cache_folder

_LAYOUT = 1
"""Raise this when `decode` or `page_of` gives other pixels."""


def read_page(file: Path) -> Grey:
    return np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))


@lru_cache(maxsize=4096)
def read_small_page(file: Path, longest_side: int) -> Grey:
    """For networks so small that reading a page would take longer than training on it."""
    return fitted(read_page(file), longest_side)


def prepare_pages(
    examples: Sequence[Example], threads: int, on_progress: OnProgress
) -> tuple[dict[Path, Path], list[Failure]]:
    """The page file for each picture that can be read, and the reason for each that cannot."""
    pages, failures, progress = {}, [], Progress(found=len(examples), step="Decoding")
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(threads) as pool:
        for example, page in zip(examples, pool.map(_prepared, (each.path for each in examples)), strict=True):
            if isinstance(page, Path):
                pages[example.path] = page
            else:
                failures.append(page)
            progress.done += 1
            on_progress(progress)
    return pages, failures


def _prepared(picture: Path) -> Path | Failure:
    try:
        data = read_image_file(picture)
        file = cache_folder(f"pages-{_LAYOUT}") / f"{hashlib.sha256(data).hexdigest()[:32]}.png"
        if not file.exists():
            page = fitted(page_of(decode(data).array), WORKING_SIDE)
            write_whole(file, cv2.imencode(".png", page)[1].tobytes())
    except UnreadableImage as error:
        return Failure(str(picture), str(error))
    return file
