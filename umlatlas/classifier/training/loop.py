"""Lightning's Trainer as every network here uses it: on the best device, resumable after a kill."""

import ctypes
import itertools
import logging
import platform
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cv2
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.loggers import CSVLogger
from torch.utils.data import DataLoader, Dataset, Sampler

from umlatlas.errors import UsageError
from umlatlas.settings import Settings

CHECKPOINT = "resume.ckpt"
_VALIDATIONS = 3
_SECONDS_BETWEEN_CHECKPOINTS = 60

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", module="lightning")


def quiet_trainer(**options: Any) -> Trainer:
    """On one device. It prints and saves nothing."""
    return Trainer(
        devices=1, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False, **options
    )


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the system and faults it in again, which can halve the speed."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, most_mappings = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(most_mappings, 0)


class _StepsFrom(Sampler[int]):
    def __init__(self, first: int) -> None:
        self._first = first

    def __iter__(self) -> Iterator[int]:
        return itertools.count(self._first)


class _Reporter(Callback):
    def __init__(self, on_step: Callable[[int], None]) -> None:
        self._on_step = on_step

    def on_train_batch_end(self, trainer: Trainer, pl_module: LightningModule, *_: Any, **__: Any) -> None:
        self._on_step(trainer.global_step)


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


class Loop:
    def __init__(self, settings: Settings, seed: int) -> None:
        if settings.device == "cuda" and not torch.cuda.is_available():
            raise UsageError("torch finds no CUDA device. Use --device cpu.")
        self.on_gpu = settings.device != "cpu" and torch.cuda.is_available()
        self.is_half = torch.cuda.is_bf16_supported() if self.on_gpu else torch.cpu._is_avx512_bf16_supported()
        # A GPU needs every core to feed it; on a CPU the same cores train.
        self.loaders = settings.workers - 1 if self.on_gpu else settings.workers // 4
        torch.set_num_threads(settings.workers)
        cv2.setNumThreads(1)
        _reuse_freed_memory()
        torch.manual_seed(seed)

    def fit(
        self,
        module: LightningModule,
        batches: Dataset[Any],
        steps: int,
        folder: Path | None,
        on_step: Callable[[int], None],
        callbacks: Sequence[Callback] = (),
        validation: Dataset[Any] | None = None,
    ) -> None:
        """`batches` has one for each step. With a folder, it logs there and goes on from a killed run's checkpoint."""
        resumed = folder / CHECKPOINT if folder and (folder / CHECKPOINT).exists() else None
        first_step = torch.load(resumed, "cpu", weights_only=True)["global_step"] if resumed else 0
        self._trainer(
            max_steps=steps,
            callbacks=[_Reporter(on_step), *callbacks, *([_Checkpoints(folder / CHECKPOINT)] if folder else [])],
            logger=CSVLogger(folder, "logs") if folder else False,
            log_every_n_steps=min(20, steps),
            val_check_interval=max(steps // _VALIDATIONS, 1),
            check_val_every_n_epoch=None,
            limit_val_batches=None if validation else 0,
            num_sanity_val_steps=0,
            gradient_clip_val=2,
        ).fit(
            module,
            self._loader(batches, _StepsFrom(first_step)),
            self._loader(validation) if validation else None,
            ckpt_path=resumed,
            weights_only=True,
        )

    def predict(self, module: LightningModule, batches: Dataset[Any]) -> Any:
        return self._trainer(logger=False, inference_mode=False).predict(module, self._loader(batches))

    def _trainer(self, **options: Any) -> Trainer:
        precision = "bf16-mixed" if self.is_half else "16-mixed" if self.on_gpu else "32-true"
        return quiet_trainer(accelerator="cuda" if self.on_gpu else "cpu", precision=precision, **options)

    def _loader(self, batches: Dataset[Any], order: _StepsFrom | None = None) -> DataLoader[Any]:
        return DataLoader(batches, None, sampler=order, num_workers=self.loaders, pin_memory=self.on_gpu)
