"""The 8-bit form of a MobileNetV3, which takes little over half the time on a CPU.

ONNX Runtime's own quantizer gains little on this network: it leaves hard swish in floating point, and its fast
depthwise kernels need multiples of 16 channels. It also gives one range to channels that differ many times over.
"""

from umlatlas.classifier.training.quantizing.layers import quantized

__all__ = ["quantized"]
