"""Times `umlatlas export` against `cp -r` of the same files, and notes its peak memory.

Usage: python -m benchmarks.export_speed FOLDER DIAGRAMS [KILOBYTES [FORMAT...]]

An atlas of made-up diagrams is made in FOLDER, once, with files of that size. One in ten is a revision of another.
A FOLDER in memory, such as one in /dev/shm, is the hardest case, since copying is quickest there.
"""

import shutil
import sys
from pathlib import Path
from statistics import median

import sqlalchemy as sa

from benchmarks.measuring import UMLATLAS, run
from benchmarks.search_speed import id_of, make_catalog
from umlatlas import Atlas
from umlatlas.catalog.tables import kinships, readings

ROUNDS = 3
PICTURE = (Path(__file__).parent.parent / "examples/shop/order-classes.png").read_bytes()


def make_atlas(folder, size, kilobytes):
    with Atlas(folder) as atlas:
        make_catalog(atlas, size)
        pairs = (sorted((id_of(number), id_of(number + 1))) for number in range(0, size - 1, 10))
        with atlas.catalog.writing() as connection:
            connection.execute(sa.insert(kinships), [{"image_id": a, "other_id": b, "likeness": 0.9} for a, b in pairs])
            connection.execute(sa.update(readings).values(related=True))  # as a crawl leaves them
        for number in range(size):
            (file := Path(atlas.catalog.files.path(id_of(number), "png"))).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(PICTURE.ljust(1000 * kilobytes, b"\0")[: 1000 * kilobytes])
        atlas.reindex()


def measured(command, out):
    cost = run(*command)
    shutil.rmtree(out)
    return cost.seconds, cost.cpu, cost.megabytes


def main(folder, size, kilobytes="50", *formats):
    data, out = Path(folder, "atlas"), Path(folder, "out")
    if not data.exists():  # by another process, since a child's peak starts from its parent's size
        making = f"from benchmarks.export_speed import *; make_atlas({str(data)!r}, {int(size)}, {int(kilobytes)})"
        run(sys.executable, "-c", making)
    commands = {"cp -r": ["cp", "-r", data / "files", out]}
    for name in formats or ("imagefolder", "parquet", "webdataset", "manifest"):
        commands[name] = [*UMLATLAS, "export", out, "--data", data, "--format", name]
    rounds = [{name: measured(command, out) for name, command in commands.items()} for _ in range(ROUNDS)]
    copying = median(each["cp -r"][0] for each in rounds)
    for name in commands:
        seconds, cpu, peak = map(median, zip(*(each[name] for each in rounds), strict=True))
        print(
            f"{name:12} {seconds:6.1f} s, {copying / seconds:.2f} of the speed of cp; {cpu:.1f} s of CPU, {peak:.0f} MB"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
