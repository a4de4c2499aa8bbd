"""How Paddle's releases differ."""
