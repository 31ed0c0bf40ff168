"""How well a crawl tells copies from revisions.

python -m benchmarks.duplicates copies FOLDER   makes four copies of each picture, and counts those that are caught
python -m benchmarks.duplicates pairs FOLDER    reads labels.csv (path, pair, verdict), and counts the pairs merged
"""

import csv
import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from umlatlas import Atlas
from umlatlas.imaging.formats import has_image_name
from umlatlas.imaging.picture import decode

Pair = tuple[str, Path, Path]


def copies(folder: Path, scratch: Path) -> Iterator[Pair]:
    for number, file in enumerate(sorted(each for each in folder.rglob("*") if has_image_name(each.name))):
        picture = decode(file.read_bytes(), "RGB").pixels
        half = picture.resize((picture.width // 2, picture.height // 2), Image.Resampling.LANCZOS)
        clear = picture.convert("RGBA")
        clear.putalpha(Image.fromarray(np.asarray(picture).min(axis=2) < 255))
        other = ("webp", "gif", "tiff", "bmp")[number % 4]
        for kind, copy, name, options in (
            ("half size", half, "half.png", {"compress_level": 1}),
            ("JPEG quality 70", picture, "jpeg.jpg", {"quality": 70}),
            ("another format", picture, f"other.{other}", {"method": 0} if other == "webp" else {}),
            ("transparent for white", clear, "clear.png", {"compress_level": 1}),
        ):
            copy.save(scratch / f"{number}-{name}", **options)
            yield kind, file, scratch / f"{number}-{name}"


def pairs(folder: Path, _: Path) -> Iterator[Pair]:
    sides = defaultdict(list)
    with (folder / "labels.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            sides[row["pair"], row["verdict"]].append(folder / row["path"])
    return ((verdict, first, second) for (_, verdict), (first, second) in sides.items())


def main(job: str, folder: Path) -> None:
    with TemporaryDirectory() as made, TemporaryDirectory() as data, Atlas(data) as atlas:
        listed = list({"copies": copies, "pairs": pairs}[job](folder, Path(made)))
        print(atlas.crawl(folder, made))
        merged = Counter[str]()
        for kind, *files in listed:
            merged[kind] += len({atlas.show(hashlib.sha256(file.read_bytes()).hexdigest()).id for file in files}) == 1
    for kind, total in Counter(kind for kind, *_ in listed).items():
        print(f"{kind:22} {merged[kind]:4} of {total:4} merged ({merged[kind] / total:.1%})")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
