"""Everything that decides what a training run does, and the named recipes."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from umlatlas.classifier.view import ViewKind
from umlatlas.errors import UsageError

Strategy = Literal["all", "part", "base", "distil"]
SIX_TYPES = ("class", "use_case", "sequence", "component", "activity", "deployment")


@dataclass(frozen=True)
class Recipe:
    backbone: str | None = None
    """A timm name, for its public weights. With neither this nor `start`, training goes on from the shipped model."""
    start: str | None = None
    pretrained: bool = True
    strategy: Strategy = "part"
    frozen_share: float = 0.45
    teachers: tuple[str, ...] = ()

    view: ViewKind = "ink"
    sides: tuple[int, ...] = (288, 352, 416, 512)
    looks: tuple[int, ...] = (288, 544)
    augment: Literal["restyle", "affine"] = "restyle"
    copies: int | None = None
    """Train on this many fixed versions of each picture instead of fresh ones, so frozen layers run once on each."""

    only: tuple[str, ...] = ()
    versus: str | None = None
    per_label: int | None = None
    balance: bool = True

    epochs: float = 5
    fewest_steps: int = 150
    """A few dozen pictures need more than a few epochs."""
    batch: int = 16
    rate: float = 4e-4
    layer_decay: float = 1
    """Each layer learns at this share of the rate of the one after it."""
    weight_decay: float = 0.05
    drop_path: float = 0.05
    l2: float = 0
    smoothing: float = 0.05
    average: bool = True
    seed: int = 0


def _gosala(side: int, layers: int, kernel: int, l2: float) -> Recipe:
    backbone = f"gosala_{layers}layers_{kernel}x{kernel}_{side}"
    plain = replace(_PLAIN, backbone=backbone, sides=(side,), looks=(side,), l2=l2)
    return replace(plain, pretrained=False, strategy="all", augment="affine", versus="class", epochs=12)


def _tavares(network: str, strategy: Strategy, augmented: bool) -> Recipe:
    backbone, side, share = _TAVARES_NETWORKS[network]
    recipe = replace(_PLAIN, backbone=backbone, sides=(side,), looks=(side,), only=SIX_TYPES, per_label=200)
    recipe = replace(recipe, strategy=strategy, frozen_share=share, augment="affine", copies=5 if augmented else 1)
    return replace(recipe, epochs=40) if strategy == "base" else replace(recipe, epochs=10, rate=3e-4)


_PLAIN = Recipe(view="square", balance=False, average=False, batch=32, rate=1e-3, weight_decay=0, smoothing=0)
_TEACHER = Recipe(strategy="all", sides=(512,), looks=(512,), batch=32)
_GOSALA_EXPERIMENTS = (
    (150, 4, 3, 0),
    (128, 5, 2, 0),
    (150, 5, 2, 0),
    (128, 4, 2, 0),
    (128, 4, 2, 1e-4),
    (150, 5, 2, 1e-6),
    (128, 5, 3, 1e-7),
    (150, 4, 3, 1e-6),
)
_TAVARES_NETWORKS = {  # public weights, input side, and the share of stages before the last block
    "vgg16": ("vgg16.tv_in1k", 224, 0.75),
    "inception": ("inception_v3.tv_in1k", 299, 0.95),
    "resnet50": ("resnet50.a1_in1k", 224, 0.85),
}

RECIPES = {
    "default": Recipe(),
    "teacher-siglip": replace(
        _TEACHER,
        backbone="vit_base_patch16_siglip_224.v2_webli",
        epochs=5.8,
        rate=1e-4,
        layer_decay=0.85,
        drop_path=0.1,
    ),
    "teacher-efficientnet": replace(
        _TEACHER, backbone="tf_efficientnetv2_s.in21k", epochs=2.3, rate=6e-4, drop_path=0.2
    ),
    "student": Recipe(strategy="distil", sides=(288, 384, 512, 608), epochs=18.6, batch=96, rate=1.2e-3),
    **{f"gosala-{number}": _gosala(*choices) for number, choices in enumerate(_GOSALA_EXPERIMENTS, 1)},
    **{
        f"tavares-{network}-{strategy}{'-augmented' * augmented}": _tavares(network, strategy, augmented)
        for network in _TAVARES_NETWORKS
        for strategy in ("base", "part")
        for augmented in (False, True)
    },
}


def recipe_named(name: str, **changes: Any) -> Recipe:
    if name not in RECIPES:
        raise UsageError(f"There is no recipe called {name!r}. The recipes are: {', '.join(RECIPES)}.")
    changes = {field: tuple(each) if isinstance(each, list) else each for field, each in changes.items()}
    changes = {field: each for field, each in changes.items() if each not in (None, ())}
    if "teachers" in changes:
        changes.setdefault("strategy", "distil")
    if "epochs" in changes:
        changes.setdefault("fewest_steps", 1)
    if "sides" in changes:
        changes.setdefault("looks", tuple(sorted({min(changes["sides"]), max(changes["sides"])})))
    recipe = replace(RECIPES[name], **changes)
    if recipe.strategy not in get_args(Strategy):
        raise UsageError(f"The strategy must be one of {', '.join(get_args(Strategy))}.")
    if (recipe.strategy == "distil") != bool(recipe.teachers):
        raise UsageError("The strategy distil needs a --teacher, and no other strategy uses one.")
    if recipe.strategy == "distil" and "frozen_share" not in changes:
        return replace(recipe, frozen_share=0)
    return recipe
