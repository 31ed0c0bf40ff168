"""One network fitted to one set of examples, through Lightning."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from lightning import Callback
from lightning.pytorch.callbacks import EMAWeightAveraging

from umlatlas.classifier.decision import Floats
from umlatlas.classifier.training import batches, networks
from umlatlas.classifier.training.examples import Example
from umlatlas.classifier.training.loop import Loop
from umlatlas.classifier.training.module import DiagramModule
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.records import OnProgress, Progress
from umlatlas.settings import Settings

_TEACHING_SIDE = 512
_AVERAGE_EVERY, _AVERAGED_SHARE = 4, 0.1


class Fitter:
    """Each `fit` starts from the recipe's weights again; features of frozen layers are shared among them."""

    def __init__(self, recipe: Recipe, labels: Sequence[str], pages: Mapping[Path, Path], settings: Settings) -> None:
        self._recipe, self._labels, self._loop = recipe, labels, Loop(settings, recipe.seed)
        self.network = networks.starting_network(recipe, labels)
        self._teachers = [networks.teacher_network(Path(file), labels) for file in recipe.teachers]

        model, self._views = self.network.model, batches.Views(pages, recipe)
        self._trained: torch.nn.Module = model
        frozen = networks.frozen_stages(model, recipe)
        if frozen and recipe.copies and not recipe.teachers and networks.is_a_chain(model, recipe.sides[0]):
            whole_base, device = recipe.strategy == "base", torch.device("cuda" if self._loop.on_gpu else "cpu")
            self._views = batches.Features(
                pages, recipe, networks.Trunk(model, frozen, whole_base, device, self._loop.is_half)
            )
            self._trained = model.get_classifier() if whole_base else networks.Tail(model, len(frozen))
            self._loop.loaders = 0
        self._start = {name: value.clone() for name, value in self._trained.state_dict().items()}

    def fit(self, taught: list[Example], held: list[Example], folder: Path | None, on_progress: OnProgress) -> None:
        """With a folder, it logs and validates there, and goes on from the checkpoint that a killed run left."""
        recipe = self._recipe
        steps = max(math.ceil(recipe.epochs * len(taught) / recipe.batch), recipe.fewest_steps)
        self._trained.load_state_dict(self._start)
        teachers = [teacher.model for teacher in self._teachers]
        self._module = DiagramModule(self._trained, teachers, recipe, steps, batches.targets_of(held, self._labels))

        callbacks: list[Callback] = []
        if recipe.average:
            decay = max(1 - _AVERAGE_EVERY / (_AVERAGED_SHARE * steps), 0)
            callbacks.append(EMAWeightAveraging(decay=decay, update_every_n_steps=_AVERAGE_EVERY if decay else 1))

        sides = [each.decision.looks[-1].side if each.decision else _TEACHING_SIDE for each in self._teachers]
        training = batches.TrainingBatches(taught, self._labels, self._views, recipe, sides)
        validation = batches.PlainBatches(held, self._views, recipe.looks[0]) if folder and held else None

        def on_step(step: int) -> None:
            on_progress(Progress(found=steps * recipe.batch, done=step * recipe.batch))

        self._loop.fit(self._module, training, steps, folder, on_step, callbacks, validation)

    def logits(self, examples: list[Example], side: int) -> Floats:
        logits = np.zeros((len(examples), len(self._labels)), np.float32)
        for rows, places in self._loop.predict(self._module, batches.PlainBatches(examples, self._views, side)):
            logits[places.numpy()] = rows.numpy()
        return logits
