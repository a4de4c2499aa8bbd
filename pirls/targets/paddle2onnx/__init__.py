"""What Paddle2ONNX takes, what it gets wrong, and the ways around that."""
