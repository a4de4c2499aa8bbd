"""Shape functions, by family. Each takes its op's `shape_arguments` in order; see `tensors`."""
