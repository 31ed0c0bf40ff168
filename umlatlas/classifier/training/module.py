"""The LightningModule: cross-entropy, and distillation where there are teachers."""

import math
from collections.abc import Sequence

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from timm.optim import param_groups_layer_decay, param_groups_weight_decay
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div

from umlatlas.classifier.training.batches import NO_LABEL, Batch
from umlatlas.classifier.training.recipe import Recipe

_WARM_UP = 0.05
_TEMPERATURE = 2


class DiagramModule(LightningModule):
    def __init__(
        self, network: nn.Module, teachers: Sequence[nn.Module], recipe: Recipe, steps: int, validation_targets: Tensor
    ) -> None:
        super().__init__()
        self.network = network
        self._teachers = tuple(teachers)  # a tuple keeps them out of checkpoints and weight averages
        self._recipe, self._steps, self._validation_targets = recipe, steps, validation_targets

    def forward(self, inputs: Tensor) -> Tensor:
        return self.network(_channels_last(inputs)).float()  # type: ignore[no-any-return]

    def train(self, mode: bool = True) -> "DiagramModule":
        super().train(mode)
        for layer in self.network.modules():
            weights = list(layer.parameters())
            if weights and not any(weight.requires_grad for weight in weights):
                layer.eval()  # frozen batch norm keeps its statistics too
        return self

    def on_train_start(self) -> None:
        for teacher in self._teachers:
            teacher.to(self.device).eval()
        self.train()

    def training_step(self, batch: Batch) -> Tensor:
        torch.manual_seed(self._recipe.seed * 2**32 + self.global_step)  # the same dropout after a resume
        (own_view, *teacher_views), targets = batch
        logits = self(own_view)
        labelled = (targets != NO_LABEL).sum().clamp(min=1)
        loss = cross_entropy(logits, targets, label_smoothing=self._recipe.smoothing, reduction="sum") / labelled
        if self._teachers:
            loss = loss + self._distillation(logits, teacher_views, targets)
        self.log("loss", loss, batch_size=len(targets))
        return loss

    def _distillation(self, logits: Tensor, views: list[Tensor], targets: Tensor) -> Tensor:
        """Teachers are not followed where a label says that they are wrong."""
        with torch.no_grad():
            each = [teacher(_channels_last(view)).float() for teacher, view in zip(self._teachers, views, strict=True)]
            taught = torch.stack(each).mean(0)
        gaps = kl_div((logits / _TEMPERATURE).log_softmax(1), (taught / _TEMPERATURE).softmax(1), reduction="none")
        trusted = (targets == NO_LABEL) | (targets == taught.argmax(1))
        return _TEMPERATURE**2 * (gaps.sum(1) * trusted).mean()

    def validation_step(self, batch: tuple[Tensor, Tensor]) -> None:
        inputs, places = batch
        logits, targets = self(inputs), self._validation_targets.to(self.device)[places]
        accuracy = (logits.argmax(1) == targets).float().mean()
        figures = {"validation_loss": cross_entropy(logits, targets), "validation_accuracy": accuracy}
        self.log_dict(figures, batch_size=len(places))

    def predict_step(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        return self(batch[0]).cpu(), batch[1].cpu()

    def configure_optimizers(self) -> OptimizerLRScheduler:
        recipe = self._recipe
        decay = 2 * recipe.l2 or recipe.weight_decay
        if recipe.layer_decay < 1:
            groups = param_groups_layer_decay(self.network, decay, layer_decay=recipe.layer_decay)
        else:
            groups = param_groups_weight_decay(self.network, decay)
        groups = [group | {"lr": recipe.rate * group.get("lr_scale", 1)} for group in groups]
        # An L2 penalty is plain Adam's coupled decay.
        optimiser = torch.optim.Adam(groups, recipe.rate, decoupled_weight_decay=not recipe.l2, foreach=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, self._share_of_rate)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def _share_of_rate(self, step: int) -> float:
        done = (step + 0.5) / self._steps
        return min(done / _WARM_UP, 1) * (1 + math.cos(math.pi * done)) / 2


def _channels_last(inputs: Tensor) -> Tensor:
    return inputs.contiguous(memory_format=torch.channels_last) if inputs.ndim == 4 else inputs
