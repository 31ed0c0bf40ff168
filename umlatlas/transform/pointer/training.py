"""Fitting the pointer network, in Lightning. How long that takes depends on the examples, and never on the clock."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from lightning import LightningModule
from torch import Tensor, nn
from torch.nn import functional

from umlatlas.records import OnProgress, Progress
from umlatlas.transform.fitting import fit, seeded, weights_of
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.lessons import Lesson, batch
from umlatlas.transform.pointer.network import Network, NumPy, allowed_tokens, shapes
from umlatlas.transform.storage import Weights

_CYCLE, _PATIENCE, _MOST_REVISED = 400, 2, 600
_RATE, _DECAY, _SPARSITY = 0.01, 0.05, 0.003
_ROWS_A_BATCH, _ROWS_A_NODE = 5_000, 3
_SURE = 0.1
"""An example with less loss than this has every decision right, and none in doubt."""


class Course(NamedTuple):
    codebook: Codebook
    lessons: list[Lesson]
    revise: Callable[[int, Network], Lesson]
    """Gives a lesson anew, as the network would align it."""


class _Torch:
    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def take(self, rows: Tensor, numbers: Tensor) -> Tensor:
        return rows.index_select(0, numbers)

    def bag(self, table: Tensor, numbers: Tensor) -> Tensor:
        # Faster than embedding_bag, whose gradient sorts.
        return torch.zeros(len(numbers), len(table)).scatter_(1, numbers, 1)[:, 1:] @ table[1:]

    def pool(self, rows: Tensor, groups: Tensor) -> Tensor:
        return torch.segment_reduce(rows, "max", lengths=groups.bincount(), unsafe=True)


def _initial(name: str, shape: tuple[int, ...]) -> Tensor:
    if name.startswith("bias"):
        return torch.zeros(shape)
    if name.startswith("table"):
        return torch.randn(shape).index_fill(0, torch.tensor(0), 0) * 0.1
    return torch.randn(shape) * (0.3 if name.startswith("gate") else shape[0] ** -0.5)


class _Module(LightningModule):
    def __init__(self, course: Course, seed: int, on_progress: OnProgress) -> None:
        super().__init__()
        self.weights = nn.ParameterDict({name: _initial(name, it) for name, it in shapes(course.codebook).items()})
        self._network = Network(dict(self.weights), _Torch())
        self._allowed = torch.from_numpy(allowed_tokens(course.codebook))
        self._lessons, self._revise = course.lessons, course.revise
        self._random, self._on_progress = np.random.default_rng(seed), on_progress
        self._losses = np.ones(len(course.lessons))
        self.least_doubt, self._cycles_without_gain = math.inf, 0
        self.best: Weights = {}

    def batches(self) -> Iterator[list[int]]:
        """Half of what is drawn is drawn for having been wrong."""
        while True:
            wrong = np.minimum(self._losses, 1) + 1e-6
            chances = (wrong / wrong.sum() + 1 / len(wrong)) / 2
            yield next(self._filled(self._random.choice(len(wrong), 64, p=chances).tolist()))

    def _filled(self, numbers: Sequence[int]) -> Iterator[list[int]]:
        taken, rows = [], 0
        for number in numbers:
            taken.append(number)
            rows += len(self._lessons[number].steps) + _ROWS_A_NODE * len(self._lessons[number].features)
            if rows > _ROWS_A_BATCH:
                yield taken
                taken, rows = [], 0
        if taken:
            yield taken

    def forward(self, numbers: list[int]) -> Tensor:
        """Each example's loss: that of its right source in the duel with each other candidate, and of its tokens."""
        it = Lesson(*map(torch.from_numpy, batch([self._lessons[number] for number in numbers])))
        nodes = self._network.encode(it.features, it.hearers, it.speakers, it.edge_types)
        situations, orders = self._network.situate(nodes, it.circumstances, it.anchors.T)
        scores, states = self._network.judge(nodes, situations.index_select(0, it.steps), it.candidates, it.facts)
        rights = it.right_rows[it.steps]
        margins = scores.index_select(0, rights) - scores + (orders.index_select(0, it.steps) * it.precedence).sum(1)
        duels = functional.softplus(-margins) * (rights != torch.arange(len(rights)))
        logits = self._network.tokens(states.index_select(0, it.right_rows)) + self._allowed[it.parent_tokens]
        by_step = functional.cross_entropy(logits, it.right_tokens, ignore_index=0, reduction="none")
        losses = torch.zeros(len(numbers)).index_add(0, it.examples, by_step.index_add(0, it.steps, duels))
        self._losses[numbers] = losses.detach().numpy()
        return losses

    def training_step(self, numbers: list[int]) -> Tensor:
        # Whole features are pushed to nothing. Whatever the examples do not need then cannot mislead later.
        sparse = [each for name, each in self.weights.items() if name.startswith(("table", "gate"))]
        loss: Tensor = self(numbers).mean() + _SPARSITY * sum(each.norm(dim=1).sum() for each in sparse)
        return loss

    def on_train_batch_end(self, *_: Any) -> None:
        cycle, step = divmod(self.global_step - 1, _CYCLE)
        self._on_progress(Progress(found=_CYCLE, done=step + 1, step=f"Training, round {cycle + 1}"))
        if step + 1 == _CYCLE:
            self._review()

    def _score(self, numbers: Sequence[int]) -> None:
        with torch.no_grad():
            for each in self._filled(numbers):
                self(each)

    def _review(self) -> None:
        self._score(range(len(self._lessons)))
        doubted = self._random.permutation(np.flatnonzero(self._losses > _SURE))[:_MOST_REVISED].tolist()
        network = Network(weights_of(self.weights), NumPy())
        for number in doubted:
            self._lessons[number] = self._revise(number, network)
        self._score(doubted)
        doubt = float(np.minimum(self._losses, 1).sum())
        # Slow gains far from the end are examples being learned by heart.
        is_gain = doubt < self.least_doubt * (0.9 if doubt < 0.1 * len(self._lessons) else 0.7)
        self._cycles_without_gain = 0 if is_gain else self._cycles_without_gain + 1
        if doubt < self.least_doubt:
            self.least_doubt, self.best = doubt, weights_of(self.weights)
        self.trainer.should_stop = bool(self._losses.max() < _SURE) or self._cycles_without_gain >= _PATIENCE

    def configure_optimizers(self) -> Any:
        def share(step: int) -> float:
            return min((step % _CYCLE + 1) / 20, 1.01 - step % _CYCLE / _CYCLE)

        optimizer = torch.optim.AdamW(self.parameters(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, share)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def train(course: Course, most_cycles: int, seed: int, on_progress: OnProgress) -> tuple[Weights, float, int]:
    """With about how many of the lessons are learned, and how many cycles that took."""
    with seeded(seed):
        module = _Module(course, seed, on_progress)
        fit(module, module.batches(), _CYCLE * most_cycles)
    return module.best, len(course.lessons) - module.least_doubt, module.global_step // _CYCLE
