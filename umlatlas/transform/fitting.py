"""What the two recipes' training shares."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning import LightningModule

from umlatlas.classifier.training.loop import quiet_trainer
from umlatlas.transform.storage import Weights


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """On one thread: the tensors are too small to gain from more, and the result is then the same on every run."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def fit(module: LightningModule, batches: Iterable[Any], steps: int) -> None:
    quiet_trainer(accelerator="cpu", max_steps=steps, gradient_clip_val=1, logger=False).fit(module, batches)


def weights_of(module: torch.nn.Module) -> Weights:
    return {name: each.detach().numpy().copy() for name, each in module.state_dict().items()}
