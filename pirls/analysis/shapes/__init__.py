"""Shape and dtype inference. `functions` has a function for each of Paddle's that is covered."""
