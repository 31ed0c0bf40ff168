"""One network fitted to one set of examples, through Lightning."""

import ctypes
import logging
import math
import platform
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import EMAWeightAveraging
from lightning.pytorch.loggers import CSVLogger
from torch.utils.data import DataLoader

from umlatlas.classifier.decision import Floats
from umlatlas.classifier.training import batches, networks
from umlatlas.classifier.training.examples import Example
from umlatlas.classifier.training.module import DiagramModule
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.errors import UsageError
from umlatlas.records import OnProgress, Progress
from umlatlas.settings import Settings

CHECKPOINT = "resume.ckpt"
_VALIDATIONS = 3
_TEACHING_SIDE = 512
_SECONDS_BETWEEN_CHECKPOINTS = 60
_AVERAGE_EVERY, _AVERAGED_SHARE = 4, 0.1

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="lightning")


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the system and faults it in again, which can halve the speed."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(most_mappings, 0)


class _Reporter(Callback):
    def __init__(self, batch: int, on_progress: OnProgress) -> None:
        self._batch, self._on_progress = batch, on_progress

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        self._on_progress(Progress(found=trainer.max_steps * self._batch, done=trainer.global_step * self._batch))


class _Checkpoints(Callback):
    """Every minute, or every tenth of a short run. A kill during the write leaves the one before."""

    def __init__(self, file: Path) -> None:
        self._file, self._saved = file, time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        is_due = time.monotonic() - self._saved > _SECONDS_BETWEEN_CHECKPOINTS
        if is_due or trainer.global_step % max(trainer.max_steps // 10, 1) == 0:
            trainer.save_checkpoint(scratch := self._file.with_suffix(".partial"))
            scratch.replace(self._file)
            self._saved = time.monotonic()


class Fitter:
    """Each `fit` starts from the recipe's weights again; features of frozen layers are shared among them."""

    def __init__(self, recipe: Recipe, labels: Sequence[str], pages: Mapping[Path, Path], settings: Settings) -> None:
        if settings.device == "cuda" and not torch.cuda.is_available():
            raise UsageError("torch finds no CUDA device. Use --device cpu.")
        self._on_gpu = settings.device != "cpu" and torch.cuda.is_available()
        self._is_half = torch.cuda.is_bf16_supported() if self._on_gpu else torch.cpu._is_avx512_bf16_supported()
        self._recipe, self._labels = recipe, labels
        torch.set_num_threads(settings.workers)
        cv2.setNumThreads(1)
        _reuse_freed_memory()
        torch.manual_seed(recipe.seed)
        self.network = networks.starting_network(recipe, labels)
        self._teachers = [networks.teacher_network(Path(file), labels) for file in recipe.teachers]

        model, self._views = self.network.model, batches.Views(pages, recipe)
        self._trained: torch.nn.Module = model
        # A GPU needs every core to feed it; on a CPU the same cores train.
        self._loaders = settings.workers - 1 if self._on_gpu else settings.workers // 4
        frozen = networks.frozen_stages(model, recipe)
        if frozen and recipe.copies and not recipe.teachers and networks.is_a_chain(model, recipe.sides[0]):
            whole_base, device = recipe.strategy == "base", torch.device("cuda" if self._on_gpu else "cpu")
            self._views = batches.Features(
                pages, recipe, networks.Trunk(model, frozen, whole_base, device, self._is_half)
            )
            self._trained = model.get_classifier() if whole_base else networks.Tail(model, len(frozen))
            self._loaders = 0
        self._start = {name: value.clone() for name, value in self._trained.state_dict().items()}

    def fit(self, taught: list[Example], held: list[Example], folder: Path | None, on_progress: OnProgress) -> None:
        """With a folder, it logs and validates there, and goes on from the checkpoint that a killed run left."""
        recipe = self._recipe
        steps = max(math.ceil(recipe.epochs * len(taught) / recipe.batch), recipe.fewest_steps)
        self._trained.load_state_dict(self._start)
        teachers = [teacher.model for teacher in self._teachers]
        self._module = DiagramModule(self._trained, teachers, recipe, steps, batches.targets_of(held, self._labels))

        callbacks: list[Callback] = [_Reporter(recipe.batch, on_progress)]
        if recipe.average:
            decay = max(1 - _AVERAGE_EVERY / (_AVERAGED_SHARE * steps), 0)
            callbacks.append(EMAWeightAveraging(decay=decay, update_every_n_steps=_AVERAGE_EVERY if decay else 1))
        if folder:
            callbacks.append(_Checkpoints(folder / CHECKPOINT))
        resumed = folder / CHECKPOINT if folder and (folder / CHECKPOINT).exists() else None
        first_step = torch.load(resumed, "cpu", weights_only=True)["global_step"] if resumed else 0

        sides = [each.decision.looks[-1].side if each.decision else _TEACHING_SIDE for each in self._teachers]
        training = batches.TrainingBatches(taught, self._labels, self._views, recipe, sides)
        validation = batches.PlainBatches(held, self._views, recipe.looks[0]) if folder and held else None
        self._trainer(
            max_steps=steps,
            callbacks=callbacks,
            logger=CSVLogger(folder, "logs") if folder else False,
            log_every_n_steps=min(20, steps),
            val_check_interval=max(steps // _VALIDATIONS, 1),
            check_val_every_n_epoch=None,
            limit_val_batches=None if validation else 0,
            num_sanity_val_steps=0,
            gradient_clip_val=2,
        ).fit(
            self._module,
            self._loader(training, batches.StepsFrom(first_step)),
            self._loader(validation) if validation else None,
            ckpt_path=resumed,
            weights_only=True,
        )

    def logits(self, examples: list[Example], side: int) -> Floats:
        loader = self._loader(batches.PlainBatches(examples, self._views, side))
        answers: Any = self._trainer(logger=False, inference_mode=False).predict(self._module, loader)
        logits = np.zeros((len(examples), len(self._labels)), np.float32)
        for rows, places in answers:
            logits[places.numpy()] = rows.numpy()
        return logits

    def _trainer(self, **options: Any) -> Trainer:
        return Trainer(
            accelerator="cuda" if self._on_gpu else "cpu",
            devices=1,
            precision="bf16-mixed" if self._is_half else "16-mixed" if self._on_gpu else "32-true",
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            **options,
        )

    def _loader(
        self, dataset: torch.utils.data.Dataset[Any], order: batches.StepsFrom | None = None
    ) -> DataLoader[Any]:
        return DataLoader(dataset, None, sampler=order, num_workers=self._loaders, pin_memory=self._on_gpu)
