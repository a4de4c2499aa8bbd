"""For each runtime, what it lacks and how to get there."""
