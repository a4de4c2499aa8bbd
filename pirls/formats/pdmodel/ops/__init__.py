"""The legacy form of each op, by family. A target has already turned down what these cannot say."""
