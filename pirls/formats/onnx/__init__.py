"""ONNX, in its standard domain."""
