"""Jobs that learn from examples, and those that use what was learned."""

import csv
import json
from importlib import import_module
from pathlib import Path

from benchmarks.interfaces.inputs import Inputs
from benchmarks.interfaces.rows import Row, Table
from benchmarks.made_up import made_up_diagrams
from benchmarks.transform_cases import directory, pairs
from umlatlas import impact, learning, transform
from umlatlas.classifier.training.synthetic import generate


class Examples(Inputs):
    pictures = property(lambda self: self.sized(20, 120))
    drawn = property(lambda self: self.sized(5, 50))
    models = property(lambda self: self.sized(20, 200))
    changes = property(lambda self: self.sized(300, 5000))
    requests = property(lambda self: self.sized(1, 1000))
    folder = property(lambda self: self.labelled(self.pictures, "class", "sequence"))

    def described(self) -> str:
        return (
            f"{self.pictures} pictures to train on, {self.drawn} to draw; {self.models} made-up models of 2 to 30 "
            f"elements; {self.changes:,} made-up changes, and {self.requests:,} to predict"
        )

    def prepare(self) -> object:
        return self.folder, self.pairs, self.trees, self.transformation, self.asked, self.predictor

    def _lines(self, name: str, seed: int, part=lambda pair: pair) -> Path:
        def write(file: Path) -> None:
            file.write_text(
                "".join(f"{json.dumps(part(each))}\n" for each in pairs(directory, self.models, 2, 30, seed))
            )

        return self.prepared(f"seed-{self.setup.seed}-{self.models}-{name}.jsonl", write)

    pairs = property(lambda self: self._lines("pairs", self.setup.seed))
    trees = property(lambda self: self._lines("trees", -1 - self.setup.seed, lambda pair: pair["input"]))

    @property
    def transformation(self) -> Path:
        return self.prepared("directory.npz", lambda file: transform.learn(self.pairs).save(file))

    def _history_of(self, number: int) -> Path:
        def write(file: Path) -> None:
            rows = (
                (f"{each.caption} {each.text[:200]}", f"{each.type};{each.language}")
                for each in made_up_diagrams(number)
            )
            with file.open("w", newline="", encoding="utf-8") as opened:
                csv.writer(opened).writerows([("text", "components"), *rows])

        return self.prepared(f"changes-{number}.csv", write)

    history = property(lambda self: self._history_of(self.changes))
    asked = property(lambda self: self._history_of(self.requests))

    @property
    def predictor(self) -> Path:
        return self.prepared(f"{self.history.stem}.model", lambda file: _learn_impact(self.history, file))


def _learn_impact(history: Path, file: Path) -> None:
    impact.learn(impact.read_history(history)).save(file)


def _transformed(_, inputs: Examples):
    learned = transform.load(inputs.transformation)
    return (learned.apply(json.loads(line)) for line in inputs.trees.read_text().splitlines())


def _predicted(_, inputs: Examples):
    learned = impact.ImpactModel.load(inputs.predictor)
    return (learned.predict(text) for _, text in impact.read_requests(inputs.asked))


_ROWS = (
    Row(
        "synthesize",
        "synthesize {out} --count {drawn}",
        lambda a, i: generate(i.out, i.drawn, tools=["drawing"]),
    ),
    Row(
        "train, one epoch",
        "train {folder} --out {out} --epochs 1",
        lambda a, i: learning.train(i.folder, out=i.out, epochs=1),
        before=lambda i: import_module("umlatlas.classifier.training.runs"),
    ),
    Row("transform: learn", "transform learn {pairs} -o {out}", lambda a, i: transform.learn(i.pairs).save(i.out)),
    Row("transform: apply", "transform apply {transformation} {trees}", _transformed),
    Row("impact: learn", "impact learn {history} -o {out}", lambda a, i: _learn_impact(i.history, i.out)),
    Row("impact: predict", "impact predict {predictor} --from {asked}", _predicted),
    Row(
        "impact: evaluate one method",
        "impact evaluate {history} --method blend",
        lambda a, i: impact.evaluate(impact.read_history(i.history), ["blend"]),
    ),
)
TABLE = Table("On examples", Examples, _ROWS)
