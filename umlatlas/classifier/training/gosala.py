"""The small CNNs of Gosala et al. The paper gives depth, kernel and input size, but no widths: those are ours."""

import re

from torch import Tensor, nn

_NAME = re.compile(r"gosala_([45])layers_([23])x\2_(\d+)")
_WIDTHS = (32, 64, 128, 128, 128)


class _InkOnNothing(nn.Module):
    """With a white page as input, these networks often die within a few steps and answer by chance."""

    def forward(self, view: Tensor) -> Tensor:
        return 1 - view


def gosala_network(name: str, outputs: int) -> nn.Module | None:
    if not (named := _NAME.fullmatch(name)):
        return None
    depth, kernel, side = map(int, named.groups())
    layers: list[nn.Module] = [_InkOnNothing()]
    for before, after in zip((1, *_WIDTHS), _WIDTHS[:depth], strict=False):
        layers += [nn.Conv2d(before, after, kernel), nn.MaxPool2d(2), nn.ReLU()]
        side = (side - kernel + 1) // 2
    dense = nn.Linear(side * side * _WIDTHS[depth - 1], 256)
    network = nn.Sequential(*layers, nn.Flatten(), dense, nn.ReLU(), nn.Linear(256, outputs))
    for weights in network.parameters():  # as Keras, which the paper used, starts them
        (nn.init.xavier_uniform_ if weights.ndim > 1 else nn.init.zeros_)(weights)
    return network
