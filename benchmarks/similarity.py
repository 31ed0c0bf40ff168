"""How well search by example finds cropped copies, revisions and diagrams of one type, against the type classifier.

Usage: python -m benchmarks.similarity QUERIES.csv PAIRS.csv OTHERS.csv...

QUERIES and OTHERS have the columns path, label and author, and only their UML is used. PAIRS has path, pair and
verdict.
"""

import csv
import hashlib
import io
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
from PIL import Image

from benchmarks.measuring import timing
from umlatlas.classifier.descriptor import Describer
from umlatlas.classifier.model import Classifier
from umlatlas.classifier.runtime import SHIPPED_MODEL
from umlatlas.classifier.view import page_of, view
from umlatlas.imaging.picture import decode
from umlatlas.labels import UML

MOST_OTHERS = 4000
COPIES = {"70% of each side": (0.7, None), "70% of the area": (0.7**0.5, None), "70% of each side, JPEG 70": (0.7, 70)}


class Methods:
    names = ("descriptor", "the classifier's last hidden layer")

    def __init__(self):
        model = onnx.load(SHIPPED_MODEL)
        model.graph.output[0].CopyFrom(onnx.ValueInfoProto(name=model.graph.node[-1].input[0]))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.last_layer = onnxruntime.InferenceSession(model.SerializeToString(), options)
        self.side = Classifier(device="cpu").decision.looks[0].side
        self.describer, self.seconds = Describer(), []

    def vectors(self, picture):
        grey = np.asarray(picture)
        with timing() as cost:
            descriptor = np.frombuffer(self.describer.describe(grey), np.int8).astype(np.float32)
        self.seconds.append(cost.cpu)
        hidden = self.last_layer.run(None, {"view": view(page_of(grey), self.side, "ink")[None, None]})[0][0]
        return [each / np.linalg.norm(each) for each in (descriptor, hidden)]

    def matrices(self, pictures):
        return [np.array(each) for each in zip(*map(self.vectors, pictures), strict=True)]


def rows_of(table):
    with table.open(encoding="utf-8") as lines:
        return [row | {"path": table.parent / row["path"]} for row in csv.DictReader(lines)]


def pictures_of(rows):
    return (decode(row["path"].read_bytes()).pixels for row in rows)


def blob_of(row):
    """Git's name for the original file, which a table may give for a picture that it stores in another format."""
    data = row["path"].read_bytes()
    return row.get("blob") or hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def column(rows, name):
    return np.array([row[name] for row in rows])


def copy_of(picture, kept, quality, rng):
    scale = rng.uniform(0.5, 1.5)
    picture = picture.resize([round(side * scale) for side in picture.size], Image.Resampling.LANCZOS)
    left, top = (rng.uniform(0, 1 - kept) * side for side in picture.size)
    picture = picture.crop((left, top, left + kept * picture.width, top + kept * picture.height))
    if quality:
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
        return Image.open(jpeg)
    return picture


def report_copies(kind, copies, gallery, same_author):
    scores, own = copies @ gallery.T, np.arange(len(copies))
    ahead = scores > scores[own, own, None]
    alone, among_all, among_strangers = (
        1 - each.any(1).mean() for each in (ahead[:, : len(own)], ahead, ahead & ~same_author)
    )
    print(
        f"  {kind}: first {alone:.1%} among the queries, {among_all:.1%} among all "
        f"({(ahead.sum(1) < 10).mean():.1%} in the top 10), {among_strangers:.1%} among other authors'"
    )


def report_neighbours(gallery, labels, same_author):
    scores = np.where(same_author, -1, gallery[: len(same_author)] @ gallery.T)
    nearest = np.argsort(-scores)[:, :10]
    print(f"  the 10 nearest by other authors: {(labels[nearest] == labels[: len(scores), None]).mean():.1%} same type")
    print(f"  cosine of the nearest, percentiles 50, 95, 99: {np.percentile(scores.max(1), (50, 95, 99)).round(2)}")


def report_pairs(sides, verdicts, gallery):
    partners = sides[np.arange(len(sides)) ^ 1]
    cosines = (sides * partners).sum(1)
    ranks = 1 + (sides @ gallery.T > cosines[:, None]).sum(1)
    for verdict in np.unique(verdicts):
        chosen = verdicts == verdict
        print(
            f"  {chosen.sum() // 2} pairs, {verdict}: first {(ranks[chosen] == 1).mean():.1%}, "
            f"in the top 10 {(ranks[chosen] <= 10).mean():.1%}; "
            f"cosine, percentiles 10, 25, 50, 75, 90: {np.percentile(cosines[chosen], (10, 25, 50, 75, 90)).round(2)}"
        )


def main(query_table, pair_table, *other_tables):
    cv2.setNumThreads(1)
    methods, rng = Methods(), np.random.default_rng(0)
    queries = [row for row in rows_of(query_table) if row["label"] in UML]
    others = [row for table in other_tables for row in rows_of(table) if row["label"] in UML]
    rows = queries + [others[at] for at in rng.permutation(len(others))[:MOST_OTHERS]]
    pairs = sorted(rows_of(pair_table), key=lambda row: row["pair"])
    paired = set(map(blob_of, pairs))
    unpaired = np.array([blob_of(row) not in paired for row in rows])  # or a picture would find itself
    same_author = column(queries, "author")[:, None] == column(rows, "author")

    galleries = methods.matrices(pictures_of(rows))
    print(f"{len(queries)} queries among {len(rows)} diagrams; pairs among {unpaired.sum()}")
    print(f"describing: mean {1000 * np.mean(methods.seconds):.1f} ms, median {1000 * np.median(methods.seconds):.1f}")
    sides = methods.matrices(pictures_of(pairs))
    copies = {
        kind: methods.matrices(copy_of(picture, *how, rng) for picture in pictures_of(queries))
        for kind, how in COPIES.items()
    }
    for at, name in enumerate(methods.names):
        print(name)
        for kind, matrices in copies.items():
            report_copies(kind, matrices[at], galleries[at], same_author)
        report_neighbours(galleries[at], column(rows, "label"), same_author)
        report_pairs(sides[at], column(pairs, "verdict"), galleries[at][unpaired])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
