"""Making a network from public weights or a saved model, and freezing part of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from umlatlas.classifier.decision import Decision
from umlatlas.classifier.runtime import SHIPPED_MODEL
from umlatlas.classifier.training.depthwise import speed_up_depthwise
from umlatlas.classifier.training.gosala import gosala_network
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.classifier.training.saving import Weights, load_weights
from umlatlas.errors import AtlasError, UsageError

_HEAD_NAMES = ("global_pool", "pre_logits", "head", "fc_norm", "attn_pool", "fc", "classifier")


@dataclass
class Network:
    model: Any
    """A timm model, or a plain `nn.Sequential`."""
    architecture: str
    decision: Decision | None = None


def starting_network(recipe: Recipe, labels: Sequence[str]) -> Network:
    if recipe.start or not recipe.backbone:
        file = Path(recipe.start or SHIPPED_MODEL)
        saved = load_weights(file)
        return _restored(file, saved, labels, recipe.backbone or saved.architecture, recipe.drop_path)
    return Network(_created(recipe.backbone, len(labels), recipe.pretrained, recipe.drop_path), recipe.backbone)


def teacher_network(file: Path, labels: Sequence[str]) -> Network:
    saved = load_weights(file)
    if unknown := set(labels) - set(saved.labels):
        raise UsageError(f"The teacher {file} does not know the labels {', '.join(sorted(unknown))}. Choose another.")
    return _restored(file, saved, labels, saved.architecture, drop_path=0)


def _restored(file: Path, saved: Weights, labels: Sequence[str], architecture: str, drop_path: float) -> Network:
    """What it knows about a label carries over, whatever other labels there now are."""
    model = _created(architecture, len(labels), False, drop_path)
    last_layer = [name for name, layer in model.named_modules() if isinstance(layer, nn.Linear | nn.Conv2d)][-1]
    state = model.state_dict()
    for name, fresh in state.items():
        if name in (f"{last_layer}.weight", f"{last_layer}.bias") and name in saved.state:
            for row, label in enumerate(labels):
                if label in saved.labels and saved.state[name].shape == (len(saved.labels), *fresh.shape[1:]):
                    fresh[row] = saved.state[name][saved.labels.index(label)]
        elif name in saved.state and saved.state[name].shape == fresh.shape:
            fresh.copy_(saved.state[name])
        elif not name.endswith("num_batches_tracked"):
            raise UsageError(f"{file} does not hold a one-channel {architecture}: {name} is missing or misshapen.")
    return Network(model, architecture, saved.decision)


def _created(architecture: str, outputs: int, pretrained: bool, drop_path: float) -> Any:
    if (model := gosala_network(architecture, outputs)) is None:
        if not timm.is_model(architecture):
            raise UsageError(f"timm has no backbone called {architecture!r}. `timm.list_models()` lists them.")
        options: dict[str, Any] = {"dynamic_img_size": True} if architecture.startswith(("vit", "deit", "eva")) else {}
        if any(family in architecture for family in ("mobilenet", "efficientnet", "convnext", "vit")):
            options["drop_path_rate"] = drop_path
        try:
            model = timm.create_model(architecture, pretrained, num_classes=outputs, in_chans=1, **options)
        except (OSError, RuntimeError) as error:
            raise AtlasError(f"Cannot get the public weights of {architecture}: {error}. Check the network.") from error
    speed_up_depthwise(model)
    return model.to(memory_format=torch.channels_last)


def stages_of(model: nn.Module) -> list[nn.Module]:
    """The layers before the head, in order, with a sequence of blocks counted block by block."""
    stages: list[nn.Module] = []
    for name, child in model.named_children():
        if name in _HEAD_NAMES:
            break
        stages += child if isinstance(child, nn.Sequential) else [child]
    return stages


def frozen_stages(model: Any, recipe: Recipe) -> list[nn.Module]:
    """Marks them as not to be trained."""
    if recipe.strategy == "all":
        return []
    if recipe.strategy == "base":
        last_layer = model[-1] if isinstance(model, nn.Sequential) else model.get_classifier()
        model.requires_grad_(False)
        last_layer.requires_grad_(True)
        return stages_of(model)
    stages = stages_of(model)
    return [stage.requires_grad_(False) for stage in stages[: int(recipe.frozen_share * len(stages))]]


class Trunk(nn.Module):
    """The frozen stages. With the base frozen, that is everything before the last layer."""

    def __init__(self, model: Any, frozen: list[nn.Module], whole_base: bool, device: torch.device, half: bool) -> None:
        super().__init__()
        self._model, self._whole_base, self._device, self._half = model, whole_base, device, half
        self._stages = nn.Sequential(*frozen)

    @torch.no_grad()
    def forward(self, views: Tensor) -> Tensor:
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._half):
            features: Tensor = self._stages.to(self._device).eval()(views.to(self._device))
            if self._whole_base:
                features = self._model.to(self._device).eval().forward_head(features, pre_logits=True)
        return features.to("cpu", torch.bfloat16)


class Tail(nn.Module):
    """The stages and head that follow a frozen trunk. It shares its weights with the whole model."""

    def __init__(self, model: Any, frozen: int) -> None:
        super().__init__()
        self.model = model
        self._frozen = frozen

    def forward(self, features: Tensor) -> Tensor:
        for stage in stages_of(self.model)[self._frozen :]:
            features = stage(features)
        return self.model.forward_head(features)  # type: ignore[no-any-return]


@torch.no_grad()
def is_a_chain(model: Any, side: int) -> bool:
    """Whether running the stages in turn is all that the model does, so that it can be cut between any two."""
    probe = torch.randn(1, 1, side, side)
    try:
        return torch.allclose(Tail(model.eval(), 0)(probe), model(probe), atol=1e-4)
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return False
