"""An evaluation as files: the figures, a confusion matrix, and a page of the worst errors."""

import base64
import io
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from umlatlas.atomic import write_whole
from umlatlas.classifier.training.scores import Answer, labels_in
from umlatlas.imaging.formats import printable, read_image_file
from umlatlas.imaging.picture import decode
from umlatlas.labels import NOT_UML
from umlatlas.records import Evaluation

_MOST_ERRORS = 120
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Worst errors</title>
<style>
body {{ font: 15px system-ui, sans-serif; margin: 2rem }}
main {{ display: grid; gap: 1.5rem; grid-template-columns: repeat(auto-fill, minmax(20rem, 1fr)) }}
figure {{ margin: 0; overflow-wrap: anywhere }}
img {{ width: 100%; height: 16rem; object-fit: contain; border: 1px solid #ccc }}
</style>
<h1>Worst errors</h1>
<p>{shown} of {wrong} errors in {total} pictures, the most confident first; mix-ups among pictures that are not UML
come last. A confident error is often a wrong label.</p>
<main>{figures}</main>
"""


def write_report(folder: Path, evaluation: Evaluation, answers: Sequence[Answer]) -> None:
    write_whole(folder / "figures.json", json.dumps(asdict(evaluation), indent=2).encode())
    write_whole(folder / "confusion.png", _confusion_plot(answers))
    write_whole(folder / "errors.html", _errors_page(answers).encode())


def _confusion_plot(answers: Sequence[Answer]) -> bytes:
    labels, pairs = labels_in(answers), Counter((each.example.label, each.label) for each in answers)
    counts = np.array([[pairs[wanted, given] for given in labels] for wanted in labels])
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    figure = Figure(figsize=(inches := 3 + 0.33 * len(labels), inches), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(labels)), labels, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="the model's answer", ylabel="label")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, size=8)
    figure.savefig(png := io.BytesIO(), format="png", dpi=110)
    return png.getvalue()


def _errors_page(answers: Sequence[Answer]) -> str:
    wrong = [each for each in answers if not each.is_right]
    wrong.sort(key=lambda each: (each.label in NOT_UML and each.example.label in NOT_UML, -each.confidence))
    figures = [_figure(each) for each in wrong[:_MOST_ERRORS]]
    return _PAGE.format(shown=len(figures), wrong=len(wrong), total=len(answers), figures="\n".join(figures))


def _figure(answer: Answer) -> str:
    path = answer.example.path
    preview = decode(read_image_file(path), "RGB").pixels
    preview.thumbnail((640, 512))
    preview.save(jpeg := io.BytesIO(), "JPEG", quality=80)
    caption = escape(f"{answer.example.label}, taken for {answer.label} ({answer.confidence:.2f})")
    return (
        f'<figure><img alt="{caption}" src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}">'
        f"<figcaption><b>{caption}</b><br>{escape(printable(path))}</figcaption></figure>"
    )
