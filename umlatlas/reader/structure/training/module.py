"""The detector's LightningModule."""

import torch
from lightning import LightningModule
from lightning.pytorch.utilities.types import OptimizerLRScheduler
from timm.optim import Muon
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from umlatlas.reader.structure.training.network import Detector
from umlatlas.reader.structure.training.targets import UNTAUGHT
from umlatlas.reader.structure.vocabulary import COARSE, DIRECTION_CHANNELS, FINE, MARKER_CHANNELS, SHAPE_CHANNELS

_RATE, _WARM_UP, _COOL_DOWN = 2e-3, 60, 0.75
_SETTLED = 0.35
_WEIGHTS = {"node": 6, "line": 24, "text": 4, "icon": 8, "boundary": 12, "end": 10, "heading": 0.7, "dashed": 0.7}
_MIDDLE_OF_A_LINE = 0.25
_HEADING, _DASHED = COARSE.index("heading"), COARSE.index("dashed")


class DetectorModule(LightningModule):
    def __init__(self, steps: int) -> None:
        super().__init__()
        self.network, self._steps = Detector().to(memory_format=torch.channels_last), steps

    def on_train_batch_start(self, *_: object) -> None:
        """Statistics over a few crops are unlike those of a whole page, so later steps use the running ones."""
        self.network.train(self.global_step < _SETTLED * self._steps)

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        fine, coarse = self.network(batch["ink"].contiguous(memory_format=torch.channels_last))
        cells, wanted = coarse.permute(0, 2, 3, 1), batch["coarse"].permute(0, 2, 3, 1)
        in_node, on_line = batch["shape"] != UNTAUGHT, batch["marker"] != UNTAUGHT
        nodes, lines = cells[in_node].float(), cells[on_line].float()
        losses = {name: _chance_loss(fine[:, at], batch["fine"][:, at]) for at, name in enumerate(FINE)}
        for name in ("icon", "boundary", "end"):
            losses[name] = _chance_loss(cells[..., COARSE.index(name)], wanted[..., COARSE.index(name)])
        losses["heading"] = _chance_loss(nodes[:, _HEADING], wanted[in_node][:, _HEADING])
        losses["dashed"] = _chance_loss(lines[:, _DASHED], wanted[on_line][:, _DASHED])
        losses = {name: _WEIGHTS[name] * loss for name, loss in losses.items()}

        losses["shape"] = cross_entropy(nodes[:, SHAPE_CHANNELS], batch["shape"][in_node].long())
        markers = batch["marker"][on_line].long()
        weights = torch.where(batch["is_marked"][on_line] > 0, 1, _MIDDLE_OF_A_LINE)
        mistakes = cross_entropy(lines[:, MARKER_CHANNELS], markers, reduction="none")
        losses["marker"] = 3 * (mistakes * weights).sum() / weights.sum()
        astray = lines[:, DIRECTION_CHANNELS] - batch["direction"].permute(0, 2, 3, 1)[on_line]
        losses["direction"] = astray[markers > 0].square().mean()
        self.log_dict(losses, batch_size=len(fine))
        return torch.stack(list(losses.values())).nansum()

    def configure_optimizers(self) -> OptimizerLRScheduler:
        optimiser = Muon(self.network.parameters(), _RATE, weight_decay=0.02, nesterov=True, normalize_spatial=False)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, self._share_of_rate)
        return {"optimizer": optimiser, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}

    def _share_of_rate(self, step: int) -> float:
        return min((step + 1) / _WARM_UP, 1, (1 - step / self._steps) / _COOL_DOWN)


def _chance_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), wanted / 255)
