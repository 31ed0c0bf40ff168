"""A small U-Net. Its convolutions are dense, because on a CPU those do far more work a second than depthwise ones."""

from torch import Tensor, nn
from torch.nn.functional import interpolate, pixel_shuffle

from umlatlas.reader.structure.vocabulary import CHANNELS, FINE

_WIDTHS = 64, 96, 128, 160
_RARE = -3


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1, size: int = 3) -> nn.Sequential:
    padding = dilation * (size - stride + 1) // 2 if dilation == 1 else dilation
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.layer = _layer(width, width, dilation=dilation)

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs + self.layer(inputs)  # type: ignore[no-any-return]


class Detector(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        first, second, third, last = _WIDTHS
        self.down = nn.ModuleList(
            [
                nn.Sequential(_layer(1, first, 4, size=8), _Residual(first), _Residual(first)),
                nn.Sequential(_layer(first, second, 2), _Residual(second), _Residual(second)),
                nn.Sequential(_layer(second, third, 2), _Residual(third), _Residual(third, 2)),
                nn.Sequential(_layer(third, last, 2), _Residual(last), _Residual(last, 2), _Residual(last, 3)),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(_WIDTHS[level + 1], _WIDTHS[level], 1) for level in range(3))
        self.up = nn.ModuleList(_Residual(width) for width in _WIDTHS[:3])
        self.last = _layer(first, 64)
        self.head = nn.Conv2d(64, 4 * len(FINE) + CHANNELS, 1)
        nn.init.constant_(self.head.bias[: 4 * len(FINE)], _RARE)  # type: ignore[index]

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        """From ink between 0 and 1 to the fine and the coarse logits."""
        levels = []
        for stage in self.down:
            levels.append(ink := stage(ink))
        for level in (2, 1, 0):
            ink = self.up[level](levels[level] + interpolate(self.narrow[level](ink), scale_factor=2.0))
        fine, coarse = self.head(self.last(ink)).split([4 * len(FINE), CHANNELS], 1)
        return pixel_shuffle(fine, 2), coarse
