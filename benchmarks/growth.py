"""Whether a crawl slows down as the atlas grows.

Usage: python -m benchmarks.growth FOLDER REAL OTHERS [--sizes 10000 1000000] [--rounds 3] [--read 40] [--commands]

REAL is a folder of about 10,000 real pictures. An atlas of each size is made up from them in FOLDER, once; a million
take 9 GB. OTHERS, pictures of the same kind by other authors, is crawled into each, and removed again.
"""

import argparse
import json
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import sqlalchemy as sa

from benchmarks.grown_atlas import make_atlas
from benchmarks.measuring import UMLATLAS, megabytes_of, run
from benchmarks.search_speed import id_of
from umlatlas import Atlas
from umlatlas.catalog.fingerprints import similar_ids
from umlatlas.catalog.tables import fingerprints, groups, sightings, sources
from umlatlas.imaging.formats import has_image_name


def umlatlas(data, *words, **options):
    return run(*UMLATLAS, *words, "--data", data, **options)


def crawl(data, folder, *options):
    """Milliseconds on the clock and of CPU for each image, and the peak of all its processes in MB."""
    sizes = [0.0]
    cost = umlatlas(data, "crawl", folder, "--json", *options, meanwhile=lambda each: sizes.append(megabytes_of(each)))
    decoded = json.loads(cost.output)["decoded"]
    return 1000 * cost.seconds / decoded, 1000 * cost.cpu / decoded, max(sizes)


def crawled_sources():
    return sa.select(sources.c.id).where(sources.c.kind == "folder", sources.c.state != "removed")


def undo_crawl(data, folder):
    """As `remove` does, but the index is left to forget the words later."""
    with Atlas(data) as atlas:
        atlas.removals.add(str(folder), "", dry_run=False)
        atlas.removals.lift(str(folder))
        atlas.search(limit=0)


def crowding(data):
    with Atlas(data) as atlas, atlas.catalog.reading() as connection:
        crawled = sa.select(sightings.c.image_id).where(sightings.c.source_id.in_(crawled_sources()))
        rows = connection.execute(sa.select(fingerprints).where(fingerprints.c.image_id.in_(crawled))).mappings().all()
        own = {row["image_id"] for row in rows}
        near = [len(set(similar_ids(connection, row)) - own) for row in rows]
        sizes = sa.select(sa.func.count()).select_from(fingerprints).group_by(fingerprints.c.band_0)
        fullest = connection.scalar(sizes.order_by(sa.func.count().desc()).limit(1))
    return (
        f"a crawled hash has {np.mean(near):.2f} neighbours there on average, {np.percentile(near, 99):.0f} at p99 "
        f"and {max(near)} at most; the fullest bucket of a band holds {fullest:,}"
    )


def time_commands(data, folder):
    """On an atlas into which `folder` has been crawled."""
    with Atlas(data) as atlas, atlas.catalog.reading() as connection:
        crawled = sa.select(sightings.c.image_id).where(sightings.c.source_id.in_(crawled_sources()))
        new_id = connection.scalar(sa.select(groups.c.id).where(groups.c.id.in_(crawled), groups.c.kept))
    for words in (
        ("crawl", folder, "--no-text"),
        ("stats",),
        ("show", id_of(0)),
        ("search", "file name"),
        ("search", "--like", new_id),
        ("sources", "--failed"),
        ("label", new_id, "class"),
        ("remove", new_id),
        ("remove", "--undo", new_id),
    ):
        cost, name = umlatlas(data, *words), " ".join(str(word)[:12] for word in words)
        print(f"  {name:32}{cost.seconds:6.2f} s, {cost.cpu:6.2f} s of CPU", flush=True)


def first_few(others, number, folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for file in sorted((each for each in others.rglob("*") if has_image_name(each.name)), key=lambda each: each.name)[
        :number
    ]:
        shutil.copy(file, folder)
    return folder


def main(folder, real, others, sizes, rounds, read, commands):
    atlases = {size: folder / str(size) for size in sizes}
    for size, data in atlases.items():
        if not data.exists():
            umlatlas(folder / "real", "crawl", real, "--no-text")
            make_atlas(folder / "real", data, size)
    jobs = [("without text", others, ["--no-text"], rounds)]
    jobs += [("with text", first_few(others, read, folder / "to-read"), [], 1)] if read else []
    figures = defaultdict(list)
    for name, pictures, options, times in jobs:
        for turn in range(times):
            for size, data in atlases.items():
                try:
                    figures[name, size].append(crawl(data, pictures, *options))
                    if options and turn == times - 1:
                        print(f"{size:,}: {crowding(data)}", flush=True)
                        if commands:
                            time_commands(data, pictures)
                finally:
                    undo_crawl(data, pictures)
    for (name, size), runs in figures.items():
        clock, cpu, megabytes = map(median, zip(*runs, strict=True))
        print(f"{name:13}{size:10,} {clock:7.1f} ms an image, {cpu:7.1f} ms of CPU, {megabytes:5.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for positional in ("folder", "real", "others"):
        parser.add_argument(positional, type=lambda text: Path(text).resolve())
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--read", type=int, default=40, help="how many of OTHERS to crawl with their text")
    parser.add_argument("--commands", action="store_true", help="time the other commands too")
    main(**vars(parser.parse_args()))
