"""What a stored descriptor is, for code that must not wait for ONNX Runtime to load."""

VERSION = 1
DIMENSIONS = 256
